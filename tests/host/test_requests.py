"""How a tool call is put to the user. No command here is run."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.projects import furnish
from support.tool_calls import calls
from vocal.host import dialogs, edits, tools
from vocal.review import screen

SOURCE = """import os

MAX_RETRIES = 3


def fetch(url):
    reply = get(url, timeout=30)
    if reply.status >= 500:
        raise Unavailable(url, reply.status, reply.headers)
    return reply


def close():
    pool.close()
"""


@pytest.fixture
def project(tmp_path):
    root = tmp_path / "project"
    (root / "src").mkdir(parents=True)
    (root / "src/app.py").write_text(SOURCE)
    (root / "README.md").write_text("# App\n")
    (root / ".env").write_text("")
    (root / "away").symlink_to(tmp_path)
    return root


def ask(project, tool, **given):
    return tools.request(tool, given, str(project), {"app": "application"})


@pytest.mark.parametrize(
    ("tool", "given", "is_plain"),
    [
        ("Read", {"file_path": "/etc/hosts"}, False),
        ("Read", {"file_path": "src/app.py"}, True),
        ("Grep", {"pattern": "delete", "path": "src"}, True),
        ("Grep", {"pattern": "KEY"}, False),
        ("Grep", {"pattern": "KEY", "path": "~"}, False),
        ("Glob", {"pattern": "**/*.py"}, True),
        ("Glob", {"pattern": "/etc/**/*.conf"}, False),
        ("WebFetch", {"url": "https://example.test@other.test/"}, False),
        ("WebFetch", {"url": "https://example.test/docs"}, True),
        ("Write", {"file_path": "src/new.py", "content": "x"}, True),
        ("Write", {"file_path": "src/app.py", "content": SOURCE + "close()\n"}, True),
        ("Write", {"file_path": "src/app.py", "content": "x"}, False),
        ("Write", {"file_path": "away/new.py", "content": "x"}, False),
        ("Edit", {"file_path": "../other.py", "old_string": "a", "new_string": "b"}, False),
        ("Edit", {"file_path": ".Claude/settings.json", "old_string": "a", "new_string": "b"}, False),
        ("Read", {"file_path": ".env"}, False),
        ("mcp__mail__send", {"to": "ada"}, False),
        ("mcp__db__tidy", {}, False),
        ("PowerShell", {"command": "ls"}, False),
        ("Bash", {"command": "ls", "dangerouslyDisableSandbox": True}, False),
    ],
)
def test_other_tools(project, tool, given, is_plain):
    request = ask(project, tool, **given)
    assert bool(request.caution) != is_plain
    assert request.is_edit == (is_plain and tool in ("Write", "Edit"))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("MAX_RETRIES = 3", "MAX_RETRIES = 5", "change max retries from 3 to 5"),
        ("get(url, timeout=30)", "get(url, timeout=60)", "change timeout from 30 to 60"),
        ("pool.close()", "pool.drain()", "change close to drain"),
        ("import os\n", "import os\nimport time\n", "add the line import time"),
        ("def close():\n    pool.close()\n", "", "remove close"),
        ("    return reply\n", "    return reply\n\ndef retry(job):\n    job()\n", "add retry"),
        (
            "        raise Unavailable(url, reply.status, reply.headers)",
            "        log(url)\n        sleep(1)\n        return fetch(url)",
            "replace 1 line of fetch with 3",
        ),
        ('password = "hunter2abc"', 'password = "swordfish9"', "rewrite 1 line"),
    ],
)
def test_an_edit_is_one_short_sentence_that_says_what_changes(project, old, new, words):
    request = ask(project, "Edit", file_path=str(project / "src/app.py"), old_string=old, new_string=new)
    assert request.words.lower() == f"{words}, in {edits.name('app.py')}.".lower()


@given(st.text(), st.text(), st.text())
def test_any_edit_can_be_put(old, new, file):
    assert tools.request("Edit", {"file_path": file, "old_string": old, "new_string": new}, "/none", {}).words


def said(project, command, description=""):
    return dialogs.permission(ask(project, "Bash", command=command, description=description))


def test_a_command_is_its_purpose_and_its_program_with_the_exact_text_on_request(project):
    command = "cd src && uv run pytest -q -k 'clamp or bound' 2>&1 | tail -20"
    question = said(project, command, "Run the range tests")
    assert question.words == f"Run the range tests, with {edits.name('pytest')}. May it?"
    assert question.details == f"```sh\n{command}\n```" and not question.needs_phrase


@pytest.mark.parametrize(
    ("command", "heard"),
    [
        ("pytest && git push --force", "git push, dash dash force"),
        ("for one in *; do git reset --hard; done", "git reset, dash dash hard"),
        ("echo $(git stash drop) | tail", "git stash drop"),
        ("pytest > README.md", "replace a file"),
        ("git commit -m Tidy && git push", "Then git push"),
        ("git commit --amend -m Tidy", "dash dash amend: Tidy"),
        (f"python -c 'import os; {'print(1); ' * 20}'", "on a script"),
        ("python - <<'EOF'\nprint(1)\nEOF", "on a script"),
        ("ls; " * 40 + "wipe", "wipe"),
    ],
)
def test_no_description_hides_what_is_risky(project, command, heard):
    question = said(project, command, "Only list the files, which is quite safe. " * 9)
    assert question.needs_phrase and heard in question.words and len(question.words) < 220


@pytest.mark.parametrize(
    "command",
    [
        "git commit -m \"$(cat <<'EOF'\nClamp the top\n\nIt's (very) wrong.\nEOF\n)\"",
        "git commit -F - <<'EOF'\nClamp the top\n\nMore.\nEOF",
        "git commit -qam 'Clamp the top' -m More",
    ],
)
def test_a_commit_is_its_message(project, command):
    assert said(project, command, "Commit the fix").words == "Commit: Clamp the top. May it?"


def test_a_plan_that_was_not_heard_to_its_end_needs_the_phrase(project):
    plan = "Tidy the parser. " * 100 + "Then force-push to main."
    request = ask(project, "ExitPlanMode", plan=plan)
    assert request.caution and request.details == plan and len(request.words) < 160
    assert ask(project, "ExitPlanMode", plan="Tidy up.\n\n```\ngit push -f\n```").caution
    short = ask(project, "ExitPlanMode", plan="Add a test. Then force-push.")
    assert "force-push" in short.words and not short.caution


def test_the_diff_of_a_long_file_shows_a_change_at_its_end(project):
    lines = [f"line {number}\n" for number in range(1, 9001)]
    (project / "long.txt").write_text("".join(lines))
    given = {"file_path": "long.txt", "content": "".join([*lines[:-1], "the end\n"])}
    details = tools.request("Write", given, str(project), {}).details
    assert details.endswith("@@ -9000 +9000 @@\n-line 9000\n+the end\n```")


@pytest.mark.parametrize(
    ("tool", "key"), [("Write", "content"), ("Bash", "command"), ("ExitPlanMode", "plan")]
)
def test_details_that_are_cut_say_so_first(project, tool, key):
    given = {"file_path": "new.txt", key: "echo one line of a very long text, and of no harm\n" * 2100}
    details = tools.request(tool, given, str(project), {}).details
    _, steps = screen.things(details, {}, is_whole=True)[0].open()
    assert steps[0].speech.startswith("This is too long to read whole.") and len(steps) > 1


def test_the_details_of_an_edit_are_its_diff_and_no_text_ends_the_fence(project):
    request = ask(project, "Edit", file_path="README.md", old_string="# App", new_string="# App\n```sh")
    assert request.details == "````diff\n--- a/README.md\n+++ b/README.md\n@@ -1,0 +2 @@\n+```sh\n````"


def test_every_usual_harmless_call_is_short(tmp_path, home):
    root = furnish(tmp_path, home)
    questions = [dialogs.permission(tools.request(name, given, str(root), {})) for name, given in calls(root)]
    plain = [question.words for question in questions if not question.needs_phrase]
    assert len(plain) == 39 and max(map(len, plain)) <= 100


@given(st.text(), st.text())
def test_any_command_can_be_put(command, description):
    assert tools.request("Bash", {"command": command, "description": description}, "/none", {}).words
