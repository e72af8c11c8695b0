"""List or validate the profiles in profiles.toml. Contacts no server."""

import argparse
import json
import logging
from pathlib import Path
from typing import Any

from vocal import environment
from vocal.errors import VocalError
from vocal.providers import registry, remote
from vocal.service.sidecar import endpoints
from vocal.settings import Settings, preferences, profiles

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("list", "validate"), help="both refuse a profile that has a fault")
    parser.add_argument(
        "--file", type=Path, metavar="FILE", help="in place of the data folder's profiles.toml"
    )
    parser.add_argument("--json", action="store_true", help="print the profiles as one JSON object")


def _describe(name: str, settings: Settings) -> dict[str, Any]:
    """Where a profile sends things. Raises for one that every command would refuse."""
    servers = endpoints(settings)
    try:
        registry.provider("stt", settings)
        registry.provider("tts", settings)
        if None in servers.values():
            raise VocalError("The openai provider has no server.", "Set openaiBaseUrl.")
        for url in filter(None, [*servers.values(), settings.llm_base_url, settings.elevenlabs_base_url]):
            remote.require_private(url, settings.allow_http)
    except VocalError as error:
        raise VocalError(f"In profile {name}: {error.message}", error.fix) from error
    providers = {"stt": settings.stt_provider, "tts": settings.speaking_provider}
    return {"name": name, **providers, "endpoints": servers}


def _line(profile: dict[str, Any]) -> str:
    return "\t".join(
        [
            profile["name"],
            *(f"{kind}={profile['endpoints'].get(kind, profile[kind])}" for kind in ("stt", "tts")),
        ]
    )


def run(args: argparse.Namespace) -> None:
    file = args.file or profiles.path()
    tables = profiles.read(args.file)
    saved, valid, errors = preferences.values(), [], []
    for name in [args.profile] if args.profile else tables:
        try:
            stated = profiles.values(name, args.file) if args.profile else profiles.parse(name, tables[name])
            settings = Settings(**saved | stated)
            valid.append(_describe(name, settings))
        except VocalError as error:
            errors.append(error)
            continue
        variable = settings.openai_key_variable
        if (
            args.action == "validate"
            and variable
            and endpoints(settings)
            and not environment.variable(variable)
        ):
            log.warning("Profile %s takes its key from a variable that is not set here.", name)
    if errors:
        message = " ".join(error.message for error in errors)
        raise VocalError(message, " ".join(dict.fromkeys(error.fix for error in errors)))
    if not valid:
        log.info("There are no profiles. Add a [profiles.NAME] table to %s.", file)
    if args.json:
        print(json.dumps({"file": str(file.absolute()), "profiles": valid}, ensure_ascii=False))
    else:
        for profile in valid:
            print(_line(profile) if args.action == "list" else f"OK: {profile['name']}")
