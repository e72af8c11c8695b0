import json

import pytest

from vocal.errors import VocalError
from vocal.host import events
from vocal.session import room_lock


@pytest.fixture
def words_for(tmp_path):
    (tmp_path / "billing-api/.git").mkdir(parents=True)
    (tmp_path / "billing-api/src").mkdir()
    return lambda **event: events.words_for(json.dumps({"cwd": f"{tmp_path}/billing-api/src", **event}), {})


def test_a_reply_is_read_as_speech_without_its_secret(words_for):
    reply = "**Fixed** `src/parse_config.py`. The password is `hunter2`.\n```python\nx = 1\n```"
    assert words_for(last_assistant_message=reply) == (
        "In billing A P I: Fixed parse config dot py. The password is redacted. x equals 1."
    )


@pytest.mark.parametrize(
    ("unit", "end"), [("This is one sentence. ", "sentence."), ("and on ", " on"), ("字", "字")]
)
def test_only_the_start_of_a_long_reply_is_read(words_for, unit, end):
    said = words_for(last_assistant_message=unit * 5000).removeprefix("In billing A P I: ")
    said, hint, _ = said.partition(" There is more on screen.")
    assert hint and events.OPENING_CHARS - 30 < len(said) <= events.OPENING_CHARS + 1
    assert said.endswith(end)


def test_a_permission_prompt_names_the_project(words_for):
    said = words_for(
        notification_type="permission_prompt", message="Claude needs your permission to use Bash"
    )
    assert said == "In billing A P I: Claude needs your permission to use Bash"
    assert (
        words_for(notification_type="permission_prompt") == "In billing A P I: Claude needs your permission."
    )


@pytest.mark.parametrize(
    "event",
    [
        {},
        {"last_assistant_message": None},
        {"last_assistant_message": "🎉"},
        {"notification_type": "idle_prompt", "message": "Claude is waiting for your input"},
    ],
)
def test_other_events_are_silent(words_for, event):
    assert words_for(**event) == ""


def test_what_a_voice_turn_just_said_is_not_repeated(words_for, monkeypatch):
    room_lock.record_said("All the tests pass now. Shall I commit?")
    assert words_for(last_assistant_message="All tests **pass** now.") == ""
    reply = "All the tests pass now. I pushed the branch."
    assert words_for(last_assistant_message=reply) == "In billing A P I: I pushed the branch."
    monkeypatch.setattr(events, "JUST_SAID_S", 0)
    assert words_for(last_assistant_message=reply) == f"In billing A P I: {reply}"


@pytest.mark.parametrize("payload", ["", "[]", "{", "[" * 100_000])
def test_a_bad_payload_is_named(payload):
    with pytest.raises(VocalError, match="not a JSON object"):
        events.words_for(payload, {})


def test_the_warning_and_the_question_at_the_end_of_a_long_reply_are_read():
    reply = "This is one sentence. " * 40 + "Warning: it deletes the cache. It is quick. Shall I go on?"
    said = events.words_for(json.dumps({"last_assistant_message": reply}), {})
    assert said.endswith("There is more on screen. Warning: it deletes the cache. Shall I go on?")
