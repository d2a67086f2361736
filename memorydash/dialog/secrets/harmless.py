"""The harmless readings of a long random value: a hash, an identifier, a public key, a picture, a file's name."""

import re

from memorydash.dialog.secrets.randomness import HEX

REACH = 100
SECRET_WORD = (
    r"(?<![a-z])(?:api)?keys?(?![a-z])|secret|token|passw|credential|bearer|authorization|cookie|密钥|秘钥|密码|令牌"
)
HASH_WORD = (
    r"(?<![a-z])(?:sha|md5|blake|crc|rev|etag|tree|blob|tx|txn|[gu]?u?ids?(?![a-z]))|(?-i:[a-z]I[Dd]s?\b)|hash|digest|sum\b"
    r"|commit|fingerprint|thumbprint|trace|span|container|docker|image|layer|revision|version|transaction|identifier"
    r"|cache|哈希|校验|摘要|(?<![别要勿])提交|指纹|容器|镜像|编号"
)
NEAREST_WORD = re.compile(rf".*(?:(?P<secret>{SECRET_WORD})|{HASH_WORD})", re.IGNORECASE | re.DOTALL)
# What can stand right before a value to say what it is.
LABEL = re.compile(
    r"(?:(?<![a-z])(?:[gu]?u?ids?|etag|nonce|cursor|state|sha-?\d*|h1|md5|cid|rev|csrf\w*|code_challenge)|(?-i:[a-z]I[Dd])"
    r"|hash|digest|checksum|integrity|fingerprint|identifier|address|commit|request|version|编号|哈希"
    r"|(?:pub(?:lic|lishable)?|site|idempotency|cache|host)[ _-]?key|(?:page|next|continuation)[ _-]?token|公钥"
    r"|base64,|ssh-(?:rsa|dss|ed25519)|nistp\d+|-----BEGIN (?![A-Z ]*PRIVATE)[A-Z ]+-----(?:\\n)?|watch\?v|list"
    r")(?:\W| is| was|是|为){0,8}\Z",
    re.IGNORECASE,
)
SECRET_ID = re.compile(r"cookie|sess(?:ion)?id|(?:secret|access.?key).?id", re.IGNORECASE)
HARMLESS_FORM = re.compile(
    # An object's id in an API, a ULID, a CUID, a content address, a wallet's address.
    r"(?:req|msg|toolu|srvtoolu|call|fc|rs|resp|chatcmpl|cmpl|run|thread|asst|file|batch|cus|pi|ch|sub|in|evt|price|prod"
    r"|acct|pm|txn|pk_live|pk_test|user|usr|org|team|proj|prj|dpl|ses|job|task|order|dsh)[_-](?!.*secret).*"
    r"|01[0-9A-HJKMNP-TV-Z]{24}|c[a-z0-9]{24}|Qm\w{44}|baf[a-z2-7]{50,}|0x[0-9a-fA-F]{40}|bc1\w{39,59}|age1\w{58}"
    r"|[ACGTUN]+"  # DNA
    # A checksum that names its kind, a trace header, a compiler's symbol, a public key.
    r"|(?:sha\d+|md5)[_-].*|00-[0-9a-f]{32}-[0-9a-f]{16}-0\d|_{1,2}[ZR][NKS\d].*|AAAA[BCE][23].*"
    # The first bytes of PNG, JPEG, GIF, WebP, PDF, SVG and WebAssembly files, in base64.
    r"|(?:iVBORw0KGg|/9j/|R0lGOD|UklGR|JVBERi|PHN2Zy|AGFzbQ).*"
)
COMMIT = re.compile(r"(?:.*[_-]g?)?[0-9a-f]{40}(?:\.{2,3}[0-9a-f]{7,40})?")
EXTENSION = re.compile(r"\.[a-z][a-z0-9]{0,4}\b")
WINDOWS_FOLDER = re.compile(r"\\[\w .-]+\\+\Z")
LISTED_FILE = re.compile(r" [ *](?:-|[\w./~-]+)(?:\r?\n|\Z)| +\S+\.[a-z]\w{0,4}\b")
ADDRESS = re.compile(r"https?://[^\s\"'<>()]*\Z")
SECRET_ADDRESS = re.compile(r"hook|secret|token|key|invit|reset|verif|magic|/bot|/services/|infura|alchemy|/send")
COMMIT_ADDRESS = re.compile(r"/(?:blob|blame|tree|raw|commits?|compare)/\Z")
DOCUMENT_ADDRESS = re.compile(r"/(?:[a-z]{1,2}|\w+s|docx?|file|wiki|design|track|playlist|channel|ipfs|tx|item)/\Z")
WORD_BEFORE_HASH = re.compile(r"[\w-]*[_-]([0-9a-f]{32,})|([0-9a-f]{32,})[_-][\w-]*")
KEY_PREFIX = re.compile(r"key|tok|sec|api|live|test|^\w{1,6}[_-][0-9a-f]+$")


def is_harmless(text: str, start: int, end: int) -> bool:
    value, before = text[start:end], _before(text, start)
    if HARMLESS_FORM.fullmatch(value) or EXTENSION.match(text, end) or WINDOWS_FOLDER.search(before):
        return True
    if LABEL.search(before, max(len(before) - 50, 0)) and not SECRET_ID.search(before):
        return True
    nearest = NEAREST_WORD.match(before)
    if nearest and nearest["secret"]:
        return bool(COMMIT.fullmatch(value)) and len(before[nearest.end() :].split()) > 2
    if COMMIT.fullmatch(value) or (WORD_BEFORE_HASH.fullmatch(value) and not KEY_PREFIX.search(value)):
        return True
    after = text[end : end + 40].partition("\n")[0]
    is_explained = nearest or LISTED_FILE.match(text, end, end + 200) or re.search(HASH_WORD, after, re.IGNORECASE)
    return bool(HEX.fullmatch(value) and is_explained)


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


def _before(text: str, start: int) -> str:
    """The value's line up to it, and the line before if the value comes first."""
    near = text[max(start - REACH, 0) : start]
    return near[near.rstrip(" \t\r\n\"'`*>-").rfind("\n") + 1 :]
