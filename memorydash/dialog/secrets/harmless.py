"""The harmless readings of a long random value: a hash, an identifier, a public key, a picture, a file's name."""

import re
from base64 import b64decode

from memorydash.dialog.secrets.randomness import HEX

REACH = 100
SECRET_WORD = (
    r"(?<![a-z])(?:api)?keys?(?![a-z])|secret|token|passw|credential|bearer|authorization|cookie|密钥|秘钥|密码|令牌"
)
HASH_WORD = (
    r"(?<![a-z])(?:sha|md5|blake|crc|etag|[gu]uid)(?:s|sum)?(?![a-z])|hash(?!\()|digest|checksum"
    r"|fingerprint|thumbprint|trace|哈希|校验|摘要|指纹"
)
# Things that a hash may name. These words are too common to explain a value that is as short as a key.
THING = re.compile(
    r"(?<![a-z])(?:ids?|rev|tree|blob|tx|txn|span|event|job|task|run)(?![a-z])|(?-i:[a-z]I[Dd]s?\b)|commit|container"
    r"|docker|image|layer|revision|version|transaction|identi(?:fier|ty)|cache|提交|容器|镜像|编号|单号",
    re.IGNORECASE,
)
NEAREST_WORD = re.compile(rf".*(?:(?P<secret>{SECRET_WORD})|{HASH_WORD})", re.IGNORECASE | re.DOTALL)
# What can stand right before a value to say what it is.
LABEL = re.compile(
    rf"(?:{HASH_WORD}|{THING.pattern}|(?<![a-z])(?:[cku]id|nonce|cursor|state|h1|csrf\w*|code_challenge)"
    r"|integrity|address|request|number|slug|clid|boundary|if-(?:none-)?match|\bW/|watch\?v|list"
    r"|(?:pub(?:lic|lishable)?|site|idempotency|cache|host|recv)[ _-]?keys?|(?:page|next|continuation)[ _-]?token|公钥"
    r"|base64,|ssh-(?:rsa|dss|ed25519)|nistp|-----BEGIN (?![A-Z ]*PRIVATE)[A-Z ]+-----(?:\\n)?"
    r")-?\d*(?:\W| is| was|是|为){0,8}\Z",
    re.IGNORECASE,
)
SECRET_ID = re.compile(r"cookie|sess(?:ion)?id|(?:secret|access.?key).?id", re.IGNORECASE)
HARMLESS_FORM = re.compile(
    # An object's id in an API, a ULID, a CUID, a content address, a wallet's address.
    r"(?:req|msg|toolu|srvtoolu|call|fc|rs|resp|chatcmpl|cmpl|run|thread|asst|file|batch|cus|pi|ch|sub|in|evt|price|prod"
    r"|acct|pm|txn|pk_live|pk_test|user|usr|org|team|proj|prj|dpl|ses|job|task|order|dsh)[_-](?!.*secret).*"
    r"|01[0-9A-HJKMNP-TV-Z]{24}|c[a-z0-9]{24}|Qm\w{44}|baf[a-z2-7]{50,}|0x[0-9a-fA-F]{40}|bc1\w{39,59}|age1\w{58}"
    r"|[ACGTUN]+|[\d.MLHVCSQTAZmlhvcsqtaz-]+"  # DNA, a path in an SVG picture
    # A checksum that names its kind, a trace header, a compiler's symbol, a public key.
    r"|(?:sha\d+|md5)[_-].*|00-[0-9a-f]{32}-[0-9a-f]{16}-0\d|_{1,2}[ZR][NKS\d].*|AAAA[BCE][23].*"
    # The first bytes of PNG, JPEG, GIF, WebP, PDF, SVG and WebAssembly files, in base64.
    r"|(?:iVBORw0KGg|/9j/|R0lGOD|UklGR|JVBERi|PHN2Zy|AGFzbQ).*"
)
COMMIT = re.compile(r"(?:.*[_-]g?)?[0-9a-f]{40}(?:\.{2,3}[0-9a-f]{7,40})?|[0-9A-F]{40}")
EXTENSION = re.compile(r"\.[a-z][a-z0-9]{0,4}\b")
FOLDER_OR_PAGE = re.compile(r"\\[\w .-]+\\+\Z|/\S*#\Z")  # a Windows path, or an address up to its anchor
LISTED_FILE = re.compile(r" [ *](?:-|[\w./~-]+)(?:\r?\n|\Z)| +[^\s:]+\.(?!com|org|net|io)[a-z]\w{0,4}\b(?!\.\w)")
ADDRESS = re.compile(r"https?://[^\s\"'<>()]*\Z")
SECRET_ADDRESS = re.compile(r"hook|secret|token|key|invit|reset|verif|magic|/bot|/services/|/send|/v\d/\Z")
COMMIT_ADDRESS = re.compile(r"/(?:blob|blame|tree|raw|commits?|compare)/\Z")
DOCUMENT_ADDRESS = re.compile(
    r"/(?:[a-z]{1,2}|\w+s|docx?|file|drive|post|wiki|design|track|playlist|channel|ipfs|tx|item)/\Z"
)
WORD_BEFORE_HASH = re.compile(r"[\w-]*[_-]([0-9a-f]{32,})|([0-9a-f]{32,})[_-][\w-]*")
KEY_PREFIX = re.compile(r"key|tok|sec|api|live|test|^\w{1,6}[_-][0-9a-f]+$")
SENTENCE = re.compile(rb"[\w,.!?'-]+(?: [\w,.!?'-]+)+\s?")


