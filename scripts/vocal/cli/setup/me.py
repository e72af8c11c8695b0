"""Show, teach or erase what vocal knows of your voice. It keeps numbers, and never sound."""

import argparse
import json
import logging
from typing import Any

from vocal import progress
from vocal import settings as all_settings
from vocal.audio.microphone import Microphone, muted
from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, join, peak
from vocal.errors import VocalError
from vocal.hearing.voice import encoder, matching, store
from vocal.hearing.voice.profile import Profile
from vocal.providers import models, voice_encoder
from vocal.session import room_lock
from vocal.settings import Settings

log = logging.getLogger(__name__)
_LEARN_S, _PIECE_S, _LEAST_SPEECH_S = 30, 5, 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        choices=("status", "learn", "forget"),
        default="status",
        help="learn listens for half a minute (default: status)",
    )
    parser.add_argument("--json", action="store_true", help="print the status as one JSON object")


def _record(settings: Settings) -> Samples:
    blocks, heard = [], 0
    with room_lock.held(settings.queue_wait_s), Microphone(settings.input_device) as microphone:
        log.info("Talk about anything for %d seconds, alone and in your usual voice.", _LEARN_S)
        with progress.task("Listening", _LEARN_S, "seconds") as update:
            while heard < count(_LEARN_S):
                blocks.append(microphone.read().samples)
                heard += len(blocks[-1])
                update(min(heard / SPEECH_RATE_HZ, _LEARN_S))
    return join(blocks)


def profile_from(samples: Samples) -> Profile:
    if not peak(samples):
        raise muted()
    profile = Profile()
    for start in range(0, len(samples), count(_PIECE_S)):
        if heard := encoder.voiceprint(samples[start : start + count(_PIECE_S)]):
            profile = profile.learnt(heard)
    if profile.speech_s < _LEAST_SPEECH_S:
        raise VocalError(
            f"There were only {profile.speech_s:.0f} seconds of speech, so nothing was changed.",
            "Run it again, and keep talking: reading a page aloud will do.",
        )
    return profile


def _status(settings: Settings) -> dict[str, Any]:
    return {
        "voiceMatch": settings.voice_match,
        "encoderInstalled": models.is_installed(voice_encoder.NAME),
        "file": str(store.path()),
        "microphones": [
            {
                "name": name,
                "known": one.is_known,
                "speechSeconds": round(one.speech_s, 1),
                "voices": len(one.voices),
            }
            for name, one in store.read().items()
        ],
    }


def run(args: argparse.Namespace) -> None:
    if args.action == "forget":  # Before the settings, since a fault in those must not stand in its way.
        log.info("Your voice is forgotten." if store.forget() else "No voice was stored.")
        if not args.json:
            return
    settings = all_settings.load(args.profile)
    if args.action == "learn":
        store.read()  # What would fail does so before the talking.
        microphone = matching.microphone(settings.input_device)
        encoder.load()
        store.save(microphone, profile_from(_record(settings)))
    status = _status(settings)
    if args.json:
        print(json.dumps(status, ensure_ascii=False))
        return
    for one in status["microphones"]:
        print(one["name"], "known" if one["known"] else "learning", f"{one['speechSeconds']:.0f} s", sep="\t")
    if not status["microphones"]:
        print("No voice is stored. A session learns it from your first turns.")
    if not settings.voice_match:
        log.info("voiceMatch is off, so any voice is taken for yours.")
