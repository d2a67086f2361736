"""Kinds of secret, and their harmless twins. Every value is made up from a seed, and § marks its place."""

import random
import string

import pytest

from memorydash.dialog.masking import SECRET, mask, mask_outgoing

rng = random.Random(2)
LETTERS_AND_DIGITS = string.ascii_letters + string.digits


def drawn(length, alphabet=LETTERS_AND_DIGITS):
    return "".join(rng.choices(alphabet, k=length))


def hexadecimal(length):
    return drawn(length, "0123456789abcdef")


SHAPES = {
    "Lantern48": [
        "[mail]\npasswd = §",
        "smtp:\n  passphrase: >-\n    §",
        "- name: SMTP_PASS\n  value: §",
        '<add key="MailPassword" value="§" />',
        'variable "admin_password" {\n  default = "§"\n}',
        'let password: &str = "§";',
        "$settings['password'] = '§';",
        'source.setPassword("§");',
        'process.env.MAIL_PASSWORD || "§"',
        'new NetworkCredential("ann", "§")',
        "machine ftp.example login ann password §",
        "<key>Password</key>\n<string>§</string>",
        "keytool -list -storepass § -v",
        "sqlcmd -S db -U sa -P §",
        "echo 'ann:§' | chpasswd",
        "CREATE ROLE ann WITH LOGIN PASSWORD '§';",
        "The password for the old router is now §.",
        "use § as the admin password",
        "the login is ann / §",
        "测试库的密码我换成了§，记一下",
        "パスワードは § です",
        "name,password\nann,§",
        "name;password\nann;§",
        'char pass[] = "§";',
        '"adminPassword": { "value": "§" }',
        "密码如下：\n§",
        "| 账号 | 口令 |\n|--|--|\n| ann | `§` |",
    ],
    "marzipan": ["my password is §", "  password: §", "login --password=§", "密码是§", "SESSION_SECRET=§"],
    "Vq4#nz8!Tk": ["I tried § but the password was refused", "export CACHE_AUTH=§"],
    drawn(32): ["try § instead", 'Client("§")', "给你：§", "https://chat.example/hooks/§", "user id 7, then use §"],
    drawn(20) + "/" + drawn(9) + "+" + drawn(12) + "=": ["§"],
    drawn(12) + "." + drawn(30) + "." + drawn(8): ["run it with § today"],
    drawn(7) + "#4&" + drawn(8): ["here: §"],
    hexadecimal(32): [
        *("WEATHER=§", "用这个 §，别提交", "https://§@errors.example/5", "https://rates.example/v6/§/latest"),
        *("docker run -e WEATHER=§ web", "I will share it: §", "§ https://api.example.org", "SecretId: §"),
        "lftp -u ann,§ ftp.example.com",
    ],
    "qZx7RkTw2bNv": [
        "§",
        "root / §",
        "ann/§",
        'open("db", "§", 3)',
        r"printf 'y\n§\n'",
        "ann:§@ftp.example",
        "p=§&x=1",
    ],
    "Kq7zXw2RbT9vLm4hPd8sYc#k_f-Z3": ["here: §"],
    "hTqWzKpvXnRbJmcY": ["it is §.", 'ENV.fetch("DB_PASSWORD") { "§" }'],
    hexadecimal(40): ["my access token: §"],
    "7c1f0a52-93de-4b6a-8f21-5d0c9e7b3a14": ["X-Api-Key: §", "https://bot.example/send?key=§"],
    "702914": ["the PIN is §"],
}
CASES = [(shape, value) for value, shapes in SHAPES.items() for shape in shapes]
HARMLESS = [
    f"git checkout {hexadecimal(40)}",
    f"the key fix is in {hexadecimal(40)}",
    f"{hexadecimal(64)}  release.tar.gz",
    f"文件的 MD5 是 {hexadecimal(32)}",
    f"trace_id={hexadecimal(32)}",
    f'"integrity": "sha512-{drawn(86)}=="',
    f"example.org/lib v1.2.0 h1:{drawn(43)}=",
    f"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI{drawn(43)} ann@laptop",
    f"-----BEGIN CERTIFICATE-----\n{drawn(64)}\n{drawn(64)}\n{drawn(24)}\n-----END CERTIFICATE-----",
    f"![logo](data:image/png;base64,{drawn(400)})",
    f"https://docs.example/document/d/{drawn(44)}/edit",
    f"https://git.example/ann/keyring/blob/{hexadecimal(40)}/setup.py",
    f"/var/cache/builds/{drawn(32)}/out",
    f"it failed with req_{drawn(24)}",
    "key: 7c1f0a52-93de-4b6a-8f21-5d0c9e7b3a14",
    "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, XMLHttpRequestEventTarget2, Qwen2.5-Coder-32B-Instruct-GPTQ-Int4",
    "  password: hashedPassword,",
    "password: z.string().min(8),",
    "    self.password = candidate",
    "auth = HTTPBasicAuth(*auth)",
    'fields = ["username", "password", "password2"]',
    "The password is incorrect. The password must be 8-64 characters.",
    "密码使用 bcrypt 加密，密码字段是 password_hash",
    "--- PASS: TestLogin2 (0.00s)",
    "mkdir -p build2024 && docker run -p 8080:80 -u 1000:1000 web",
    f"the cookie bug came with commit {hexadecimal(40)}",
    f'"alg": "SHA-256",\n"content": "{hexadecimal(64)}"',
    f"| file | md5 |\n|--|--|\n| a.zip | {hexadecimal(32)} |",
    f'If-None-Match: "{hexadecimal(32)}"',
    f"job {hexadecimal(32)} finished",
    f"Cache restored from key: Linux-node-{hexadecimal(64)}",
    f"https://git.example/a/b/pull/3/files#diff-{hexadecimal(64)}",
    f"gpg --recv-keys {hexadecimal(40).upper()}",
    "echo VGhlIGxhenkgZG9nIHNsZWVwcyBhbGwgZGF5 | base64 -d",
    '<path d="M19 13h-6v6h-2v-6H5v-2h6V5h2v6h6v2z"/>',
    '"minipass": "^7.0.2"',
    "#define DEPTH_PASS 0x0B96",
    "id: qZx7RkTw2bNv, /tmp/qZx7RkTw2bNv, index-qZx7RkTw2bNv, https://a.example/?ref=qZx7RkTw2bNv",
    "EVP_aes_128_cfb8, yyyyMMddHHmmss, a UUIDv7-style name, readUInt32BE",
    "| field | type |\n|--|--|\n| password | varchar(64) |",
]


