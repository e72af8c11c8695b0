"""Show, install, repair or remove the models in vocal's cache."""

import argparse
import json
import logging

from vocal import settings as all_settings
from vocal.cli.studio import listing
from vocal.errors import UsageError
from vocal.providers import catalogue, models, recognizers

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = ["list", "status", "install", "repair", "remove"]
    parser.add_argument("action", nargs="?", choices=actions, default="list", help="default: list")
    parser.add_argument(
        "names", nargs="*", metavar="MODEL", help="default: those in use, or for repair, all in the cache"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def _size(size_bytes: int) -> str:
    return f"{size_bytes / 1e9:.1f} GB" if size_bytes >= 1e9 else f"{size_bytes / 1e6:.0f} MB"


def _row(model: catalogue.Model) -> list[str]:
    size = _size(model.size_bytes) if model.state != "not_installed" else ""
    size = size or (f"~{_size(model.download_bytes)}" if model.download_bytes else "")
    missing = f"missing or changed: {', '.join(model.missing_files)}" if model.missing_files else ""
    notes = "; ".join(filter(None, [model.about, "in use" if model.in_use else "", model.progress, missing]))
    return [model.name, model.state.replace("_", " "), size, notes]


def run(args: argparse.Namespace) -> None:
    settings = all_settings.load(args.profile)
    names = list(dict.fromkeys(catalogue.find(name) for name in args.names))
    if args.action == "remove" and not names:
        raise UsageError("No model was named.", "Give the ones to remove, from `vocal models list`.")
    if args.action == "repair":
        if not (names := names or catalogue.cached(settings)):
            log.info("There is no model in the cache.")
    elif args.action != "list":
        wanted = recognizers.eventual(settings) if args.action == "install" else settings
        if not (names := names or catalogue.needed(wanted)):
            log.info("These settings need no model from the cache.")
    for name in names:
        if args.action == "install":
            catalogue.install(name)
        elif args.action == "repair":
            catalogue.repair(name)
        elif args.action == "remove":
            freed = catalogue.remove(name)
            log.info(f"Removed %s, {_size(freed)}." if freed else "%s was not installed.", name)
    is_everything = args.action == "list" and not names
    shown = (
        catalogue.listed(settings) if is_everything else [catalogue.status(name, settings) for name in names]
    )
    if args.json:
        print(json.dumps([model.as_json() for model in shown]))
    else:
        listing.show(map(_row, shown))
        if args.action in ("list", "remove") and (outlook := recognizers.outlook(settings)):
            log.info("%s", outlook)
    if any(model.state == "damaged" for model in shown):
        log.warning("%s to fetch what is damaged again.", models.REPAIR)
