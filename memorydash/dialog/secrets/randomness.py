"""Tells what a machine drew at random from what a person composed of words."""

import re
from functools import lru_cache
from itertools import pairwise

# After each letter, those that usually follow it. They make up 97% of the pairs in programmers' English.
FOLLOWERS = """
    a:bcdfgiklmnprstuvwxy b:aceijlorsuy c:acehiklmorstuy d:abdeiloprstu e:abcdefgiklmnopqrstvwxy f:aefilorstuy
    g:aeghilnorsu h:aeiortu i:abcdefglmnoprstvxz j:aeosu k:aeilsuw l:acdefilnopstuvy m:abdeilmopstu
    n:acdefgiklnopstuvy o:abcdfgiklmnoprstuvwx p:adehiloprstuy q:lu r:acdefgiklmnoprstuvwy s:acefghiklmnopqrstuwy
    t:acdefhilmnoprstuwy u:abcdefgilmnoprst v:aeio w:aehinors x:aceipt y:eimnopst z:aehio
"""
USUAL_PAIRS = frozenset((entry[0], follower) for entry in FOLLOWERS.split() for follower in entry[2:])
PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
CHUNK = re.compile(r"[A-Za-z0-9]+")
HEX = re.compile(r"(?:0x)?(?=\d*[a-fA-F])(?=[a-fA-F]*\d)(?:[0-9a-f]+|[0-9A-F]+)")
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
# Odd as these are, chance does not spell them.
COMPOSED = re.compile("abcdefg|ABCDEFG|qwertyu|SHA(?:256|384|512)|PBKDF|HTTP|UUID|YYYY|yyyy|^(.)\\1+$")
ODD_ENOUGH, ODD_BEYOND_DOUBT = 0.4, 0.45
SAMPLE = 200


def looks_random(value: str) -> bool:
    value = value[:SAMPLE]
    return bool(HEX.fullmatch(value)) or (_oddness(value) >= ODD_ENOUGH and not COMPOSED.search(value))


def is_jumbled(value: str) -> bool:
    """Random enough to be told from a name with nothing else to go by."""
    return (
        value not in (value.lower(), value.upper())
        and _oddness(value) >= ODD_BEYOND_DOUBT
        and not COMPOSED.search(value)
    )


@lru_cache(maxsize=1000)  # a project speaks of the same names again and again
def _oddness(value: str) -> float:
    """The share of neighbouring characters that no word would hold: about 0.2 in a name, and 0.65 in a key."""
    odd, pairs = 0.0, 0
    for chunk in CHUNK.findall(value):
        pieces = PIECE.findall(chunk)
        pairs += len(chunk) - 1
        odd += len(pieces) - 1
        for piece in pieces:
            if not piece.isdigit():
                unusual = sum(pair not in USUAL_PAIRS for pair in pairwise(piece.lower()))
                is_word = len(piece) >= 3 and not unusual and not piece.isupper()
                odd += unusual - (0.5 if is_word else 0)
    return odd / max(pairs, 6)
