"""Whether a permission is approved by a clear yes, and by nothing else, in a simulated room."""

from vocal.audio.samples import Samples
from vocal.host import dialogs
from vocal.host.tools import Request
from vocal.providers import registry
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
    with Sitting(SimulatedRoom(), run.whisper, voice) as sitting:
        return sitting.permit(_QUESTION, at_level(samples, USER_DB))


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
