"""Wording that shows what a text is for, in English and Chinese, whatever its subject."""

import re

# What a passage does, as bits.
RULE, STANDING_RULE, OBJECTION, CHANGE, EXPLANATION = 1, 2, 4, 8, 16

_SAYS_STANDING_RULE = re.compile(
    r"(?:^\W*|[.,;:!] +|\b(?:please|we|you|should|must|and|but) )(?:always|never)\b(?! mind)"
    r"|\b(?:from now on|going forward|as a rule)\b|永远|始终|一律|务必|禁止|以后|今后|每次.{0,20}[都要]|记住",
    re.MULTILINE,
)
# Preferences are seldom stated as such. Most come as a reproach, or as one thing set against another.
_SAYS_RULE = re.compile(
    r"\b(?:always|never|every time|in (?:the )?future|convention|consistent\w*|must|should(?:n'?t)?|supposed to"
    r"|prefer|hate|rather|instead|make sure|be sure|remember (?:to|that)|i told you|i said|we decided|like we do"
    r"|(?:don'?t|do not|doesn'?t|does not) (?:want|like|love|use|do|need"
    r"|care|seem)|we (?:only|want)|let'?s (?:not|keep)"
    r"|too \w+|why(?:'d| did| do| would| are) you|(?:didn'?t|don'?t) you|(?:isn'?t|not) worth|just (?:use|follow))\b"
    r"|(?:^|[.,;:!] +|please )(?:no|not|don'?t|do not|avoid|stop \w+ing)\b"
    r"|总是|一定要|必须|不许|不准|不要|不得|不允许|千万|每次|统一|别再|别用|我说过|我不想|我不喜欢|不需要|不用|不应该"
    r"|应该|尽量|优先|保持|没必要|而不是|一致|规范|太[多长大复]",
    re.MULTILINE,
)
_OBJECTS = re.compile(
    r"^\W*(?:(?:u+h+|h+m+|um+|oh|ok|dude|sorry)\W+)?"
    r"(?:no+(?! (?:problem|worries|rush))|nope|nah|wrong|wait|actually|not (?:quite|really|that|true"
    r"|so)|correction)\b"
    r"|\b(?:(?:that|this|it|you)(?:'s|'re| is| are| was) (?:all |just "
    r"|still |\w+ly )?(?:not|wrong|incorrect|false|outdated)"
    r"|(?:that|this) (?:isn'?t|didn'?t|doesn'?t|won'?t)|still (?:fail|broken|not|no|doesn|does not|isn"
    r"|see|get|happen)\w*"
    r"|(?:didn'?t|doesn'?t|did not|does not) (?:work|help|fix)|i (?:said|meant|told you|disagree)|changed my mind"
    r"|scratch that|never ?mind|turns out|on second thought|(?:revert|undo) (?:that|this|it))\b"
    r"|^\W*(?:不[，,。是行要用]|等等|等一下|其实|别)|不对|错了|不是这样|搞反了|还是不|还是有|仍然|没生效"
    r"|我说的是|我的意思是|算了|改回|撤销"
)
_CHANGE_WORDS = frozenset(
    """instead longer anymore switch switched switching replace replaced replaces replacing revert reverted reverting
    drop dropped dropping remove removed removing rip ripped ditch ditched abandon abandoned deprecated superseded
    supersedes obsolete renamed migrate migrated moved changed reversed gone rid stopped raised lowered
    bumped""".split()
)
_EXPLAINING_WORDS = frozenset(
    """because since cause causes caused reason why deliberate deliberately intentional intentionally decided decision
    decisions otherwise would problem bug fix chose turns""".split()
)
_EXPLAINS_IN_CHINESE = re.compile("因为|原因|根因|由于|导致|所以|决定|否则|故意|问题[在是出]")
_CHANGE_IN_CHINESE = re.compile(
    "改[用为成回到]|换[成为用掉回到]|不再|不用|弃用|废弃|放弃|去掉|移除|删掉|替换|取代|迁移到|回滚|撤销|切换到"
)
_CUE_OF_CHUNK = {
    spelling + stop: cue
    for cue, words in ((CHANGE, _CHANGE_WORDS), (EXPLANATION, _EXPLAINING_WORDS))
    for word in words
    for spelling in (word, word.title(), word.upper())
    for stop in ("", ".")
}
_NARRATES = re.compile(
    r"(?:(?:now|next|first|then|ok|okay|good|great|perfect|excellent|alright)\W+)*"
    r"(?:let me|let's|i'll|i will|i need to|i'm going to|i'm (?:now )?(?:checking|looking|running)"
    r"|now,? (?:i|update|add|run|check|fix|remove"
    r"|replace|build|create|for|\w+ing)\b"
    r"|now .*:$"
    r"|(?:checking|running|looking|reading)\b)"
    r"|(?:好的?[，,。]|现在|接下来|首先|然后)*[，,]?(?:让我|我来|我先|我将|我需要|我看看|先看)",
    re.IGNORECASE,
)
_SECOND_SENTENCE = re.compile(r"[.!?:] +(?!Let me|Now |I'll )\S|[。！？].|\n| — | because | since |因为")
LONGEST_NARRATION = 220

