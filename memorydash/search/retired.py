"""Terms for what a passage says was dropped or replaced, so that an older mention of it can be marked."""

import re

from memorydash.search.terms import name_terms

RETIRED = "___"  # the start of each such term
_THING = r"[\w`'\"*@./-]{2,60}"
_AFTER_THE_VERB = re.compile(
    r"\b(?:rip(?:ped|ping)?(?: out)?|drop(?:ped|ping)?|ditch(?:ed)?|abandon(?:ed)?|replac(?:e|ed|es|ing)"
    r"|remov(?:e|ed|ing)"
    r"|revert(?:ed)?|rid of|instead of|no longer (?:use|using|on|need)|stop(?:ped)? using|supersedes|renamed?"
    r"|(?:switch|mov|migrat|chang)\w{0,3} (?:\w+ ){0,3}?(?:away from|from|off))"
    rf" (?:(?:the|our|all|of|old) )*({_THING})",
    re.IGNORECASE,
)
_BEFORE_THE_VERB = re.compile(
    r" (?:is|are|was|were|has been|have been) (?:now )?(?:gone|removed|dropped|replaced|deprecated"
    r"|obsolete|no longer)\b"
)
_IN_CHINESE = re.compile(
    r"(?:不再使?用|不用|弃用|废弃|放弃|去掉|移除|删掉|换掉|取代)了? ?([!-~]{2,60}|\w{2,4})"
    r"|[把将从] ?([!-~]{2,60}|\w{2,6}?) ?(?:全部|都)?(?:换|改[成为用]|替换|迁移?到|切换?到|去掉|移除|删)"
)
_NAMED = re.compile(
    r"`([\w./-]+)`|\b(?:use|uses|using|with|on|to|for|via|chose|pick(?:ed)?) ([\w./-]+)|\b([A-Z][\w-]+|\w+_\w+)"
    r"|[\u4e00-\u9fff] ?([A-Za-z][\w-]+)|[用选]了?([\u4e00-\u9fff]{2})",
    re.ASCII,
)


def things_named(text: str) -> list[str]:
    """The terms of what a passage treats as a tool or a name."""
    things = dict.fromkeys(map("".join, _NAMED.findall(text)))
    return list(dict.fromkeys([*name_terms(thing) for thing in things]))


def retired_terms(text: str) -> str:
    """For the index."""
    things = _AFTER_THE_VERB.findall(text)
    things += [text[: found.start()].rpartition(" ")[2] for found in _BEFORE_THE_VERB.finditer(text)]
    if not text.isascii():
        things += map("".join, _IN_CHINESE.findall(text))
    return "".join(f" {RETIRED}{term}" for thing in things for term in name_terms(thing))