def is_harmless(text: str, start: int, end: int) -> bool:
    value, before = text[start:end], _before(text, start)
    is_in_a_name = EXTENSION.match(text, end) or FOLDER_OR_PAGE.search(before)
    if is_in_a_name or HARMLESS_FORM.fullmatch(value) or _is_encoded_sentence(value):
        return True
    if LABEL.search(before, max(len(before) - 50, 0)) and not SECRET_ID.search(before):
        return True
    is_named_hash = WORD_BEFORE_HASH.fullmatch(value) and not KEY_PREFIX.search(value)
    if (nearest := NEAREST_WORD.match(before)) and nearest["secret"]:
        is_far = len(before[nearest.end() :].split()) > 2 or THING.search(before, nearest.end())
        return bool((is_far and COMMIT.fullmatch(value)) or (is_named_hash and THING.search(before)))
    return bool(COMMIT.fullmatch(value) or is_named_hash or (HEX.fullmatch(value) and _is_explained(text, start, end)))


def is_harmless_in_path(text: str, start: int, end: int) -> bool:
    """A folder or a page may have a random name. A link that works for whoever has it is a secret."""
    address = ADDRESS.search(text, max(start - 2 * REACH, 0), start)
    if not address or EXTENSION.match(text, end) or COMMIT_ADDRESS.search(address[0]):
        return True
    if SECRET_ADDRESS.search(address[0]):
        return False
    return bool(
        re.search("[0-9a-f]{32}", text[start:end])
        or DOCUMENT_ADDRESS.search(address[0])
        or is_harmless(text, start, end)
    )


def _is_explained(text: str, start: int, end: int) -> bool:
    """Whether the text around a hexadecimal value speaks of a hash. Many keys have 32 digits, and few have more."""
    is_long = end - start > 40
    around = text[max(start - (3 if is_long else 1) * REACH, 0) : end] + text[end : end + 40].partition("\n")[0]
    is_hash = (nearest := NEAREST_WORD.match(around)) and not nearest["secret"]
    return bool(is_hash or (is_long and THING.search(around)) or LISTED_FILE.match(text, end, end + 200))


def _is_encoded_sentence(value: str) -> bool:
    letters = re.sub(r"[^\w+/-]", "", value[:REACH], flags=re.ASCII).replace("-", "+").replace("_", "/")
    return bool(SENTENCE.fullmatch(b64decode(letters[: len(letters) // 4 * 4])))


def _before(text: str, start: int) -> str:
    """The value's line up to it, and the line before if the value comes first."""
    near = text[max(start - REACH, 0) : start]
    return near[near.rstrip(" \t\r\n\"'`*>-").rfind("\n") + 1 :]
