"""Keeps saved text from passing for a part of the frame that carries it."""

import re
import unicodedata

BRACKET = re.compile(r"[<＜﹤](?=[^\w<＜﹤]*+([^<＜﹤]{14,200}))")


def escape(text: str) -> str:
    """No spelling of the frame's tag, whatever its case, width or spacing, is left able to open or close it."""

    def defuse(bracket: re.Match[str]) -> str:
        letters = filter(str.isalpha, unicodedata.normalize("NFKD", bracket[1]).casefold())
        return "&lt;" if "".join(letters).startswith("systemreminder") else bracket[0]

    # File names and notices may hold bytes that are not text.
    return BRACKET.sub(defuse, text.encode(errors="replace").decode())
