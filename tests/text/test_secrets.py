import random
import re
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vocal.text.secrets import redact
from vocal.text.speakable import speakable

ALNUM = string.ascii_letters + string.digits
ISSUED = [
    ("sk-", ALNUM, 48),
    ("sk-ant-api03-", ALNUM + "_-", 90),
    ("sk-proj-", ALNUM + "_-", 60),
    ("sk_", "0123456789abcdef", 48),
    ("sk_live_", ALNUM, 24),
    ("ghp_", ALNUM, 36),
    ("github_pat_", ALNUM + "_", 82),
    ("glpat-", ALNUM + "_-", 20),
    ("xoxb-", ALNUM + "-", 50),
    ("AKIA", string.ascii_uppercase + string.digits, 16),
    ("AIza", ALNUM + "_-", 35),
    ("hf_", string.ascii_letters, 34),
    ("npm_", ALNUM, 36),
    ("eyJhbGciOiJIUzI1NiJ9.eyJ", ALNUM + "_-", 60),
    ("", ALNUM, 32),
    ("", ALNUM + "+/", 40),
    ("", ALNUM + "_-", 43),
    ("", "0123456789abcdef", 32),
]
PLACES = [
    "{}",
    "Use {} for now.",
    "Use `{}`, then **retry**.",
    "**{}**",
    "_{}_",
    "# {}",
    "- first\n- ({})",
    "> quoted {}",
    "[{}](https://example.com)",
    "![{}](a.png)",
    "https://example.com/?q={}",
    "<b>{}</b>",
    "export THING={}",
    '{{"value": "{}"}}',
    "```\n{}\n```",
    "| a |\n|---|\n| {} |",
    "键{}。",
]
LABELS = [
    "password: {}",
    "**Password:** `{}`",
    "**Password**: {}",
    "The password is {}.",
    "The password for the admin user is `{}`",
    "DB_PASSWORD={}",
    'db_pass = "{}"',
    '"apiKey": "{}"',
    "API key: {}",
    "the token is {}",
    "client_secret: {}",
    "AWS_SECRET_ACCESS_KEY={}",
    "STRIPE_KEY={}",
    "run it with --token {} again",
    "--password={}",
    "Authorization: Bearer {}",
    "postgres://admin:{}@db.example.com/app",
    "curl -u admin:{} https://example.com",
    "mysql -u root -p{} app",
    "https://example.com/?access_token={}&page=2",
]


def squeezed(text):
    return "".join(filter(str.isalnum, text)).lower()


def assert_withheld(secret, text):
    """No run of its characters gets out, however the rewriting spaces or cases them."""
    body = squeezed(secret)
    for verbatim in (False, True):
        said = squeezed(speakable(text, verbatim=verbatim))
        assert not any(body[at : at + 6] in said for at in range(len(body) - 5)), (text, said)


def drawn(seed, alphabet, length):
    return "".join(random.Random(seed).choices(alphabet, k=length))


@settings(max_examples=1000)
@given(st.sampled_from(ISSUED), st.sampled_from(PLACES), st.integers())
def test_no_generated_key_gets_through(kind, place, seed):
    prefix, alphabet, length = kind
    body = drawn(seed, alphabet, length)
    assert_withheld(body, place.format(prefix + body))


@settings(max_examples=600)
@given(st.sampled_from(LABELS), st.integers(), st.integers(8, 30))
def test_no_labelled_secret_gets_through(label, seed, length):
    secret = drawn(seed, ALNUM, 2) + "7" + drawn(seed + 1, ALNUM + "!#$%^&*_-+", length - 4) + "x"
    assert_withheld(secret, label.format(secret))


@pytest.mark.parametrize(
    ("secret", "text"),
    [
        ("swordfish", "The password is swordfish."),
        ("swordfish", "Password: swordfish"),
        ("correct horse battery", 'passphrase: "correct horse battery"'),
        ("Tr0ub4dor&3", "Log in as admin with Tr0ub4dor&3 and look."),
        ("550e8400-e29b-41d4-a716-446655440000", "API key: 550e8400-e29b-41d4-a716-446655440000"),
        ("aaaabbbbccccdddd", "sk_live_\u200baaaabbbbccccdddd"),
        (
            "b3BlbnNzaC1rZXktdjEAAAAABG5vbmU",
            "-----BEGIN OPENSSH PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEAAAAABG5vbmU",
        ),
    ],
)
def test_secrets_as_people_write_them(secret, text):
    assert_withheld(secret, text)


