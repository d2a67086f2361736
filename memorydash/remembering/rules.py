"""How much a sentence that a person typed sounds like a lasting rule, in English or Chinese, whatever its subject."""

import re
from functools import lru_cache
from typing import NamedTuple

from memorydash.notes.entries import BULLET, one_line
from memorydash.notes.statements import Statement, sentences_in, statement_of

SHORTEST, LONGEST = 6, 240  # characters
OPENS = r"(?:^|[,;:] +|[-—] +)(?:(?:and|but|also|so|no|ok|please|just|remember)\W+)*"
OPENS_IN_CHINESE = r"(?:^|[，；：,]) ?(?:请|你|我们|千万)*"

MEANT_TO_LAST = (
    rf"{OPENS}(?:always|never(?! mind)|don'?t ever) (?!\w+ed\b|been|had|seen|got)"
    r"|(?:(?<!if )\bwe|\b(?:should|must)) (?:always|never) (?!\w+ed\b|had|got|did|saw|said|know)"
    r"|\b(?:from now on|going forward|as a rule|in general|in future|as a policy|rule of thumb)\b"
    r"|永远|始终|一律|务必|禁止|严禁|(?:^|[，,])(?:以后|今后)|从现在[起开]|每次.{0,20}[都要]|记住"
)
A_TASTE = (
    r"\b(?:i|we) (?:\w+ly )?(?:prefer|hate|dislike|don'?t (?:\w+ly )?(?:like|love|use|do)\b(?! (?:that|this|it)\b))"
    r"|^we (?:only|use|follow)\b|\b(?:convention|our (?:style|standard|policy)|not a fan)s?\b"
    r"|我(?:更|不)?(?:喜欢|习惯|讨厌|倾向)|我们(?:都|只|不)?用|统一|规范|约定|惯例"
)
SAID_AGAIN = (
    r"\b(?:i(?:'ve)? (?:already )?(?:told you|said (?:we|to))|how many times|you keep \w+ing|you are to)\b"
    rf"|{OPENS}(?:stop|quit) \w+ing\b|^remember(?:[,:]| to| that)|我说过|说了多少|别再|不要再|又忘"
)
AS_ELSEWHERE = (
    r"\b(?:like|as) we (?:\w+ )?do\b|\bfollow (?:the|our) (?:\w+ )?(?:pattern|style)|\b(?:be|stay) consistent\b"
    r"|\b(?:where|like|the way) the (?:other|rest|existing)\b|保持一致|和其[他它].{0,8}一[样致]|参照现有"
)
# "Errors should go to stderr" stays true. "We should fix the parser" is a task.
HOW_THINGS_MUST_BE = (
    r"(?<!\bwe)(?<!\bi)(?<!\byou)(?<!\bit)(?<!\bthat)(?<!\band)(?<=[\w`]) (?:must|should(?:n'?t)?) "
    r"(?!(?:we|i|it|have|move|work)\b|be \w+ed\W*$|be \w+ing\b)|\bmake sure .* (?:stays?|remains?)\b|\bnot allowed\b"
    r"|必须|一定要|不允许|只能|都要"
)
AN_ORDER = (
    rf"{OPENS}(?:don'?t (?!think|know|see|worry|like|(?:need|want) to)|do not |avoid |prefer |only use |ask )"
    r"|\b(?:let'?s not|just (?:use|follow)|we want all)\b|\b(?:i|we) (?:don'?t|do not) (?:want|need)\b(?! to know)"
    rf"|{OPENS_IN_CHINESE}(?:不要|别|不用|不许|不准|不得)|尽量|优先|应该"
)
EVERY_CASE = (
    r"\b(?:any|all|every(?:where)?|anywhere|ever|whenever|unless|without asking|exactly)\b|^when\b|\b(?:even )?if the\b"
    r"|所有|任何|都|的时候|[之以]?前[，先要]"
)
# How to work outlasts any one task.
WAY_OF_WORKING = (
    r"\b(?:commits?|comments?|tests|docs|documentation|changelog|lint\w*|ci|logging|dependenc\w+|branches|push"
    r"|indent\w*|emojis?|ask me|questions)\b|提交|注释|测试|文档|日志|命名|依赖|分支|缩进|问我|回[复答]"
)
POINTS_AT_SOMETHING = (
    r"\b(?:this|these|those|here|there|above|below|the latter|the former)\b|^\W*(?:\w+ )?(?:it|that|they|should)\b"
    r"|\b(?:it|that|them)\W*$|\b(?:phase|step|option|part)\b|这[个里些段]|那[个里些]"
)
HEDGES_OR_TELLS = r"\b(?:was|were|did|didn'?t|says|seems?|looks?|maybe|might|think|not sure|probably)\b|好像|可能|刚才"
PARTICULARS = r'(?<![\w.])#?\d+\b(?!\.\d)|"|\w/\w|\.\.\.$|\b(?:it|its|they|their)\b'
FOR_NOW = r"\b(?:now|yet|today|this time|at the moment)\b(?! on)|暂时|这次|今天|先[别不]"
NO_STATEMENT = r"[?？]|[吗呢]\W*$|:$|\blines? \d|:\d+\b|https?://|[{}|]|\[(?:masked|private|image)"


def _compiled(signs: dict[str, int]) -> list[tuple[re.Pattern[str], int]]:
    return [(re.compile(pattern), worth) for pattern, worth in signs.items()]


# A sentence needs one of the signs. The rest only add to its worth, or take from it.
SIGNS = _compiled({MEANT_TO_LAST: 5, A_TASTE: 4, SAID_AGAIN: 4, AS_ELSEWHERE: 3, HOW_THINGS_MUST_BE: 3, AN_ORDER: 2})
FOR = _compiled({EVERY_CASE: 1, WAY_OF_WORKING: 1})
AGAINST = _compiled({POINTS_AT_SOMETHING: -2, HEDGES_OR_TELLS: -2, PARTICULARS: -1, FOR_NOW: -4, NO_STATEMENT: -20})


class Rule(NamedTuple):
    text: str
    worth: int
    statement: Statement


@lru_cache(maxsize=4096)
def rules_in(passage: str) -> tuple[Rule, ...]:
    """The sentences that sound more like a rule than not."""
    found = []
    for sentence in sentences_in(passage):
        text = one_line(re.sub(f"^{BULLET}", "", sentence))
        if SHORTEST <= len(text) <= LONGEST and not text.startswith((">", "#", "//")):
            plain = text.lower().replace("’", "'")
            if worth := _worth(plain, SIGNS):
                worth += _worth(plain, FOR + AGAINST)
            if worth > 0 and len((statement := statement_of(text)).terms) > 1:
                found.append(Rule(text, worth, statement))
    return tuple(found)


def _worth(sentence: str, signs: list[tuple[re.Pattern[str], int]]) -> int:
    return sum(worth for sign, worth in signs if sign.search(sentence))
