"""Texts to synthesise: a line each in a text file, or the `text` of each line of a manifest."""

from dataclasses import dataclass
from pathlib import Path

from vocal import files
from vocal.errors import VocalError
from vocal.text.clauses import has_words
from vocal_bench import corpus

MAX_PROMPT_CHARS = 10_000


@dataclass(frozen=True)
class Prompt:
    id: str
    text: str


@dataclass(frozen=True)
class Prompts:
    name: str
    sha256: str
    items: tuple[Prompt, ...]


def load(path: Path) -> Prompts:
    if path.is_dir():
        path /= corpus.MANIFEST_NAME
    text = files.read_text("-" if str(path) == "-" else path, limit_bytes=corpus.MAX_MANIFEST_BYTES)
    if path.suffix.lower() == ".jsonl":
        lines = [(number, row.get("text")) for number, row in corpus.rows(text, path)]
    else:
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    items = []
    for number, line in lines:
        if not corpus.is_text(line) or not has_words(line):
            raise VocalError(f"Line {number} of {path} has no text to say.", "Give it words, or remove it.")
        if len(line) > MAX_PROMPT_CHARS:
            raise VocalError(
                f"Line {number} of {path} is over the limit of {MAX_PROMPT_CHARS:,} characters.",
                "Split it into several lines.",
            )
        items.append(Prompt(f"line-{number}", " ".join(line.split())))
    if not items:
        raise VocalError(f"{path} has no prompts.", "Put a text to say on each line.")
    name = path.resolve().parent.name if path.name == corpus.MANIFEST_NAME else path.name
    return Prompts(name, corpus.text_hash(text), tuple(items))
