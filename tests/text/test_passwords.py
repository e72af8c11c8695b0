import pytest

from vocal.text.speakable import speakable


@pytest.mark.parametrize("verbatim", [False, True])
@pytest.mark.parametrize(
    ("sentence", "password"),
    [
        ("Log in as alice with {}.", "tulip77"),
        ("Sign in to the dashboard using `{}`", "blue-otter9"),
        ("Use {} to log in.", "Winter24"),
        ("Try admin / {} first.", "orchid12"),
        ("The username is bob and {} should work.", "maple2019"),
        ("Type {} when it asks.", "falcon88"),
        ("I set it to {}.", "hunter2"),
        ("It was {} all along.", "p@ssw0rd"),
        ("It was {} all along.", "admin123"),
        ("I generated {} for you.", "xK9mPq2vLw7"),
        ("Try {} instead.", "Tr0ub&dr"),
    ],
)
def test_a_password_with_no_label_is_not_spoken(sentence, password, verbatim):
    assert speakable(sentence.format(password), verbatim=verbatim) == speakable(
        sentence.format("redacted"), verbatim=verbatim
    )


@pytest.mark.parametrize(
    "sentence",
    [
        "Log in with OAuth2 or with Google.",
        "Authenticate using ed25519 keys.",
        "The form has password1 and password2.",
        "Use Base64Url, Win32API, sha256WithRSA, S3BucketV2Id or utf8mb4.",
        "It needs Python3.12 on x86_64, and Vue3@latest.",
        "Welcome! Sign in with your account.",
    ],
)
def test_names_with_digits_are_spoken(sentence):
    assert speakable(sentence, verbatim=True) == sentence
