"""Check the configured language model: authentication, streaming, its first token and structured output."""

import argparse
import json
import time

from vocal import settings as all_settings
from vocal.cli.llm import model_flags
from vocal.errors import RemoteError, VocalError

_QUESTION = "Count from one to ten in words."
_ENOUGH_PIECES = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    model_flags.add(parser)
    parser.add_argument("--json", action="store_true", help="print the result as a line of JSON")
    parser.add_argument(
        "--structured", action="store_true", help="fail if no level of structured output works"
    )


def run(args: argparse.Namespace) -> None:
    from itertools import islice

    from vocal.providers.llm import Message, Model, levels, structured

    settings = all_settings.load(args.profile)
    model = Model(settings, args.provider_timeout_ms / 1000)
    model.load()
    asked_at = time.monotonic()
    reply = model.reply("", [Message("user", _QUESTION)])
    pieces = len(list(islice(reply, _ENOUGH_PIECES)))
    reply.cancel()
    if reply.first_text_at is None:
        raise RemoteError(f"{model.host} answered with no text.", "Check VOCAL_LLM_MODEL.")
    faults = structured.survey(model)
    best = next((level for level, fault in faults.items() if fault is None), None)
    levels.remember(settings, best)
    result = {
        "protocol": settings.llm_protocol,
        "host": model.host,
        "model": model.endpoint.model,
        "authentication": "key accepted" if model.endpoint.key else "no key needed",
        "streaming": pieces > 1,
        "first_token_ms": round(1000 * (reply.first_text_at - asked_at)),
        "structured_level": best,
        "structured_levels": {str(level.value): fault or "works" for level, fault in faults.items()},
        "forced_level": settings.llm_force_level,
    }
    if args.json:
        print(json.dumps(result))
    else:
        print(f"OK: {result['model']} at {model.host} ({settings.llm_protocol})")
        print(f"authentication: {result['authentication']}")
        print(f"streaming: {'yes' if pieces > 1 else 'no, the reply came in one piece'}")
        print(f"first token: {result['first_token_ms']} ms")
        print(f"structured output: {f'level {best.value}, {best.label}' if best else 'no level works'}")
        for level, fault in faults.items():
            print(f"  {level.value} {level.label}: {fault or 'works'}")
        if settings.llm_force_level:
            print(f"  VOCAL_LLM_FORCE_LEVEL makes every call use level {settings.llm_force_level}.")
    if args.structured and not best:
        raise VocalError(
            f"{model.endpoint.model} gave no structured output at any level.",
            "Choose a stronger model for scoring, practice and --analysis. Plain chat works.",
        )
