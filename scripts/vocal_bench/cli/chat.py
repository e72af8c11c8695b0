"""Measure what `vocal chat` adds to a turn, and the realtime endpoint with many clients at once."""

import argparse
from pathlib import Path

from vocal import settings
from vocal.cli.ranges import whole_number
from vocal.errors import UsageError
from vocal_bench.evidence import Evidence


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from vocal.service.realtime import MAX_CONNECTIONS

    add = parser.add_argument
    add("--corpus", type=Path, required=True, help="recordings whose manifest gives `speech_end`")
    add("--turns", type=whole_number(0, 10_000), default=20, metavar="N", help="clips to time (default: 20)")
    add("--clients", type=whole_number(1, MAX_CONNECTIONS), default=8, metavar="N", help="default: 8")


def measure(args: argparse.Namespace, evidence: Evidence) -> None:
    from vocal_bench import chat, corpus

    speech = corpus.load(args.corpus)
    clips = [clip for clip in speech.clips if clip.fields.get("speech_end")]
    if len(clips) < args.clients:
        raise UsageError(
            f"Only {len(clips)} clips have a `speech_end`, and each client needs its own.",
            "Give another corpus, or fewer --clients.",
        )
    evidence.corpus(speech.name, speech.sha256, len(clips[: max(args.turns, args.clients)]))
    chat.run(evidence, settings.load(args.profile), clips, args.turns, args.clients)
