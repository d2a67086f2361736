"""Compares texts by their words."""

import re

from memorydash.hub.document import Exchange

WIDE = "\u3040-\u30ff\u3400-\u9fff"
# Chinese and Japanese have no spaces, so each two neighbouring characters count as a word.
WORD = re.compile(rf"([^\W{WIDE}]+)|(?=([{WIDE}]{{2}}))")


def words(*texts: str) -> set[str]:
    return {spaced or wide for text in texts for spaced, wide in WORD.findall(text.casefold())}


def words_of(exchange: Exchange) -> set[str]:
    return words(exchange.question, exchange.answer)