SPEAKS_OF_OUR_WORK = re.compile(
    r"\b(?:(?:did|do|don'?t|didn'?t|have|had|were|are|can'?t|why'?d|how'?d|what'?d) we|we (?:\w+ed|had"
    r"|did|made|chose|went)|our|us"
    r"|used to|remind me|last time|earlier|previously|back when|what happened|why (?:was|were)|(?:why"
    r"|when|what|where|who|how) (?:\w+ ){0,3}(?:did|has)|what (?:was|caused))\b"
    r"|之前|上次|当时|以前|当初|后来|还记得|我们|咱们|来着",
    re.IGNORECASE,
)
ASKS_IN_GENERAL = re.compile(
    r"(?:^\W*|: )(?:how (?:do i|to)|explain(?! (?:the|why|how))|what(?:'s| is) an? |write (?:me )?an? )"
    r"|difference between"
    r"|one-liner|\b(?:command|regex|script|snippet) (?:to|that)\b|什么是|区别|解释一下|介绍一下|写一?[个首段]",
    re.IGNORECASE,
)
ASKS_A_QUESTION = re.compile(
    r"^(?!\W*(?:can|could|would|will) you|\W*(?:请|帮我|能不能)).*[?？]|^\W*(?:why|what|how|where|which)\b|为什么|怎么",
    re.IGNORECASE,
)
ASKS_FOR_THE_LATEST = re.compile(
    r"\b(?:last|latest|recent\w*|lately|newest|history)\b|\bdid (?:we|you"
    r"|i) (?:do|change)\b|最近|最后|上次|上一次|最新",
    re.IGNORECASE,
)


def cues_in(text: str, chunks: list[str]) -> int:
    cues = 0
    for chunk in _CUE_OF_CHUNK.keys() & chunks:
        cues |= _CUE_OF_CHUNK[chunk]
    if not text.isascii():
        cues |= CHANGE if _CHANGE_IN_CHINESE.search(text) else 0
        cues |= EXPLANATION if _EXPLAINS_IN_CHINESE.search(text) else 0
    return cues


def user_cues_in(text: str, *, opens_message: bool) -> int:
    text = text.lower().replace("’", "'")
    rule = RULE | STANDING_RULE if _SAYS_STANDING_RULE.search(text) else RULE if _SAYS_RULE.search(text) else 0
    return rule | (OBJECTION if opens_message and _OBJECTS.search(text[:200]) else 0)


def is_narration(paragraph: str) -> bool:
    """Whether it only announces the next step, as "Let me look at the tests." does."""
    return (
        len(paragraph) < LONGEST_NARRATION
        and bool(_NARRATES.match(paragraph.replace("’", "'")))
        and not _SECOND_SENTENCE.search(paragraph)
    )
