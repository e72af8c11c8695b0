"""Changes one token in real lines of code, and counts the changes that can't be heard."""

import difflib
import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from vocal import progress
from vocal.errors import VocalError
from vocal.review import whole_diff
from vocal.text.speakable import speakable
from vocal_bench.evidence import Evidence
from vocal_bench.review import sounds

LANGUAGES = {"Python": ".py", "JavaScript": ".js", "shell": ".sh"}
_MISTAKEN_FOR = (
    "= == === != !== += -= :=",
    "< <= > >= << >>",
    "+ - * / // % ** ++ --",
    "&& || & | ?? ^",
    ". ?. ,",
    "! ~ - *",
    "=> ->",
    "$ @ #",
)
"""An operator is replaced by another of its group. One that stands before a name may also be lost."""
_TOKEN = re.compile(r"\w+|[=!]==|[-+=!<>:]=|[-=]>|\?[.?]|([-+*/&|<>])\1|[-+*/%&|^<>=!~.$@]")
_STRING_OR_COMMENT = re.compile(r"""(["'`])(?:\\.|(?!\1).)*\1|(?:^|\s)(?:#|//|/\*|\* ).*""")
_MOST_FILES = 300


class Slip(NamedTuple):
    kind: str
    file: str
    line: str
    changed: str


def _lines(text: str) -> list[str]:
    """Those of code, without docstrings or encoded data, and short enough to be quoted."""
    lines = re.sub(r'(?s)""".*?"""|/\*.*?\*/|[A-Za-z0-9+/=]{60,}', "", text).splitlines()
    return [line for line in lines if 8 <= len(line.strip()) <= 100 and line.isascii() and "`" not in line]


def _slip(file: str, line: str, names: Sequence[str], chance: random.Random) -> Slip | None:
    bare = _STRING_OR_COMMENT.sub(lambda found: " " * len(found[0]), line)
    wants_name = chance.random() < 0.5
    tokens = [token for token in _TOKEN.finditer(bare) if bool(re.match(r"\w", token[0])) == wants_name]
    if not tokens:
        return None
    token = chance.choice(tokens)
    written = token[0]
    if not wants_name:
        kind, others = (
            "operator",
            [one for group in map(str.split, _MISTAKEN_FOR) if written in group for one in group],
        )
        others += [""] * (written in "!-*~$" and not line[token.start() - 1].isalnum())
    elif written.isdigit():
        kind, others = "number", [str(int(written) + 1), f"{written}0"]
    else:
        # The slips that people make: another name of the same file, or a near miss.
        kind, others = "name", [*difflib.get_close_matches(written, names, 4, 0.5), chance.choice(names)]
        others += [
            written[1:] if written[0] == "_" else f"_{written}",
            written.removesuffix("s"),
            f"{written}s",
        ]
    others = [one for one in others if one != written and (one or not wants_name)]
    if not others:
        return None
    return Slip(kind, file, line, line[: token.start()] + chance.choice(others) + line[token.end() :])


def draw(folders: Sequence[Path], suffix: str, count: int, seed: int) -> Iterator[Slip]:
    chance = random.Random(seed)
    paths = sorted(path for folder in folders for path in folder.rglob(f"*{suffix}") if path.is_file())
    chosen = chance.sample(paths, min(len(paths), _MOST_FILES))
    files = [lines for path in chosen if (lines := _lines(path.read_text(errors="replace")[:100_000]))]
    for _ in range(100 * count if files else 0):
        lines = chance.choice(files)
        names = sorted(set(re.findall(r"\b[A-Za-z_]\w*", " ".join(lines[:300])))) or ["x"]
        if slip := _slip(f"example{suffix}", chance.choice(lines), names, chance):
            yield slip
            if not (count := count - 1):
                return
    raise VocalError(f"There is too little code in {suffix} files.", "Give --sources a folder that has some.")


def is_heard_inline(slip: Slip) -> bool:
    was, becomes = (sounds(speakable(f"`{line.strip()}`")) for line in (slip.line, slip.changed))
    return was != becomes


def told(file: str, old: str, new: str) -> str:
    return whole_diff(f"--- a/{file}\n+++ b/{file}\n@@ -1 +1 @@\n-{old}\n+{new}\n", {}) or ""


def is_heard_in_a_diff(slip: Slip) -> bool:
    """The change must sound unlike its own undoing. "Rewrites one line" and "right becomes write" do not."""
    there, back = told(slip.file, slip.line, slip.changed), told(slip.file, slip.changed, slip.line)
    return sounds(there) != sounds(back)


def run(evidence: Evidence, folders: Sequence[Path], count: int, seed: int) -> None:
    rows = []
    for number, (language, suffix) in enumerate(LANGUAGES.items()):
        share = len(range(number, count, len(LANGUAGES)))
        with progress.task(f"Changing {language}", share) as update:
            for done, slip in enumerate(draw(folders, suffix, share, seed), 1):
                measures = {
                    "same_inline": not is_heard_inline(slip),
                    "same_in_diff": not is_heard_in_a_diff(slip),
                }
                shown = {"line": slip.line, "changed": slip.changed} if any(measures.values()) else {}
                evidence.record(
                    "vocal",
                    f"{language}-{done}",
                    cold=False,
                    language=language,
                    kind=slip.kind,
                    **measures,
                    **shown,
                )
                update(done)
        counts = {
            title: sum(evidence.warm("vocal", measure, language=language))
            for title, measure in (("same in a diff", "same_in_diff"), ("same inline", "same_inline"))
        }
        rows.append({"language": language, "changes": share, **counts})
    evidence.table("One-token changes that sound the same", rows)
