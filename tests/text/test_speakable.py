import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vocal import paths
from vocal.text.speakable import speakable

PYTHON_TRACE = 'Traceback (most recent call last):\n  File "a.py", line 3, in f\n    g()\nValueError: bad'


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("**Done**, and _really_ ~~slow~~ fast 🎉✅", "Done, and really (struck out: slow) fast"),
        ("# Plan\n- one\n- [x] two\n\n1. first\n2. second", "Plan. one. Done: two. One, first. Two, second."),
        ("> [!NOTE]\n> Careful\n\n---\nOver", "Note: Careful. Over"),
        (
            "See [the docs](https://example.com/a_b) and [this][1].\n\n[1]: https://x.io",
            "See the docs and this.",
        ),
        ("At https://www.example.com/a/b?c=1.", "At a link to example dot com."),
        ("![a chart](chart.png)", "an image of a chart"),
        ("<details><summary>More</summary>Tom &amp; <b>Jo</b></details>", "More Tom and Jo"),
        ("```python\n" + "x = 1\n" * 12 + "```", "Twelve lines of Python, on screen."),
        ("Run:\n```sh\nmake", "Run: make."),
        ("```\n" + "x\n\n" * 500 + "```\nDone.", "999 lines of code, on screen. Done."),
        ("|a|b|\n|-|-|\n" + "|1|2|\n" * 450, "A table of 450 rows, on screen."),
        ("```diff\n--- a/x\n+++ b/x\n-a\n+b\n c\n```", "A diff of x. A becomes b."),
        (
            "So:\ndiff --git a/x b/x\n@@ -1 +1 @@\n-a\n+b\n\nDone.",
            "So: A diff of x. A becomes b. Done.",
        ),
        (f"It broke:\n{PYTHON_TRACE}\nFixed.", "It broke: A stack trace for value error, on screen. Fixed."),
        (f"```\n{PYTHON_TRACE}\n```", "A stack trace for value error, on screen."),
        ("Error: no\n    at f (/a/b.js:1:2)\n    at /a/c.js:3:4", "Error: no. A stack trace, on screen."),
        ("Edit `src/app/parse_config.py:42`.", "Edit parse config dot py, line 42."),
        (r"Edit C:\Users\me\notes.txt or /etc/hosts", "Edit notes dot text or hosts"),
        ("`getUserById()` and MAX_RETRY_COUNT", "get user by ID and max retry count"),
        ("`os.path.join(a, b)` on a List<String>", "os dot path dot join of A, b on a List of String"),
        ("`__init__.py` and HTTPServer", "init dot py and H T T P server"),
        ("Commit 3f2a9c1d8e7b6a5f4e3d2c1b0a9f8e7d6c5b4a39.", "Commit 3 F 2 A."),
        ("550e8400-e29b-41d4-a716-446655440000", "an ID starting 5 5 0 E"),
        ("v1.2.3 on Python 3.11", "version 1 point 2 point 3 on Python 3 point 11"),
        ("Use `--dry-run` or -v", "Use dash dash dry run or dash v"),
        ("250ms, 1 GB, ~3x, 3-5 files", "250 milliseconds, 1 gigabyte, about 3 times, 3 to 5 files"),
        ("2*3*4 = 24 and 10 - 3 >= 7", "2 times 3 times 4 equals 24 and 10 minus 3 at least 7"),
        ("2**10 / 4 != 1+1", "2 to the power of 10 divided by 4 is not equal to 1 plus 1"),
        ("1.2s→0.4s on 127.0.0.1:80", "1.2 seconds to 0.4 seconds on 127 dot 0 dot 0 dot 1 port 80"),
        ("SQL, nginx, kubectl, YAML and C++", "sequel, engine X, cube control, yammel and C plus plus"),
        ("\x1b[32mpassed\x1b[0m\r\nall", "passed. all"),
        ("In <5ms for >90% :tada:", "In less than 5 milliseconds for greater than 90%"),
        ("GET /users/{id} in src/routes", "GET slash users slash ID in routes"),
        ("`react@^18.2.0`", "react version caret 18 point 2 point 0"),
        ("42.", "Forty-two."),
        ("👨‍👩‍👧 1️⃣", "1"),
    ],
)
def test_says_what_a_colleague_would(written, said):
    assert speakable(written) == said


@pytest.mark.parametrize(
    "prose",
    [
        "It's well-known — isn't it? — that he said \"no\" (twice)... Fine - go on!",
        "McDonald's iPhone costs 3.50, or 15% more, in the U.S. at noon.",
        "R&D ran 24/7 and/or not at all; she came 2nd with a PhD.",
        "Café naïve, déjà vu à l'hôtel. ¿Qué tal? Größe. Io ci vado. Os dois.",
        "Привет, мир! 你好，世界。こんにちは。 नमस्ते दुनिया। مرحبا بالعالم می‌خواهم",
        "Call when it is 5 outside. I'd won 3-1.",
    ],
)
def test_prose_passes_unchanged(prose):
    assert speakable(prose) == prose
    assert speakable(f"**{prose}**") == prose


def test_own_pronunciations_go_over_the_shipped_ones():
    own = {"sql": "S Q L", "Acme DB": "ack me base", "IT": "eye tee"}
    said = speakable("SQL in run_sql, Acme DB, and it is IT.", own)
    assert said == "S Q L in run S Q L, ack me base, and it is eye tee."


def test_verbatim_rewrites_only_secrets():
    assert speakable("**a_b** password: hunter2", verbatim=True) == "**a_b** password: redacted"


PIECES = [
    *"`*_[]()<>#|-+=/\\.:!~&@\"' \n\t1aZé",
    "```",
    "    ",
    "1. ",
    "http://",
    "password",
    "v1.2",
    "--",
    "5ms",
]
markdownish = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@settings(max_examples=1500)
@given(st.text(st.characters()) | markdownish, st.booleans())
def test_never_raises_and_can_be_encoded(text, verbatim):
    said = speakable(text, verbatim=verbatim)
    said.encode()
    assert verbatim or "`" not in said


@pytest.mark.parametrize(
    "text",
    [
        "I changed `a_b.py` and c_d, so 2 > 1.",
        "Use `[x]` or `a | b` (not #3).",
        "Run `rm -rf ~/` or ls -la now.",
    ],
)
def test_the_short_cut_agrees_with_the_parser(text):
    assert speakable(text) == speakable(f"**{text}**")


def test_a_long_document_keeps_every_block():
    assert speakable("Line one\nand two\n\n" * 300) == " ".join(["Line one and two."] * 300)[:-1]


def test_a_plain_sentence_does_not_import_the_parser():
    code = (
        "from vocal.text.speakable import *; import sys; speakable('Is `a_b.py` fine?'); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=paths.SCRIPTS_DIR, capture_output=True, text=True)
    assert "vocal.text.spoken" in done.stdout
    assert "markdown_it" not in done.stdout
