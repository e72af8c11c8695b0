"""Measure audio files by mode, variant and length: first chunk, speed, memory and the quality verdict."""

import argparse
from collections.abc import Callable, Collection
from pathlib import Path

from vocal import settings as all_settings
from vocal.cli.ranges import whole_number
from vocal.errors import UsageError
from vocal.providers import registry
from vocal.studio import orders
from vocal.text.tables import table
from vocal_bench.evidence import Evidence

_LENGTHS = ("short", "medium", "long")
_BATCH = 20


def _some_of(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        chosen = list(dict.fromkeys(word.strip().lower() for word in text.split(",")))
        if not set(chosen) <= set(known):
            raise argparse.ArgumentTypeError(f"give some of {','.join(known)}, not {text}")
        return chosen

    return parse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--provider", choices=registry.PROVIDERS["tts"], help="default: the saved one")
    add("--modes", type=_some_of(orders.MODES), metavar="A,B", help="default: all, and clone given a voice")
    add(
        "--variants",
        type=_some_of(orders.VARIANTS),
        metavar="A,B",
        help="mlx: speed, quality (default: both)",
    )
    add("--lengths", type=_some_of(_LENGTHS), default=_LENGTHS, metavar="A,B", help="short, medium, long")
    add("--warm", type=whole_number(1, 100), default=3, metavar="N", help="takes after the cold one (3)")
    add("--speaker", metavar="NAME", help="for the custom mode")
    add("--voice-brief", metavar="TEXT", help="for the design mode (default: a calm narrator)")
    add("--voice", metavar="NAME", help="for the clone mode: a saved voice")
    add("--reference", type=Path, metavar="FILE", help="for the clone mode: a recording")
    add(
        "--batch",
        type=whole_number(0, _BATCH),
        metavar="N",
        help=f"also time N sentences as a batch and as separate runs (default: {_BATCH} for local, else 0)",
    )


def measure(args: argparse.Namespace, evidence: Evidence) -> None:
    from vocal_bench import generate

    settings = all_settings.load(args.profile, tts_provider=args.provider)
    provider = registry.provider("tts", settings)
    given = {"custom": args.speaker, "design": args.voice_brief, "clone": args.voice or args.reference}
    modes = args.modes or [
        mode for mode in given if given[mode] or (mode in provider.modes and mode != "clone")
    ]
    size = args.batch if args.batch is not None else _BATCH * (settings.speaking_provider == "local")
    for mode in orders.MODES:
        if mode not in modes and (given[mode] or (mode == "custom" and args.batch)):
            raise UsageError(
                f"An option for the {mode} mode was given without it.", f"Add {mode} to --modes."
            )
    options = {
        "custom": {"speaker": args.speaker},
        "design": {"voice_brief": args.voice_brief or table("narration")["brief"]},
        "clone": {"voice": args.voice, "reference": args.reference},
    }
    has_variants = "variant" in provider.options and not settings.mlx_model
    cells = [
        orders.resolve(settings, orders.Choices(mode=mode, variant=variant, **options[mode]))
        for mode in modes
        for variant in args.variants or (orders.VARIANTS if has_variants else [None])
    ]
    generate.run(evidence, cells, args.lengths, args.warm)
    if size:
        generate.compare_batch(evidence, next(cell for cell in cells if cell.style.mode == "custom"), size)
