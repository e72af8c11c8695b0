"""One turn in this process, with no session. The microphone closes when it ends."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from vocal.audio.samples import Samples
from vocal.audio.speaker import Tape
from vocal.providers import registry
from vocal.providers.base import Synthesizer, Transcriber
from vocal.session import choices, floor
from vocal.session.links.device import DeviceLink
from vocal.session.result import Turn
from vocal.session.speaking import Speech
from vocal.settings import Settings
from vocal.text.clauses import clauses

if TYPE_CHECKING:
    from vocal.session.recognition import Ears
    from vocal.vocabulary import Vocabulary

Keys = Callable[[Callable[[], None]], AbstractContextManager[None]]
"""Calls back, for the length of a block, whenever the user asks to end the turn."""


def ears(
    settings: Settings,
    transcriber: Transcriber,
    vocab: Sequence[str] = (),
    repo: Path | None = None,
    reply: str = "",
) -> "Ears":
    """Starts to gather the names to expect, beside whatever comes next."""
    from vocal.session.recognition import Ears

    def gather() -> "Vocabulary":
        from vocal import vocabulary

        remote = registry.provider("stt", settings).remote
        return vocabulary.gather(settings, extra=vocab, repo=repo, last_reply=reply, remote=remote)

    worker = ThreadPoolExecutor(1, "gather")
    gathering = worker.submit(gather)
    worker.shutdown(wait=False)
    return Ears(transcriber, gathering.result)


def take_turn(
    settings: Settings,
    transcriber: Transcriber,
    synthesizer: Synthesizer | None = None,
    *,
    words: str = "",
    reply: str = "",
    vocab: Sequence[str] = (),
    repo: Path | None = None,
    recording: Samples | None = None,
    tape: Tape | None = None,
    on_listening: Callable[[], None] = lambda: None,
    keys: Keys = lambda end_turn: nullcontext(),
) -> Turn:
    """Say `words`, the spoken form of `reply`, and hear the answer.

    What the first sound does not need is imported and loaded while that sound is being made.
    """
    # Loading an engine in this process holds up the audio callbacks, so it comes before they start.
    screener = transcriber
    if settings.shared_office and registry.provider("stt", settings).remote:
        screener = registry.transcriber(choices.local(settings))
    for engine in (synthesizer, transcriber, screener):
        if engine:
            engine.load()
    with ExitStack() as stack:
        plays, listens = synthesizer is not None and tape is None, recording is None
        if plays or listens:
            stack.enter_context(floor.held(settings.queue_wait_s))
            if reply:
                stack.callback(floor.record_said, words)
        devices = stack.enter_context(DeviceLink(settings.input_device, settings.output_device, tape))
        if plays or (listens and settings.cues and tape is None):
            devices.open_speaker(needed=plays)
        speech = Speech(list(clauses(words)), synthesizer, devices.speaker) if synthesizer else None
        if speech:
            stack.callback(speech.stop)
        if listens:
            devices.open_microphone()
        if speech:
            speech.wait_for_sound()
        from vocal.session.driver import Driver
        from vocal.session.links.file import FileLink, levelled
        from vocal.turn.events import Listening
        from vocal.turn.rules import Rules

        driver = Driver(
            devices if recording is None else FileLink(levelled(recording), devices.speaker),
            Rules.of(settings, billed=registry.provider("stt", settings).remote, screens=True),
            ears(settings, transcriber, vocab, repo, reply),
            screener=screener,
            on_event=lambda event: on_listening() if isinstance(event, Listening) else None,
        )
        with driver, keys(driver.end_turn) if listens else nullcontext():
            turn = driver.turn(speech)
        if not listens:
            devices.let_speaker_finish()
        return turn
