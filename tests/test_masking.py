"""Every secret here is made up from a seed."""

import random
import string

import pytest

from memorydash.dialog.masking import SECRET, mask

rng = random.Random(1)


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(rng.choices(alphabet, k=length - 2)) + "7A"


PEM = "\n".join(made_up(64) for _ in range(4))
SECRETS = [
    ("请用{}调用接口", "sk-" + made_up(32, "abcdef0123456789")),
    ("key {}.", "sk-proj-" + made_up(60)),
    ("token {}", "ghp_" + made_up(36)),
    ("id {}", "AKIA" + made_up(16, string.ascii_uppercase)),
    ("aws_secret_access_key = {}", made_up(20) + "/+" + made_up(18)),
    ("{}", "xoxb-" + "123456789012-1234567890123-" + made_up(24)),
    ("only the scanner knows {}", "dop_v1_" + "".join(rng.choices("abcdef0123456789", k=64))),
    ("{}", f"eyJ{made_up(20)}.eyJ{made_up(30)}.{made_up(40)}"),
    ("{}", f"-----BEGIN OPENSSH PRIVATE KEY-----\n{PEM}\n-----END OPENSSH PRIVATE KEY-----"),
    ("cut short: {}\nThat is all.", f"-----BEGIN RSA PRIVATE KEY-----\n{PEM}"),
    ("postgres://app:{}@db.internal:5432/shop", "hunter"),
    ("redis://:{}@localhost", "p@ss-w0rd"),
    ("curl -H 'Authorization: Bearer {}'", made_up(30)),
    ("DB_PASSWORD={}", "correcthorse"),
    ('{{"password": "{}"}}', "correcthorse"),
    ('api_key="{}"', made_up(24)),
    ("SECRET_KEY = '{}'", "django-insecure-" + made_up(20) + "!#(^*"),
    ("my password is {}.", "Tr0ub4dor&3"),
    ("数据库密码是{}，别外传", "Zx9!kq2026"),
    ("POSTGRES_PASSWORD: {}", "correcthorse"),
    *(("DB_PASSWORD={}\nNEXT=1", value) for value in ("Xk9(fj2Lq8vT", "Blue.Horse42", "Ab3;Zq81kf", "Ab3kd9x,Zq81kf")),
    ('password = "{}"', "correct horse battery 9"),
    ("postgres://app:{}@db/shop", "k8Jd/2mQx+Lp9Zr4"),
    ("SECRET_KEY_BASE={}", made_up(64, "abcdef0123456789")),
    ("AZURE_OPENAI_KEY={}", made_up(32, "abcdef0123456789")),
    ("API_TOKEN={}", f"{made_up(16)}.{made_up(16)}"),
    ("curl -u admin:{} https://example.invalid", made_up(10)),
    ("mysql -uroot -p{} shop", made_up(10)),
    ("Server=db;Uid=sa;Pwd={};", made_up(10)),
    ("<password>{}</password>", made_up(10)),
    ("https://example.invalid/hook?token={}", made_up(32)),
]


@pytest.mark.parametrize(("text", "secret"), SECRETS, ids=range(len(SECRETS)))
def test_a_secret_is_masked_and_only_the_secret(text, secret):
    masked = mask(text.format(secret), [], secrets=True)
    assert masked == text.format(SECRET)
    assert mask(masked, [], secrets=True) == masked


@pytest.mark.parametrize(
    "text",
    [
        "commit 3f2a9c1d8e7b6a5f4e3d2c1b0a9f8e7d6c5b4a39, id 550e8400-e29b-41d4-a716-446655440000",
        'password = form["password"]',
        "password = request.POST.get('password1')",
        "password = new_password2",
        'token = os.environ["API_TOKEN"]; api_key=settings.STRIPE_KEY_V2',
        "password: string; max_token: 128000; token = base64_encoded_value",
        "the password is required, and the token is expired",
        "API_KEY=your-api-key-here, DB_PASSWORD=${DB_PASSWORD}, PASSWORD=$PGPASS",
        "postgres://user:<password>@host/db and http://localhost:8000/@me",
        "ssh://git@example.invalid:22/repo.git, sk-learn-compatible-estimator-wrapper",
        "POSTGRES_PASSWORD_FILE=/run/secrets/db1, secret: my-app-tls-2",
        "password: argon2id, proxy_pass: backend1:8080",
        'errors = {"password": "required"}, labels = {"password": "Enter your password"}',
        "connect(PASSWORD=settings.DB_PASS, CACHE_KEY=user_profile_v2, TOKEN=get_token())",
        "let key: PKey<Private> = load(); and the rest",
        "Wrap it in `<private>` tags. The rest stays.",
        "It starts with -----BEGIN PRIVATE KEY----- and then goes on.",
    ],
)
def test_what_only_looks_like_one_is_left_alone(text):
    assert mask(text, [], secrets=True) == text


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("a <private>x\ny</private> b <PRIVATE>z</Private> c", "a [masked private] b [masked private] c"),
        ("a <private>x <private>y</private> z</private> b", "a [masked private] b"),
        ("a `<private>x</private>` b", "a `[masked private]` b"),
        ("`x`<private>`y`</private> z", "`x`[masked private] z"),
        ("a <private>never closed", "a [masked private]"),
    ],
)
def test_private_spans_are_masked_even_with_the_switch_off(text, masked):
    assert mask(text, [], secrets=False) == masked


def test_a_secret_reaches_no_file_commit_index_or_log(server):
    project, password = server.project().with_hub(), "Zx9kq2026walrus"
    log = project.log().turn(
        f"Connect to postgres://app:{password}@db/shop <private>PERSONAL</private>", f"I used {password}."
    )
    log.event("session/title", {"title": f"About {password}", "source": {"kind": "provider"}})
    project.start("s1", prompt=f"password={password}")
    assert "3 secrets masked" in project.save()["reason"]
    assert "postgres://app:[masked secret]@db/shop" in project.start()["text"]
    project.tool("mh_save", summary=f"The password was {password}. <private>PERSONAL</private>")
    assert "1." in project.search("password")
    written = [path.read_bytes() for root in (server.state, project.hub) for path in root.rglob("*") if path.is_file()]
    written += [
        text.encode() for text in (project.git("log", "-p", "--all"), server.errors, server.command("export", "s1"))
    ]
    assert not any(word in data.lower() for data in written for word in (b"walrus", b"personal"))


def test_masking_can_be_switched_off(project, configure):
    configure(project, mask_secrets=False)
    project.log().turn("DB_PASSWORD=correcthorse", "a")
    project.save()
    assert project.questions() == ["DB_PASSWORD=correcthorse"]