@pytest.mark.parametrize(("shape", "value"), CASES, ids=range(len(CASES)))
def test_only_the_secret_is_masked(shape, value):
    assert mask(shape.replace("§", value), [], secrets=True) == shape.replace("§", SECRET)


@pytest.mark.parametrize(("shape", "value"), CASES, ids=range(len(CASES)))
def test_the_same_secret_is_masked_on_its_way_to_a_model(shape, value):
    assert mask_outgoing(shape.replace("§", value), secrets=True) == shape.replace("§", SECRET)


@pytest.mark.parametrize("text", HARMLESS, ids=range(len(HARMLESS)))
def test_harmless_text_leaves_no_trace(text):
    known = []
    assert (mask(text, known, secrets=True), known) == (text, [])


@pytest.mark.parametrize(("length", "symbols"), [(12, string.digits), (16, ""), (14, string.digits + "!#$%^&*")])
def test_most_bare_generated_passwords_are_masked(length, symbols):
    values = ["".join(random.Random(seed).choices(string.ascii_letters + symbols, k=length)) for seed in range(200)]
    assert sum(mask(f"try {value} now", [], secrets=True) == f"try {SECRET} now" for value in values) >= 180


@pytest.mark.parametrize("alphabet", [LETTERS_AND_DIGITS + "+/", LETTERS_AND_DIGITS + "-_", string.ascii_letters])
def test_nearly_every_bare_random_value_is_masked(alphabet):
    values = ["".join(random.Random(seed).choices(alphabet, k=32)) for seed in range(200)]
    assert sum(mask(f"try {value} now", [], secrets=True) == f"try {SECRET} now" for value in values) >= 194
