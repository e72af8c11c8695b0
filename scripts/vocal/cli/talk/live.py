"""One turn at this machine's speaker and microphone, for the commands that hold one."""

import functools
import logging
import re
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from vocal.errors import VocalError
from vocal.providers import registry
from vocal.providers.base import Synthesizer, Transcriber
from vocal.settings import Settings

if TYPE_CHECKING:
    from vocal.audio.microphone import Source
    from vocal.audio.speaker import Speaker
    from vocal.session.conversation import Turn
    from vocal.vocabulary import Vocabulary

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Result:
    turn: "Turn"
    text: str
    """The transcript with its names restored."""
    sounded_at: float | None
    half_duplex: bool


def announce(state: str) -> None:
    """Programs wait for this line, so it is printed even with --quiet."""
    if state == "listening":
        hint = " (Enter ends the turn)" if sys.stdin and sys.stdin.isatty() else ""
        print(f"listening{hint}", file=sys.stderr, flush=True)


def _on_enter(pressed: threading.Event, done: threading.Event) -> None:
    import os
    import select
    import termios

    # A background job that touched the terminal would be stopped.
    try:
        if os.tcgetpgrp(0) != os.getpgrp():
            return
        termios.tcflush(0, termios.TCIFLUSH)
    except (OSError, termios.error):
        return
    while not done.is_set():
        if select.select([0], [], [], 0.1)[0]:
            if not os.read(0, 4096):
                return
            pressed.set()


def _open_speaker(stack: ExitStack, settings: Settings, *, needed: bool) -> "Speaker":
    from vocal.audio.speaker import DeviceSpeaker, Tape

    try:
        if needed or settings.cues:
            return stack.enter_context(DeviceSpeaker(settings.output_device))
    except VocalError as error:
        if needed:
            raise
        log.debug("No cues: %s", error)
    return Tape()


def take_turn(
    settings: Settings,
    transcriber: Transcriber,
    synthesizer: Synthesizer | None = None,
    *,
    words: str = "",
    reply: str = "",
    vocab: Sequence[str] = (),
    repo: Path | None = None,
    source: "Source | None" = None,
    speaker: "Speaker | None" = None,
) -> Result:
    """Say `words`, the spoken form of `reply`, and hear the answer.

    What the first sound does not need is imported and loaded while that sound is being made.
    """
    from vocal.session import floor
    from vocal.session.speaking import Speech
    from vocal.text.clauses import clauses

    def gather() -> "Vocabulary":
        from vocal import vocabulary

        remote = registry.provider("stt", settings).remote
        return vocabulary.gather(settings, extra=vocab, repo=repo, last_reply=reply, remote=remote)

    # Loading an engine in this process holds up the audio callbacks, so it comes before they start.
    for engine in (synthesizer, transcriber):
        if engine:
            engine.load()
    with ExitStack() as stack:
        if source is None or (speaker is None and synthesizer):
            stack.enter_context(floor.held(settings.queue_wait_s))
            if reply:
                stack.callback(floor.record_said, words)
        if speaker is None:
            from vocal.audio.speaker import Tape

            speaker = (
                Tape()
                if source and not synthesizer
                else _open_speaker(stack, settings, needed=bool(synthesizer))
            )
        speech = Speech(list(clauses(words)), synthesizer, speaker) if synthesizer else None
        if speech:
            stack.callback(speech.stop)
        from vocal.audio.microphone import Microphone
        from vocal.audio.speaker import DeviceSpeaker

        room_speaker = speaker if isinstance(speaker, DeviceSpeaker) else None
        source = source or stack.enter_context(Microphone(settings.input_device, room_speaker))
        if speech:
            speech.wait_for_sound()
        from vocal.session.conversation import Conversation

        worker = ThreadPoolExecutor(1)
        known = worker.submit(gather)
        restore = functools.cache(lambda sentence: known.result().restore(sentence))

        def restored(text: str) -> Future[str]:
            """Asked for at each pause, so that however long the turn, its end finds the work done."""
            return worker.submit(" ".join, map(restore, re.split(r"(?<=[.!?]) ", text)))

        conversation = Conversation(
            source,
            speaker,
            transcriber,
            settings,
            terms=lambda: known.result().terms,
            on_state=announce,
            on_words=restored,
        )
        if source.live and sys.stdin and sys.stdin.isatty():
            done = threading.Event()
            stack.callback(done.set)
            threading.Thread(target=_on_enter, args=(conversation.end_turn, done), daemon=True).start()
        turn = stack.enter_context(conversation).turn(speech)
        if room_speaker and not source.live:
            time.sleep(speaker.latency_s + 0.05)
    half_duplex = conversation.echo.half_duplex and settings.barge_in
    return Result(turn, restored(turn.text).result(), speaker.sounded_at, half_duplex)
