"""The manual against the code."""

import re
import shlex

import pytest

from vocal import paths
from vocal.cli import runner
from vocal.cli.main import COMMANDS
from vocal.settings.model import FIELDS
from vocal.text.speakable import speakable
from vocal.turn import consent, controls
from vocal.turn.pace import PACES, SHORT_PACES, SURE_AFTER_S

ROOT = paths.SKILL_DIR
PAGES = [ROOT / "README.md", ROOT / "SKILL.md", *sorted(ROOT.glob("references/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text_of(name):
    return (ROOT / "references" / name).read_text()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", page.read_text())
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{name}#{anchor}"


def test_every_example_command_parses():
    examples = [
        example
        for page in PAGES
        for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
        for example in re.findall(r"^\s*(?:\w+=\S+ |bin/)?vocal ([^\n|<>\[]*)$", block, re.MULTILINE)
    ]
    assert len(examples) > 40
    for example in examples:
        command, *arguments = shlex.split(example, comments=True)
        runner.parser_for(COMMANDS[command][0], command=command).parse_args(arguments)


def test_every_page_command_setting_and_turn_flag_is_listed():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[2:] if f"references/{page.name}" not in readme] == []
    assert [name for name in COMMANDS if f"`vocal {name}`" not in text_of("commands.md")] == []
    settings = text_of("settings.md")
    assert [one.key for one in FIELDS.values() if f"| `{one.key}` | `{one.variable}` |" not in settings] == []
    flags = set(re.findall(r"--[a-z-]+", runner.parser_for("vocal.cli.talk.converse").format_usage()))
    assert flags <= set(re.findall(r"--[a-z-]+", text_of("commands.md")))


def test_the_tables_of_waits_are_the_codes():
    page = text_of("session.md")
    rows = re.findall(r"\| ([\d.]+), ([\d.]+) " * 3, page)
    columns = [tuple(map(float, column)) for column in zip(*rows, strict=True)]
    waits = [tuple(vars(paces[name]).values()) for name in PACES for paces in (SHORT_PACES, PACES)]
    assert columns == waits
    assert all(f"{wait_s} s for `{name}`" in " ".join(page.split()) for name, wait_s in SURE_AFTER_S.items())


def test_the_examples_of_spoken_code_are_what_is_said():
    examples = re.findall(r"^\| ([`$][^|]+) \| (.*) \|$", text_of("code-speech.md"), re.MULTILINE)
    assert examples
    assert [(written, speakable(written)) for written, _ in examples] == examples


def test_every_spoken_control_and_the_confirming_phrase_are_shown():
    quoted = [said for page in PAGES for said in re.findall(r'"([^"]+)"', " ".join(page.read_text().split()))]
    assert set(controls.Control) <= {controls.find(said, "Claude") for said in quoted}
    assert consent.of("Yes, I confirm, please go ahead", "Claude") is consent.Consent.CONFIRMED
    assert "Yes, I confirm, please go ahead" in quoted
