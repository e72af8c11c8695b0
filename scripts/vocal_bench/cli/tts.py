"""Measure synthesis of prompts: first audio, real-time factor, quality flags and round-trip errors."""

import argparse
from functools import partial
from pathlib import Path

from vocal_bench.cli import comparison
from vocal_bench.evidence import Evidence


def add_arguments(parser: argparse.ArgumentParser) -> None:
    comparison.add_arguments(parser, "a text file with a prompt on each line, or a manifest", "voice=john")
    parser.add_argument("--provider", help="who speaks (default: the saved one)")
    parser.add_argument("--model", help="that provider's model")
    parser.add_argument("--voice", help="that provider's voice")
    parser.add_argument("--stt", metavar="PROVIDER", help="who reads the clips back (default: the saved one)")
    parser.add_argument("--audio-out", type=Path, metavar="DIR", help="keep the clips in this new folder")


def measure(args: argparse.Namespace, evidence: Evidence) -> None:
    from vocal_bench import candidates, preparation, prompts, tts
    from vocal_bench.trials import Plan

    flags = comparison.flags(args, "provider", "model", "voice")
    chosen = candidates.resolve(flags, args.against, partial(candidates.for_engine, "tts"))
    if args.audio_out:
        preparation.require_new_folder(args.audio_out)
    listener = chosen[0].settings.replace(stt_provider=args.stt)
    tts.run(evidence, prompts.load(args.corpus), chosen, Plan(args.repetitions), listener, args.audio_out)
