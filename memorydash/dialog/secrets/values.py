"""How much a value looks like a secret. The surer its place, the less is asked of the value."""

import re

from memorydash.dialog.common_words import COMMON
from memorydash.dialog.secrets.randomness import UUID, looks_random

PLACEHOLDER = re.compile(
    # A template's slot, a variable, or something left out.
    r"[$%#@]?[{<(\[].*|%\w+%|(?:%[sd]\W*)+|(?-i:[A-Z]+(?:_[A-Z]+)+|\$[A-Z_][A-Z_\d]*|\$[a-z_]+(?:[A-Z][a-z]+)*\d?)"
    r"|[*x.…•#_=-]+|.*(?:\.\.\.|\*\*\*|xxxx).*"
    # An example's stand-in.
    r"|(?:your|insert|enter|replace)(?:[_ -].*|.*(?:key|token|secret|password|here))|.*[_-]here"
    r"|pass(?:word|wd)?|pwd|secret|token"
    # An algorithm, or a package's version.
    r"|(?:sha|md|argon|pbkdf|base|utf|aes|rsa|ed|hs|rs|oauth)-?\d+(?:[\w-]{0,7}|with\w+|:.*)|hmac-?sha.*|[\^~]\d+\.[\d.]+",
    re.IGNORECASE,
)
# What is said of a password, or stands where one would in a schema, a form or a function.
NO_PASSWORD = frozenset(
    """
    absent always any argon bcrypt blank bool boolean broken bytes char correct custom different elsewhere empty
    false fine forgotten good hash hidden identical important incorrect input insecure integer invalid itself known
    long mandatory md5 necessary never nil none null number obsolete optional plain plaintext present prompt random
    redacted required reset right safe same scrypt secretstr secure sensitive sent short shown simple somewhere stale
    stdin str string strong text there todo true undefined unique unknown unset valid varchar weak written wrong
    argument arguments chosen flags given instead option options parameter parameters switch taken without
    """.split()
)
# A call, a lookup, an attribute or a path. Names end in a digit at most, where secrets are full of them.
NAME = r"[A-Za-z_]+(?:\d{1,2}[a-z_]{3,})?\d?"
CODE = re.compile(
    rf"[&*!$@]?(?:[a-z]+\d+\.)?{NAME}(?:(?:\??\.|::|->){NAME})*(?:\[|<|!?\((?=[\"'&)]|\*+[a-z]+$|{NAME}\b|\d+[,)]|\d*$)).*"
    rf"|[$@]?[a-z_]\w*(?:(?:\??\.|::|->){NAME})+[!),;]*|{NAME}(?:\.[A-Za-z_]+)+[),;]*|[&*:][a-z_]+|![A-Za-z]+"
    r"|--?[a-z-]+(?:=.*)?|[.~]{0,2}/[a-z_./\d-]+|[A-Z]:\\.*|[a-z]{2,9}://.*|(?:arn|vault|env|file):.*|/[\^\\(\[].*"
)
FILE = re.compile(r"[\w./-]+\.(?:[a-z]{1,4}|[a-z]+(?=:))(?::\d+)*|[a-z_.-]+(?:/[\w.-]*)+")
MEASURE = re.compile(
    r"0x\w{1,8}|v?\d+(?:[.:/-]\d+)+\S*|\d+[+-]?[a-z]{1,10}|\d+-\w+|[a-z]+:\d+|[\w.+-]+@[\w-]+\.[a-z.]+"
)
JOINED_WORDS = re.compile(r"[a-z]+\d{0,3}(?:[_:.-][a-z]*\d{0,3})+")
ABOUT_A_SECRET = re.compile(r"(?:[a-z_]*(?:pass|pw|secret|token|hash|cred)[a-z_]*)\d?", re.IGNORECASE)
SYMBOL = re.compile(r"[!@#$%^&*+?~]")
GRAMMATICAL = re.compile(r"[a-z-]+(?:ed|ing|ly|ble|ive|ful|less|ous|ent|ary|al|ic|ion)")
SHORTEST = 4


def is_placeholder(value: str) -> bool:
    return bool(PLACEHOLDER.fullmatch(value))


def is_literal(value: str) -> bool:
    """Where only a password can stand, anything is one but a placeholder or a word about it."""
    is_ascii = value.isascii() or bool(re.search(r"\d", value) and " " not in value)
    return len(value) >= SHORTEST and is_ascii and not is_placeholder(value) and value.lower() not in NO_PASSWORD


def is_bare_literal(value: str) -> bool:
    return is_literal(value) and not CODE.fullmatch(value)


def is_lone_word(value: str) -> bool:
    """Where a variable or a description could stand too, a word that is evidently neither."""
    is_known = value.lower() in COMMON or GRAMMATICAL.fullmatch(value.lower()) or ABOUT_A_SECRET.fullmatch(value)
    is_identifier = "_" in value or re.fullmatch(r"[A-Za-z][a-z]+(?:[A-Z][a-z]+)+", value)
    return len(value) >= 6 and is_bare_literal(value) and not (is_known or is_identifier or _is_technical(value))


def is_password(value: str) -> bool:
    """Looks like one by itself: letters with digits or symbols, or letters that spell nothing."""
    if len(value) < 6 or " " in value or not is_bare_literal(value) or _is_technical(value):
        return False
    if (ABOUT_A_SECRET.fullmatch(value) or JOINED_WORDS.fullmatch(value)) and not looks_random(value):
        return False
    is_mixed = re.search(r"\d", value) or SYMBOL.search(value.rstrip("!?"))
    return bool(re.search("[A-Za-z]", value) and (is_mixed or (len(value) >= 8 and looks_random(value))))


def is_strong_password(value: str) -> bool:
    """Enough where a name with a digit in it could stand too."""
    return len(value) >= 8 and is_password(value) and bool(SYMBOL.search(value) or looks_random(value))


def is_key(value: str) -> bool:
    if len(value) < 12 or " " in value or not is_literal(value) or FILE.fullmatch(value) or "://" in value:
        return False
    is_code = CODE.fullmatch(value) and "(" in value
    return bool(UUID.fullmatch(value)) or (looks_random(value) and not (is_code or JOINED_WORDS.fullmatch(value)))


def is_password_or_key(value: str) -> bool:
    return is_password(value) or is_key(value)


def _is_technical(value: str) -> bool:
    return bool(FILE.fullmatch(value) or (MEASURE.fullmatch(value) and not re.fullmatch(r"\d{4,}[a-z]+", value)))
