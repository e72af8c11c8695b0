"""Measure how many of a repository's names are written exactly, and what that costs plain speech.

Names are drawn at random from source code, put in model-written sentences, and synthesised in several voices.
Each is transcribed with the feature off, with the repository alone, and after a reply that mentions it among
four other names. Plain sentences and docstrings count the wrong rewrites. --commands does the same with 100
model-written shell commands. --prose needs no sound: it writes out the names in a folder's own sentences as
they would be said, and restores them. A change is right only if it gives the author's spelling, and counts as
rewording if espeak-ng reads it with other sounds.
"""

import argparse
from importlib.util import find_spec
from pathlib import Path

from vocal import settings
from vocal.errors import UsageError
from vocal_bench import VOICES
from vocal_bench.evidence import Evidence

_MAX_SENTENCES = 10_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--repo", type=Path, metavar="DIR", help="source code (default: the installed copy of Rich)")
    add("--sentences", type=int, default=90, metavar="N", help="sentences with a name in them (default: 90)")
    add("--commands", action="store_true", help="measure spoken shell commands in place of names")
    add("--prose", type=Path, nargs="+", metavar="DIR", help="restore these folders' own prose, as text")
    add("--seed", type=int, default=0, help="which names are drawn")
    add(
        "--voices",
        default=",".join(VOICES),
        metavar="A,B",
        help="voices that take turns to speak",
    )
    add("--model", help="the transcriber's model")
    add("--corpus", type=Path, action="append", default=[], help="also recorded speech, with text or terms")


def measure(args: argparse.Namespace, evidence: Evidence) -> None:
    from vocal.providers import registry
    from vocal_bench import corpus, prose, vocabulary

    voices = [voice.strip() for voice in args.voices.split(",") if voice.strip()]
    if not voices or not 0 <= args.sentences <= _MAX_SENTENCES:
        raise UsageError("There is nothing to measure.", "Give a voice, and 0 to 10,000 --sentences.")
    rich = find_spec("rich")
    assert rich and rich.origin
    chosen = registry.with_options("stt", settings.load(args.profile), model=args.model)
    if args.prose:
        prose.run(evidence, chosen, args.prose, args.sentences, args.seed)
        return
    if args.commands:
        vocabulary.run_commands(evidence, chosen, voices, args.sentences)
        return
    corpora = [corpus.load(path) for path in args.corpus]
    repo = args.repo or Path(rich.origin).parent
    vocabulary.run(evidence, chosen, repo, voices, args.sentences, args.seed, corpora)
