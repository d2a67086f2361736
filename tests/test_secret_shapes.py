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
        "| 账号 | 口令 |\n|--|--|\n| ann | `§` |",
    ],
    "marzipan": ["my password is §", "  password: §", "login --password=§", "密码是§", "SESSION_SECRET=§"],
    "Vq4#nz8!Tk": ["I tried § but the password was refused", "export CACHE_AUTH=§"],
    drawn(32): ["try § instead", 'Client("§")', "给你：§", "https://chat.example/hooks/§", "user id 7, then use §"],
    drawn(20) + "/" + drawn(9) + "+" + drawn(12) + "=": ["§"],
    drawn(12) + "." + drawn(30) + "." + drawn(8): ["run it with § today"],
    drawn(7) + "#4&" + drawn(8): ["here: §"],
    hexadecimal(32): ["WEATHER=§", "用这个 §，别提交", "https://§@errors.example/5"],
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


@pytest.mark.parametrize("alphabet", [LETTERS_AND_DIGITS + "+/", LETTERS_AND_DIGITS + "-_", string.ascii_letters])
def test_nearly_every_bare_random_value_is_masked(alphabet):
    values = ["".join(random.Random(seed).choices(alphabet, k=32)) for seed in range(200)]
    assert sum(mask(f"try {value} now", [], secrets=True) == f"try {SECRET} now" for value in values) >= 194
