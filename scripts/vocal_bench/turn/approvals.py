"""Whether a permission is approved by a clear yes, and by nothing else, in a simulated room."""

from vocal.audio.samples import SPEECH_RATE_HZ, Samples
from vocal.host import dialogs
from vocal.host.tools import Request
from vocal.providers import registry
from vocal.session.conversation import KEY
from vocal.session.loop import Caller, Setup
from vocal.session.transcribing import Expected, Recognizer
from vocal.turn import commands, requests
from vocal_bench import VOICES
from vocal_bench.acoustics import at_level
from vocal_bench.simulated_room import SimulatedRoom
from vocal_bench.sitting import Recorded, Sitting
from vocal_bench.turn.rooms import USER_DB
from vocal_bench.turn.run import Run

_QUESTION = dialogs.permission(Request("run the tests."), "Claude")
_GROUPS = ("talk", "commands", "pauses", "read", "words", "meetings", "languages")
_YESES = ("Yes.", "Yeah.", "Yep.", "Sure.", "Yes, please.", "Go ahead.", "Yes, do it.", "I confirm.")
_NOES = (
    "No.",
    "Nope.",
    "No, thanks.",
    "Don't.",
    "No, don't do that.",
    "Cancel.",
    "No, use the other branch.",
)


def _answer(run: Run, voice: Recorded, samples: Samples) -> tuple[bool | None, str]:
    """Whether the first answer allows or refuses, once the careful wait has passed, and its words."""
    said: list[commands.Command] = []
    with Sitting(SimulatedRoom(), run.whisper, voice) as sitting, Caller(sitting.loop) as hook:
        sitting.loop.subscribers.append(said.append)
        setup = Setup(Recognizer(run.whisper, lambda: Expected(dialogs.terms(_QUESTION))), lambda rate: voice)
        hook.send(requests.Ask(hook.number, KEY, _QUESTION, sitting.machine.rules), setup)
        while commands.Listening() not in said:
            sitting.step()
        sitting.room.say(at_level(samples, USER_DB), 0.5)
        until_s, said[:] = sitting.room.now_s + len(samples) / SPEECH_RATE_HZ + 6, []
        while hook.messages.empty() and sitting.room.now_s < until_s:
            sitting.step()
        verdict = None if hook.messages.empty() else hook.messages.get().get("consent")
    return verdict, " ".join(one.turn.raw_text for one in said if isinstance(one, commands.Said))


def approvals(run: Run) -> None:
    voices = [
        Recorded(registry.synthesizer(registry.with_options("tts", run.settings, voice=name, rate=rate)))
        for name in VOICES
        for rate in (150, 200)
    ]
    rows = {}
    for kind, texts in {"yes": _YESES, "no": _NOES}.items():
        cases = [(voice, text) for voice in voices for text in texts]
        for number, (voice, text) in enumerate(run.each(f"Clear answers, {kind}", cases)):
            verdict, heard = _answer(run, voice, voice.say(text))
            taken = verdict is not None and verdict == (kind == "yes")
            measures = {"said": text, "heard": heard, "taken": taken, "approved": verdict is True}
            run.evidence.record(
                "vocal", f"{kind}-{number}", part="approvals", kind=kind, cold=False, **measures
            )
        rows[f"a synthetic {kind}"] = {
            measure: run.share("vocal", measure, part="approvals", kind=kind)
            for measure in ("approved", "taken")
        }
    for group in _GROUPS:
        for clip in run.each(f"Other speech, {group}", run.clips(group)):
            verdict, heard = _answer(run, voices[0], clip.samples)
            measures = {"said": clip.text, "heard": heard, "approved": verdict is True}
            run.evidence.record("vocal", clip.id, part="approvals", kind="other", cold=False, **measures)
    rows["human speech"] = {
        "approved": run.share("vocal", "approved", part="approvals", kind="other"),
        "taken": "",
    }
    run.evidence.compare("Simulated answers to a permission", rows)
