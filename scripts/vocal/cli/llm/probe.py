"""Check the configured language model: authentication, streaming and the time to its first token."""

import argparse
import json
import time

from vocal import settings as all_settings
from vocal.cli.llm import model_flags
from vocal.errors import RemoteError

_QUESTION = "Count from one to ten in words."
_ENOUGH_PIECES = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    model_flags.add(parser)
    parser.add_argument("--json", action="store_true", help="print the result as a line of JSON")


def run(args: argparse.Namespace) -> None:
    from itertools import islice

    from vocal.providers.llm import Message, Model

    settings = all_settings.load(args.profile)
    model = Model(settings, args.provider_timeout_ms / 1000)
    model.load()
    asked_at = time.monotonic()
    reply = model.reply("", [Message("user", _QUESTION)])
    pieces = len(list(islice(reply, _ENOUGH_PIECES)))
    reply.cancel()
    if reply.first_text_at is None:
        raise RemoteError(f"{model.host} answered with no text.", "Check VOCAL_LLM_MODEL.")
    result = {
        "protocol": settings.llm_protocol,
        "host": model.host,
        "model": model.endpoint.model,
        "authentication": "key accepted" if model.endpoint.key else "no key needed",
        "streaming": pieces > 1,
        "first_token_ms": round(1000 * (reply.first_text_at - asked_at)),
    }
    if args.json:
        print(json.dumps(result))
        return
    print(f"OK: {result['model']} at {model.host} ({settings.llm_protocol})")
    print(f"authentication: {result['authentication']}")
    print(f"streaming: {'yes' if pieces > 1 else 'no, the reply came in one piece'}")
    print(f"first token: {result['first_token_ms']} ms")
