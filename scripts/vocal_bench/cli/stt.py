"""Measure recognition on a corpus: word error rate, latency and real-time factor."""

import argparse
from functools import partial

from vocal.cli.ranges import whole_number
from vocal_bench.cli import comparison
from vocal_bench.evidence import Evidence


def add_arguments(parser: argparse.ArgumentParser) -> None:
    comparison.add_arguments(parser, "a corpus's manifest, or its folder", "model=small")
    parser.add_argument("--provider", help="local, elevenlabs or openai (default: the saved one)")
    parser.add_argument("--model", help="that provider's model")
    parser.add_argument(
        "--concurrency", type=whole_number(1, 64), default=1, metavar="N", help="requests at once (1)"
    )


def measure(args: argparse.Namespace, evidence: Evidence) -> None:
    from vocal_bench import candidates, corpus, stt
    from vocal_bench.trials import Plan

    flags = comparison.flags(args, "provider", "model")
    chosen = candidates.resolve(flags, args.against, partial(candidates.for_engine, "stt"))
    stt.run(evidence, corpus.load(args.corpus), chosen, Plan(args.repetitions, args.concurrency))
