"""One turn with no session. The microphone closes when it ends."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from vocal.audio.samples import Samples
from vocal.audio.speaker import DeviceSpeaker, Speaker, Tape
from vocal.providers import recognizers, registry
from vocal.providers.base import Synthesizer, Transcriber
from vocal.session import choices, room_lock
from vocal.session.sound_child import Child, Devices, FarSpeaker
from vocal.session.speaking import Speech, let_finish
from vocal.settings import Settings
from vocal.text.clauses import clauses
from vocal.turn.result import Turn, TurnError
from vocal.turn.rules import Rules

if TYPE_CHECKING:
    from vocal.hearing.utterance import Names

Keys = Callable[[Callable[[], None]], AbstractContextManager[None]]
"""Calls back, for the length of a block, whenever the user asks to end the turn."""


def names(
    settings: Settings, vocab: Sequence[str] = (), repo: Path | None = None, reply: str = ""
) -> Callable[[], "Names"]:
    """Starts to gather the names to expect, beside whatever comes next."""
    from vocal import vocabulary

    remote = registry.provider("stt", settings).remote
    worker = ThreadPoolExecutor(1, "gather")
    gathering = worker.submit(
        vocabulary.gather,
        settings,
        extra=vocab,
        repo=repo,
        last_reply=reply,
        remote=remote,
        takes_many=recognizers.takes_many_terms(settings),
    )
    worker.shutdown(wait=False)
    return gathering.result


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
    """Say `words`, the spoken form of `reply`, and hear the answer."""
    is_remote = registry.provider("stt", settings).remote
    is_matched = settings.voice_match and recording is None
    screens = is_remote and (settings.shared_office or is_matched)
    screener = registry.transcriber(choices.local(settings)) if screens else None
    # Outside a shared office it is needed only once someone else speaks, and loads then.
    for engine in (synthesizer, transcriber, screener if settings.shared_office else None):
        if engine:
            engine.load()
    recognizers.fetch(settings)
    with ExitStack() as stack:
        plays, listens = synthesizer is not None and tape is None, recording is None
        if plays or listens:
            stack.enter_context(room_lock.held(settings.queue_wait_s))
            if reply:
                stack.callback(room_lock.record_said, words)
        speaker: Speaker = tape or Tape()
        if recording is None:
            speaks = plays if plays or (settings.cues and not tape) else None
            child, far = Child(Devices(settings.input_device, settings.output_device, speaks)), FarSpeaker()
            stack.callback(child.kill)
            speaker = tape or far
        elif plays:
            speaker = stack.enter_context(DeviceSpeaker(settings.output_device))
        # The first clause is made while the devices open.
        speech = Speech(list(clauses(words)), lambda: synthesizer, speaker) if synthesizer else None
        if speech:
            stack.callback(speech.stop)
        if recording is None:
            far.attach(child.wait_until_open())
        if speech:
            speech.wait_for_sound()
        # The rest is imported while that clause plays. What the microphone hears meanwhile is kept.
        from vocal.hearing.utterance import Recognizer
        from vocal.hearing.voice.matching import Matching, microphone
        from vocal.session.conversation import Conversation
        from vocal.session.device_sound import DeviceSound
        from vocal.session.links.file import FileLink, levelled
        from vocal.session.loop import Setup
        from vocal.session.sound import LinkSound, Sound
        from vocal.turn.commands import Command, Listening

        sound: Sound
        if recording is None:
            sound = stack.enter_context(DeviceSound(child, speaker=tape, far=far))
        else:
            sound = LinkSound(FileLink(levelled(recording), speaker))
        matching = Matching(lambda: microphone(settings.input_device)) if is_matched else None
        recognizer = Recognizer(transcriber, names(settings, vocab, repo, reply), screener)
        # The voice is only for word of a dead microphone, which does not belong in a file.
        voice = None if tape else lambda rate: synthesizer or registry.synthesizer(settings)

        def on_command(command: Command) -> None:
            if isinstance(command, Listening):
                on_listening()

        rules = Rules.of(settings, billed=is_remote, screens=True)
        conversation = Conversation(sound, rules, Setup(recognizer, voice, matching=matching), on_command)
        with conversation, keys(conversation.end_turn) if listens else nullcontext():
            try:
                turn = conversation.turn(speech or "")
            except TurnError:
                conversation.finish_speaking()
                raise
        if plays and not listens:
            let_finish(sound.speaker)
        return turn
