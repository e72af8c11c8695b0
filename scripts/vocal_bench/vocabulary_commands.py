"""Spoken commands, in a small project made for them."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from vocal.text.tables import table

HALVES = ("tuning", "held out")


def make_project(root: Path) -> None:
    project = table("vocabulary-commands")["project"]
    for name, text in project["files"].items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    first, *others = project["branches"]
    git = ["git", "-C", str(root), "-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    steps = [["init", "-b", first], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-m", "Start"]]
    for step in [*steps, *(["branch", name] for name in others)]:
        subprocess.run([*git, *step], check=True, capture_output=True)


def sentences(half: str) -> Iterator[tuple[str, str]]:
    """Each command as typed, and a sentence that says it."""
    frames = table("vocabulary-commands")["frames"]
    for number, (typed, said) in enumerate(table("vocabulary-commands")[half]):
        yield typed, frames[number % len(frames)].format(said)


def is_exact(typed: str, text: str) -> bool:
    """Nothing may be added to the command but the rest of its sentence."""
    return bool(re.search(rf"(?<!\S){re.escape(typed)}(?=[.,?!]?$|,? (and|for) )", text))
