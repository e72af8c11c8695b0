import difflib
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vocal.review import whole_diff
from vocal.text import patches


def diff(old, new, name="app.py"):
    lines = difflib.unified_diff(old.splitlines(), new.splitlines(), f"a/{name}", f"b/{name}", lineterm="")
    return "\n".join(lines) + "\n"


def told(old, new, name="app.py"):
    """Without the first sentence, which gives the size."""
    return whole_diff(diff(old, new, name), {}).partition(". ")[2]


CLAMP = "def clamp(x, low):\n    if x < low:\n        return low\n    return x\n"


def test_the_files_and_size_come_first_and_then_only_what_differs():
    both = diff(CLAMP, CLAMP.replace("<", "<="), "src/ranges.py") + diff("wait = 5", "wait = 30", "cli.py")
    assert whole_diff(both, {}) == (
        "A diff of two files, ranges dot py and C L I dot py, that removes two lines and adds two lines. "
        "Ranges dot py. In clamp, less than becomes less than or equal. C L I dot py. For wait, 5 becomes 30."
    )


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("if ready:", "if not ready:", "Adds not, after if."),
        ("if (ready) {", "if (!ready) {", "Adds not, before ready."),
        ("ok = low < x < high", "ok = low < x <= high", "After x, less than becomes less than or equal."),
        ("show(count)", "show(int(count))", "Count becomes int of count."),
        ("go(userId)", "go(user_id)", "User ID in camel case becomes user ID in snake case."),
        ("go(right)", "go(write)", "Right, spelled R I G H T, becomes write, spelled W R I T E."),
        ("go(NO)", "go(NOs)", "NO, spelled N O, becomes NOs, spelled N O S."),
        ("pair = (x)", "pair = (x,)", "Adds comma, after x."),
        ("old(1)\nold(2)", "new(1)\nnew(2)", "Old becomes new, two times."),
        ("f(x,y)", "f(x, y)", "Only whitespace changes."),
        ("f(x, y)", "f(\n    x, y\n)", "Only whitespace changes."),
        ('say("x y")', 'say("x  y")', "The spacing changes inside a string."),
        ("if x:\n    go()\nsave()", "if x:\n    go()\n    save()", "Indents save parens."),
        ("import os", "import os\nimport sys", "Imports sys."),
        ("import os\nfrom x import Path", "import os", "No longer imports Path."),
        ("x = 1", "x = 1\n\n", "Adds one blank line."),
        ("check()\ngo()", "go()", "Removes check parens."),
        ('password = "hunter2"', 'password = "tulip77x"', "A secret value changes."),
    ],
)
def test_a_change_is_told_by_its_difference(old, new, said):
    assert told(old, new) == said


def test_a_long_addition_is_summed_up_by_what_it_defines():
    body = "".join(f"    total = total + step_{at}(value, other)\n" for at in range(12))
    assert told("", f"def add_up(value):\n{body}") == "Adds thirteen lines, defining add up."


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("uv.lock", "x\ny", "z\nw", "U V dot lock, a lock file, changes two lines."),
        (".env", "SMTP=swordfish", "SMTP=marlin", "A secret value changes."),
        (
            "README.md",
            "# Use\nIt is safe, we think.",
            "# Use\nIt is risky, we think.",
            "In Use, safe becomes risky.",
        ),
        (
            "a.js",
            "const go = () => {\n  f(x == y);\n};",
            "const go = () => {\n  f(x === y);\n};",
            "In go, double equals becomes triple equals.",
        ),
        ("a.sql", "-- old\nSELECT 1", "++ new\nSELECT 1", "Minus minus old becomes plus plus new."),
    ],
)
def test_a_file_is_told_by_its_kind(name, old, new, said):
    assert told(old, new, name) == said


def test_what_git_prints_for_renames_modes_binaries_and_odd_names(tmp_path):
    def git(*words):
        identity = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
        return subprocess.run(["git", *identity, *words], cwd=tmp_path, capture_output=True, text=True).stdout

    git("init")
    for name, text in {"old.py": CLAMP, "run.sh": "ls\n", "gone.py": "x = 1\n", "café b.py": "n = 1"}.items():
        (tmp_path / name).write_text(text)
    git("add", ".")
    git("commit", "-m", "First")
    (tmp_path / "old.py").rename(tmp_path / "new.py")
    (tmp_path / "run.sh").chmod(0o755)
    (tmp_path / "gone.py").unlink()
    (tmp_path / "café b.py").write_text("n = 2")
    (tmp_path / "logo.png").write_bytes(b"\0\1")
    git("add", ".")
    git("commit", "-m", "Second\n\n- a point\n+ another")
    for printed in (git("show"), git("format-patch", "-1", "--stdout"), git("show").replace("\n", "\r\n")):
        assert whole_diff(printed, {}) == (
            "A diff of five files that removes two lines and adds one line. "
            "Café b dot py. For n, 1 becomes 2. "
            "Gone dot py, deleted, with its one line. Logo dot png, a new file, binary. "
            "New dot py, renamed from old dot py. Run dot S H, now executable."
        )


@pytest.mark.parametrize(
    "written",
    [
        "--- a/x.py\n+++ b/x.py\n@@ -1,1 +1,1 @@\n keep\n-old\n+new\n+more",
        "--- a/x.py\n+++ b/x.py\n@@ -1,9 +1,9 @@\nkeep\n-old\n+new\n\n+more",
        "--- a/x.py\n+++ b/x.py\n-old\n+new\n+more",
        "@@ ... @@\n-old\n+new\n@@\n+more",
        "keep\n-old\n+new\n+more",
    ],
)
def test_no_line_is_lost_from_a_diff_with_wrong_or_no_headers(written):
    (file,) = patches.parse(written)
    assert [line.text for hunk in file.hunks for line in hunk.lines if line.sign != " "] == [
        "old",
        "new",
        "more",
    ]


def test_other_text_is_not_taken_for_a_diff():
    assert whole_diff("--- Notes\n- one\n+ two", {}) is None
    assert whole_diff(f"See this:\n```diff\n{diff('x', 'y')}```", {}) is None


BITS = [
    "-",
    "+",
    " ",
    "\n",
    "\n-",
    "\n+",
    "@@ -1 +1 @@\n",
    "--- a/x\n",
    "+++ b/x\n",
    "diff --git a/x b/x\n",
    *"x1(){}'\"#:\\é",
]


@settings(max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(BITS), max_size=30).map("".join))
def test_a_broken_diff_never_raises(text):
    said = whole_diff(f"```diff\n{text}\n```", {})
    assert said is None or said.startswith("A diff")
