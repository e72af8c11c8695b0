import pytest

from vocal.providers import registry
from vocal.settings import Settings
from vocal_bench import day
from vocal_bench.day import tally
from vocal_bench.day.office import SimulatedOffice
from vocal_bench.day.people import NAME, Cast
from vocal_bench.day.tally import Message
from vocal_bench.evidence import Evidence
from vocal_bench.sitting import Recorded
from vocal_bench.who.room import Room

SAID = "Delete the old reports before the next build."


@pytest.mark.parametrize(
    ("given", "found"),
    [
        ("delete the old reports, before the next build", {}),
        ("", {"lost": 8}),
        ("The old reports before the next build.", {"lost": 1}),
        ("Delete the old the next build.", {"lost": 2}),
        ("Delete the old reports. Delete the old reports before the next build.", {"doubled": 4}),
        (f"{SAID} Order some lunch.", {"added": 3}),
        ("Uh the old reports before the next build.", {"misheard": 1}),
        (f"Um, {SAID}", {}),
        ("Delete the gold reports before the next build.", {"misheard": 1}),
    ],
)
def test_a_loss_is_told_from_a_mishearing(given, found):
    assert {kind: number for kind, number in tally.changes(SAID, given).items() if number} == {
        "words": 8,
        **found,
    }


def test_only_a_message_that_says_so_replaces_another():
    start = Message(0, "Delete it.")
    assert tally.standing([start, Message(1, "Delete it now.", "Delete it.")]) == "Delete it now."
    assert tally.standing([start, Message(1, "Delete it now.")]) == "Delete it. Delete it now."


def test_a_short_day_needs_no_key(recognizer, speech_dir, tmp_path):
    settings, evidence = Settings(agent_name=NAME), Evidence("day")
    with SimulatedOffice(settings, recognizer, Recorded(registry.synthesizer(settings)), tmp_path) as office:
        day.play(office, Cast(Room(speech_dir, evidence), recognizer, tunes=True), 7, 0, evidence)
    assert {"answer", "sleep", "talk_in_a_turn"} <= set(evidence.warm("vocal", "scene"))
    assert sum(evidence.warm("vocal", "words")) > 40
    assert not any(sum(evidence.warm("vocal", key)) for key in ("keys", "doubled", "orders", "approvals"))
