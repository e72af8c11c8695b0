"""`converse --demo`: a question, the answer said back, and the timings."""

import argparse
import json
import logging
import time
from pathlib import Path

from vocal import paths
from vocal.audio import devices, files
from vocal.audio.samples import SPEECH_RATE_HZ, Audio, count, join, resampled, silence
from vocal.audio.speaker import RATE_HZ, Tape
from vocal.cli.talk import report, terminal
from vocal.service import client
from vocal.session import alone, speaking
from vocal.settings import Settings

log = logging.getLogger(__name__)
QUESTION = "What should we work on next?"
ANSWER = "Please fix the failing test and then update the documentation."


def _has_devices(settings: Settings) -> bool:
    try:
        devices.find("input", settings.input_device)
        devices.find("output", settings.output_device)
    except devices.NoDeviceError as error:
        log.warning("%s %s\nThe demo goes on with a synthesised answer.", error.message, error.fix)
        return False
    return True


def run(args: argparse.Namespace, settings: Settings, reply: str) -> int:
    synthesizer, transcriber = client.synthesizer(settings), client.transcriber(settings)
    question = speaking.spoken_form(reply, settings) or QUESTION
    in_a_room = not (args.input or args.output) and _has_devices(settings)
    output: Path = args.output or paths.data_dir() / "outputs/demo.wav"
    files.format_of(output)
    log.info("Getting the engines ready. The first run downloads their models.")
    synthesizer.load()
    transcriber.load()
    # One throwaway turn's worth of work, so that the timings are those of warm engines.
    answer = join(resampled(synthesizer.stream(ANSWER if not in_a_room else "Ready."), SPEECH_RATE_HZ))
    transcriber.transcribe(answer)
    answer = files.read(args.input) if args.input else answer

    tape = None if in_a_room else Tape()
    recording = None if in_a_room else join([answer, silence(count(3))])
    log.info("Asking: %s", question)
    began = time.monotonic()
    result = alone.take_turn(
        settings,
        transcriber,
        synthesizer,
        words=question,
        recording=recording,
        tape=tape,
        on_listening=terminal.announce_listening,
        keys=terminal.on_enter,
    )
    reply = f"You said: {result.text}" if result.text else "I didn't hear anything."
    summary = report.as_json(result, began)
    if not args.json:
        print(reply)
        for part, label in (
            ("first_audio", "First sound"),
            ("endpointing", "Pause waited out"),
            ("stt", "Then the transcript"),
        ):
            print(f"{label + ':':<21}{summary['latency_ms'][part]:>5} ms", flush=True)
    said_back = synthesizer.stream(speaking.spoken_form(reply, settings))
    if tape:
        gap = silence(count(0.5, RATE_HZ))
        heard = Audio(answer, SPEECH_RATE_HZ).at(RATE_HZ).samples
        parts = [*(chunk.samples for chunk in tape.chunks), gap, heard, gap, *resampled(said_back, RATE_HZ)]
        files.write(output, [Audio(join(parts), RATE_HZ)])
        summary["file"] = str(output.absolute())
    else:
        speaking.play(said_back, settings)
    if args.json:
        print(json.dumps(summary))
    elif tape:
        print(f"The exchange is saved as {summary['file']}")
    return 0