def test_a_key_that_only_the_parser_puts_together():
    assert speakable(r"Use sk\_live\_aaaabbbbccccdddd now") == "Use redacted now"


def test_the_text_after_a_private_key_is_kept():
    key = f"-----BEGIN RSA PRIVATE KEY-----\n{drawn(1, ALNUM, 64)}\nAb3=\n-----END RSA PRIVATE KEY-----"
    assert redact(f"Here:\n{key}\nKeep it safe.") == "Here:\nredacted\nKeep it safe."


@pytest.mark.parametrize(
    "text",
    [
        "The password is wrong.",
        "the password is required",
        "Password: must be at least 12 characters. The password is case sensitive.",
        "The password is stored in Vault. Send the password to Alice.",
        "Run test:unit on node:alpine3 with dtype:float32, then chown root:staff main.py:42.",
        "The password is hashed with bcrypt, and the token is expired.",
        "The password field is empty. Add a password reset page.",
        "The key is to keep it simple.",
        "The primary key is `user_id`.",
        "Key takeaway: nothing changed. The secret is patience.",
        "Set OPENAI_API_KEY=$OPENAI_API_KEY or token=<your token>.",
        "Tokens: 150000 in, max_tokens=100000.",
        "Tests pass: 42 of 42.",
        "Signature: `def f(a: int) -> str`. The token is 15-minute.",
        "See src/components/UserProfileSettings/index.tsx and test_parse_config_v2_returns_404.",
        "AbstractSingletonProxyFactoryBean, XMLHttpRequestEventTarget and getUserByIdOrThrowV2.",
        "Use sk-learn with a task-specific-configuration-file.",
        "x86_64-unknown-linux-gnu and 20240115_add_users_table",
        "commit 3f2a9c1d8e7b6a5f4e3d2c1b0a9f8e7d6c5b4a39",
        "Donaudampfschifffahrtsgesellschaft, Geschwindigkeitsbegrenzung, najprawdopodobniejszych",
        "http://localhost:3000/users/@me",
    ],
)
def test_what_is_no_secret_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "password: {correct horse battery staple}",
        "passphrase: {open the pod bay doors}",
        "password = {two words}",
        "The password is {Spring}.",
        "The password has been changed to {autumn}.",
        "The wifi password is {purple monkey dishwasher}, so try it.",
        "The password is {swordfish} and the user is bob.",
        "Password for admin: {hunter2} for the staging server.",
        "password: {secret}",
        "The password\xa0is\xa0{Spring}.",
        "DB_PASSWORD={abc} make deploy",
        'curl -H "Authorization: Bearer {abc123def456}" example.com',
        "Use admin:{hunter2}, alice:{hunter2} or `root:{toor}`.",
        "Log in with bob:{swordfish}.",
        "bob@example.com:{letmein} and deploy:{s3cret}@db.internal",
        "<password>{hunter2}</password>",
        '<wsse:Password Type="text">\n  {two words}\n</wsse:Password>',
        '<add key="ApiKey" value="{abc}"/>',
    ],
)
def test_the_whole_secret_goes_and_nothing_else(text):
    written = re.sub("[{}]", "", text)
    assert redact(written) == re.sub(r"\{.*?\}", "redacted", text)
    for word in " ".join(re.findall(r"\{(.*?)\}", text)).split():
        assert word not in speakable(written)


@pytest.mark.parametrize(
    "table", ["|User|Password|\n|-|-|\n|bob|swordfish|", "|Field|Value|\n|-|-|\n|**Password**|swordfish|"]
)
def test_a_tables_headings_are_labels(table):
    assert "swordfish" not in speakable(table) and "redacted" in speakable(table)
