import pytest

from vocal.host import tools
from vocal.review import screen
from vocal.text import exact

DIFF = """```diff
--- a/src/ranges.py
+++ b/src/ranges.py
@@ -10,3 +10,3 @@ def clamp(x, low):
     x = int(x)
-    if x < low:
+    if x <= low:
@@ -40,1 +40,2 @@ def widen(x):
     x += 1
+    check(x)
--- a/uv.lock
+++ b/uv.lock
@@ -1 +1 @@
-version = 1
+version = 2
```"""


def opened(text, **options):
    return screen.things(text, {}, **options)[-1].open()


def speech(text, **options):
    first, steps = opened(text, **options)
    return [first, *(step.speech for step in steps)]


def test_a_diff_goes_by_hunk_and_each_knows_its_place():
    _, steps = opened(f"Done.\n\n{DIFF}")
    assert [(step.speech, step.file, step.lines) for step in steps] == [
        ("Ranges dot py. In clamp, less than becomes less than or equal.", "src/ranges.py", (11, 11)),
        ("In widen, adds check of x.", "src/ranges.py", (41, 41)),
        ("U V dot lock, a lock file, changes one line.", "uv.lock", None),
    ]
    assert steps[0].written == "-    if x < low:\n+    if x <= low:"
    assert [step.speech for step in steps[0].parts()] == [
        "Removed: if x less than low.",
        "Added: if x less than or equal low.",
    ]
    assert [step.speech for step in steps[2].parts()] == ["For version, 1 becomes 2."]


def test_code_goes_by_statement_and_says_where_a_block_ends():
    code = "def total(rows):\n    n = 0\n    for row in rows:\n"
    code += "        n += size(\n            row\n        )\n    return n"
    assert speech(f"```python\n{code}\n```") == [
        "Seven lines of Python.",
        "Def total of rows, n equals 0.",
        "For row in rows, n plus equals size of, row.",
        "After the for, return n.",
    ]
    assert [step.lines for step in opened(f"```python\n{code}\n```")[1]] == [(1, 2), (3, 6), (7, 7)]


def test_a_table_goes_by_row_and_keeps_its_secrets():
    table = "|User|Password|\n|-|-|\n" + "|`app_one`|plumtree|\n" * 6
    first, steps = opened(table)
    assert (first, steps[5].speech) == ("A table of six rows.", "User app one: Password redacted.")
    assert "plumtree" not in repr(steps)


def test_a_list_and_a_plan_go_by_item():
    assert speech("Steps:\n\n1. Build it\n2. Ship it") == [
        "A list of two items.",
        "One, Build it.",
        "Two, Ship it.",
    ]
    plan = "# Plan\n\nFix the **bound**.\n\n## Risks\n\n- None\n\n```sh\nmake test\n```"
    assert speech(plan, is_whole=True) == [
        "It has three parts.",
        "Plan. Fix the bound.",
        "Risks. None.",
        "make test.",
    ]


@pytest.mark.parametrize("shape", ["```sh\n{}\n```", "Run `{}` now."])
def test_a_long_command_is_read_exactly_in_parts(shape):
    command = " && ".join(f'git commit -m "step {at} && more"' for at in range(16))
    _, steps = opened(shape.format(command))
    assert len(steps) > 2 and "".join(step.written for step in steps) == command
    assert all(step.speech == f"{exact.command(step.written)}." for step in steps)
    assert all(step.speech.startswith("double ampersand") for step in steps[1:])


@pytest.mark.parametrize(
    "block",
    [
        "```env\nSMTP=plumtree\n```",
        "```yaml\npassword:\n  plumtree77\n```",
        "```sh\nredis-cli -a plumtree ping\n```",
        "```diff\n+password:\n+  plumtree77\n```",
    ],
)
def test_no_step_holds_a_secret(block):
    _, steps = opened(block)
    steps += [part for step in steps if step.parts for part in step.parts()]
    assert not any("plumtree" in step.speech + step.written for step in steps)


def test_it_knows_what_the_voice_only_named():
    found = screen.things(f"```py\nx = 1\n```\n\n{DIFF}\n\n- one", {})
    assert [(one.kind, one.is_summed_up) for one in found] == [
        ("code", False),
        ("diff", True),
        ("list", False),
    ]


@pytest.mark.parametrize(
    ("old", "place"),
    [
        ("x < low", ("In clamp, less than becomes less than or equal.", "src/ranges.py", (4, 4))),
        ("y < low", ("Less than becomes less than or equal.", "src/ranges.py", None)),
    ],
)
def test_an_edit_that_awaits_permission_has_its_true_place_or_none(tmp_path, old, place):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/ranges.py").write_text(
        "class Range:\n  def clamp(x):\n    x = int(x)\n    return x < low\n"
    )
    given = {"file_path": "src/ranges.py", "old_string": old, "new_string": old.replace("<", "<=")}
    details = tools._file_request("Edit", given, tmp_path, tmp_path).details
    (step,) = opened(details, is_whole=True)[1]
    assert (step.speech, step.file, step.lines) == place
