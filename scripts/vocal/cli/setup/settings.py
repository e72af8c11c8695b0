"""Show the settings in force, or save preferences: `vocal settings pace=patient localRate=`."""

import argparse
import json
import logging

from vocal import settings as all_settings
from vocal.errors import UsageError
from vocal.providers import choices
from vocal.settings.model import KEYS, as_keys

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "changes", nargs="*", metavar="KEY=VALUE", help="save this; an empty value restores the default"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def _change(word: str) -> tuple[str, object]:
    key, equals, value = word.partition("=")
    if not equals:
        raise UsageError(f"{key} has no value.", "Write KEY=VALUE, or KEY= for the default.")
    try:
        return key, json.loads(value) if value.startswith(("{", "[")) else value
    except ValueError as error:
        raise UsageError(f"The value of {key} is not valid JSON: {error}.", "Check its quotes.") from error


def run(args: argparse.Namespace) -> None:
    changes = dict(map(_change, args.changes))
    if changes:
        for warning in choices.save(changes, args.profile, "the command"):
            log.warning("%s", warning)
    values = as_keys(all_settings.load(args.profile))
    if changes.get("agentName"):
        from vocal.turn import naming

        if clash := naming.warning(values["agentName"]):
            log.warning("%s", clash)
    shown = {key: values[key] for key in changes or values if key in values}
    if args.json:
        return print(json.dumps(shown, ensure_ascii=False))
    for key, value in shown.items():
        print(f"{key + '=' + json.dumps(value, ensure_ascii=False):<44}  # {KEYS[key].meaning}")
    return None
