"""How long the hunks of real commits take to hear, beside reading both of their sides in full."""

import random
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from vocal import progress
from vocal.errors import VocalError
from vocal.providers.base import Synthesizer
from vocal.text import diffs, patches
from vocal.text.pronunciations import Pronunciations
from vocal_bench.evidence import Evidence
from vocal_bench.review import phonemes

_SYNTHESISED = 40
_MOST_CHARS = 20_000


def _git(repo: Path, *words: str) -> str:
    done = subprocess.run(["git", "-C", str(repo), *words], capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise VocalError(f"git failed in {repo}: {done.stderr.strip()}", "Give --repo a git repository.")
    return done.stdout


def _readings(diff: str) -> Iterator[tuple[bool, dict[str, str]]]:
    """For each hunk, whether it is told in full, and its words each way."""
    files = patches.parse(diff)
    teller = diffs.Teller(files, Pronunciations({}))
    for file in files:
        for hunk in () if diffs.is_named_only(file) else file.hunks:
            told, is_whole = teller.hunk(teller.changes(file, hunk))
            both, changed = (_sides(teller, file, hunk, kept) for kept in (" ", ""))
            yield is_whole, {"told": told, "both_sides": both, "changed_lines": changed}


def _sides(teller: diffs.Teller, file: patches.File, hunk: patches.Hunk, kept: str) -> str:
    sides = ([line for line in hunk.lines if line.sign in kept + sign] for sign in "-+")
    return ". ".join(teller.reading(file, side) for side in sides)[:_MOST_CHARS]


def run(evidence: Evidence, voice: Synthesizer, repo: Path, last: str, commits: int, seed: int) -> None:
    """Synthesising every side would take hours, so a sample gives the voice's seconds for each phoneme."""
    names = _git(repo, "rev-list", "--no-merges", f"--max-count={commits}", "--end-of-options", last).split()
    hunks = []
    with progress.task("Telling commits", len(names)) as update:
        for done, name in enumerate(names, 1):
            diff = _git(repo, "show", "--format=", "--no-color", "--no-ext-diff", name)
            hunks += [(f"{name[:7]}-{at}", *found) for at, found in enumerate(_readings(diff))]
            update(done)
    if not hunks:
        raise VocalError(f"The commits of {repo} change no text.", "Give another --repo.")
    sample = [said["told"] for _, _, said in random.Random(seed).sample(hunks, min(len(hunks), _SYNTHESISED))]
    took_s = sum(chunk.duration_s for told in sample for chunk in voice.stream(told))
    each_s = took_s / sum(len(phonemes(told)) for told in sample)
    for case, is_whole, said in hunks:
        lengths = {f"{way}_s": each_s * len(phonemes(words)) for way, words in said.items()}
        evidence.record("vocal", case, cold=False, part="hunk", is_whole=is_whole, **lengths)
    rows = []
    for title, where in (
        ("all", {}),
        ("told in full", {"is_whole": True}),
        ("summed up", {"is_whole": False}),
    ):
        if cases := evidence.rows("vocal", cold=False, part="hunk", **where):
            told, both, changed = (
                statistics.median(case[f"{way}_s"] for case in cases)
                for way in ("told", "both_sides", "changed_lines")
            )
            times = {"told (s)": told, "both sides (s)": both, "changed lines alone (s)": changed}
            rows.append({"hunks": title, "count": len(cases), **times, "told / both sides": told / both})
    evidence.table(f"The median hunk of {len(names)} commits", rows)
