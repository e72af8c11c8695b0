"""What a reply's code, results, tables and marks say, where naming them would not be enough."""

import pytest

from vocal.text.speakable import speakable
from vocal.text.streamed import spoken_clauses


def fenced(code, language=""):
    return f"```{language}\n{code}\n```"


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("I'll run rm -rf ~/ now.", "I'll run R M, dash R F, space, tilde slash, now."),
        ("`HEAD~3`, or HEAD^", "all caps head tilde 3, or all caps head caret"),
        ("Use `-D`, not -d.", "Use dash capital D, not dash d."),
        ("`rm x*1` (`git status`)", "R M, space, X star 1, (git status)"),
        ("`git add` `git push`", "git add, git push"),
        ("`frob --all ~/x`", "frob, dash dash all, space, tilde slash X"),
        (fenced("cd ..\nrm *", "bash"), "C D, space, dot dot, new line, R M, space, star."),
        (fenced("$ git status\nclean"), "git status, which prints clean."),
        (fenced("cd a\nrm b\nls", "sh"), "Three lines of shell, on screen."),
        (f"`echo {'so ' * 200}`", "a long command, on screen"),
        (
            "`import os`, `a - b`, `cat = 1` and `./run.sh`",
            "import os, A minus b, cat equals 1 and run dot S H",
        ),
    ],
)
def test_commands_are_exact_and_other_code_is_easy(written, said):
    assert speakable(written) == said


@pytest.mark.parametrize(
    ("output", "said"),
    [
        ("..F\n1 failed, 41 passed", "1 failed, 41 passed"),
        ("\x1b[31m=== 1 failed, 41 passed in 2s ===\x1b[0m", "1 failed, 41 passed in 2 seconds"),
        ('  File "a.py", line 3\n' + "E\n" * 300 + "1 failed", "1 failed"),
        ("Tests:  1 failed, 4 passed, 5 total", "Tests: 1 failed, 4 passed, 5 total"),
        ("test result: ok. 4 passed; 0 failed", "test result: ok. 4 passed; 0 failed"),
        ("Ran 4 tests in 2s\n\nOK", "Ran 4 tests in 2 seconds. OK"),
        (
            "1 failed\n2 passed\n3 passed\n4 passed",
            "1 failed. 3 passed. 4 passed. And one more result, on screen",
        ),
    ],
)
def test_the_result_of_a_test_run_is_read(output, said):
    assert speakable(fenced(output)) == f"Test output: {said}."


@pytest.mark.parametrize(
    ("written", "said"),
    [
        (fenced("def twice(n):\n    return n * 2", "py"), "def twice of n, return n times 2."),
        (fenced("if (!ready) {\n  stop();\n}", "js"), "if not ready, stop."),
        (fenced('password = "hunter2"', "py"), "password equals redacted."),
        (fenced("SMTP=swordfish", "env"), "One line of configuration, on screen."),
        (
            fenced("--- a/src/app.py\n+++ b/src/app.py\n-wait = 5\n+wait = 30", "diff"),
            "A diff of app dot py. For wait, 5 becomes 30.",
        ),
        (fenced("-ok\n+!ok", "diff"), "A diff. Adds not, before ok."),
        (fenced("-a\n" + "+b\n" * 9, "diff"), "A diff that removes one line and adds nine lines, on screen."),
        (
            "|Suite|Result|Time|\n|-|-|-|\n|unit|✅|2s|\n|slow|❌||",
            "A table. Suite unit: Result passed, Time 2 seconds. Suite slow: Result failed.",
        ),
        (
            "|Plan|Backups|\n|-|-|\n|Free|❌|\n|Pro|✅|",
            "A table. Plan Free: Backups no. Plan Pro: Backups yes.",
        ),
    ],
)
def test_small_blocks_are_said_by_their_content(written, said):
    assert speakable(written) == said


@pytest.mark.parametrize(
    ("written", "said"),
    [
        (
            "`text/__init__.py` and `audio/__init__.py:3`",
            "init dot py in text and init dot py in audio, line 3",
        ),
        (
            "See old/web/main.go. See new/web/main.go.",
            "See main dot go in old slash web. See main dot go in new slash web.",
        ),
        ("`web/main.go` and `src/web/main.go`", "main dot go and main dot go"),
        ("Tests ✅ Lint ❌", "Tests passed, Lint failed"),
        ("✅ Tests ❌ Lint", "passed: Tests, failed: Lint"),
        ("- Tests: ✔️\n- Lint: ✗", "Tests: passed. Lint: failed."),
        ("Done ✅", "Done"),
        ("❌ The build failed", "The build failed"),
        ("wrap it in a <div>", "wrap it in a div tag"),
        (
            "The <span> element, between <div> and </div>.",
            "The span element, between div tag and closing div tag.",
        ),
        ("A <b>bold</b> move,<br>and a <b>`big`</b> one", "A bold move, and a big one"),
    ],
)
def test_folders_marks_and_tags_are_said_when_they_matter(written, said):
    assert speakable(written) == said


def test_a_streamed_reply_remembers_the_files_that_it_has_named():
    said = list(spoken_clauses("See old/main.go. See new/main.go.", {}))
    assert said == ["See main dot go.", "See main dot go in new."]


@pytest.mark.parametrize(("depth", "marker"), [(10, "- "), (300, "- "), (40, "1. ")])
def test_nothing_in_or_after_a_deep_list_is_dropped(depth, marker):
    items = "".join(f"{' ' * len(marker) * level}{marker}item\n" for level in range(depth))
    said = speakable(f"{items}\n{'> ' * depth}Quoted.\n\nThe end.")
    assert said.count("item") == depth and said.endswith("Quoted. The end.")


def test_a_long_nested_list_is_not_taken_for_code():
    assert speakable("- a\n  - b\n" + "    - item\n" * 450).count("item") == 450


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("- [x] tests\n- [ ] docs", "Done: tests. To do: docs."),
        ("It is ~~safe~~ risky", "It is (struck out: safe) risky"),
        ("⚠️ Hot. ⚠️ Warning: cold", "Warning: Hot. Warning: cold"),
        ("Latency ↓ 5%, build 🔴, press ⌘K", "Latency down 5%, build red, press Command K"),
    ],
)
def test_marks_that_carry_the_meaning_are_said(written, said):
    assert speakable(written) == said
