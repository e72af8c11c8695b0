"""Saved clone voices. Each keeps its own copy of the recording, on this machine."""

import argparse
import json
import logging
from pathlib import Path
from typing import Any

from vocal.cli.studio import listing
from vocal.studio import orders, voices

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(action="list")
    parser.add_argument("--json", action="store_true", help="print JSON")
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    shown = actions.add_parser("list", help="name, length and transcript of each")
    enroll = actions.add_parser("enroll", help="save a voice that you may use")
    enroll.add_argument("name", help="letters, digits, spaces, hyphens and underscores")
    enroll.add_argument("--reference", required=True, type=Path, metavar="FILE", help="5 to 20 s of speech")
    enroll.add_argument("--transcript", metavar="TEXT", help="what is said in it, for a closer clone on mlx")
    delete = actions.add_parser("delete", help="remove a voice and its copy of the recording")
    delete.add_argument("name")
    for action in (shown, enroll, delete):
        action.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print JSON")


def _as_json(voice: voices.SavedVoice) -> dict[str, Any]:
    return {
        "name": voice.name,
        "audioPath": str(voice.recording),
        "durationSeconds": voice.duration_s,
        "transcript": voice.transcript,
    }


def run(args: argparse.Namespace) -> None:
    if args.action == "enroll":
        transcript = orders.instruction(args.transcript, "--transcript")
        voice = voices.enroll(args.name, args.reference.expanduser(), transcript)
        log.info(
            "Saved on this machine. Cloning it with elevenlabs uploads the recording. "
            "It must be a voice that you may use."
        )
        print(json.dumps(_as_json(voice)) if args.json else voice.name)
    elif args.action == "delete":
        voices.delete(args.name)
        log.info("Deleted %s.", args.name)
        if args.json:
            print(json.dumps({"deleted": args.name}))
    elif args.json:
        print(json.dumps([_as_json(voice) for voice in voices.saved()]))
    elif saved := voices.saved():
        listing.show((voice.name, f"{voice.duration_s:.1f} s", voice.transcript or "") for voice in saved)
    else:
        log.info(
            "There are no saved voices. Add one with `vocal voices enroll NAME --reference FILE`. "
            "`vocal speakers` lists the built-in ones."
        )
