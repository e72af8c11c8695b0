"""Measure each recording of a corpus through recognition, the language model and synthesis."""

import argparse

from vocal_bench.cli import comparison
from vocal_bench.evidence import Evidence


def add_arguments(parser: argparse.ArgumentParser) -> None:
    comparison.add_arguments(parser, "a corpus's manifest, or its folder", "tts=elevenlabs")
    parser.add_argument("--stt", metavar="PROVIDER", help="who transcribes (default: the saved one)")
    parser.add_argument("--tts", metavar="PROVIDER", help="who speaks (default: the saved one)")
    parser.add_argument("--model", help="the language model (default: VOCAL_LLM_MODEL)")


def measure(args: argparse.Namespace, evidence: Evidence) -> None:
    from vocal_bench import candidates, corpus, end_to_end
    from vocal_bench.trials import Plan

    flags = comparison.flags(args, "stt", "tts", "model")
    chosen = candidates.resolve(flags, args.against, end_to_end.candidate)
    end_to_end.run(evidence, corpus.load(args.corpus), chosen, Plan(args.repetitions))
