import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vocal.service.realtime import events, options
from vocal.service.realtime.events import EventError
from vocal.service.realtime.options import Options

_SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.just("\ud800")
ANY = st.recursive(
    _SCALARS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
)
DETECTION = {"type": "server_vad", "silence_duration_ms": 300, "create_response": False}
SESSION = Options(detection=options.Detection(**DETECTION), speed=1.0).as_json()
RESPONSE = {"conversation": "auto", "metadata": {"a": "b"}, "audio": {"output": {"voice": {"id": "x"}}}}
ITEM = {"id": "a", "type": "message", "role": "user", "content": [{"type": "input_text", "text": "Hi"}]}


def damaged(value):
    """`value` with any one of its parts replaced by anything."""
    if isinstance(value, dict):
        return st.one_of(
            ANY, *(damaged(part).map(lambda new, key=key: value | {key: new}) for key, part in value.items())
        )
    if isinstance(value, list) and value:
        return ANY | damaged(value[0]).map(lambda new: [new])
    return ANY


def attempt(read, *arguments):
    try:
        return read(*arguments)
    except EventError as error:
        assert json.dumps(events.describe(error)) and error.fix
        return None


@given(st.binary() | st.text() | damaged({"type": "a", "event_id": "b"}).map(json.dumps))
def test_any_message_is_an_event_or_an_error(message):
    event = attempt(events.parse, message)
    assert event is None or isinstance(event["type"], str)


@given(damaged(SESSION))
def test_an_accepted_session_can_be_sent_back_unchanged(session):
    if new := attempt(options.for_session, Options(), session):
        shown = json.loads(json.dumps(new.as_json(), allow_nan=False, ensure_ascii=False).encode())
        assert options.for_session(Options(), shown).as_json() == new.as_json()


@given(damaged(RESPONSE), damaged(ITEM), ANY)
def test_responses_items_and_audio_are_read_or_refused(response, item, audio):
    if chosen := attempt(options.for_response, Options(), response):
        assert isinstance(chosen[0].voice, str)
    assert all(isinstance(part, str) for part in attempt(events.message, item) or ())
    assert isinstance(attempt(events.audio, audio) or b"", bytes)


def test_deep_nesting_is_an_error():
    with pytest.raises(EventError):
        events.parse("[" * 100_000)


@pytest.mark.parametrize(
    ("session", "param"),
    [
        ({"tools": [{"type": "function"}]}, "session.tools"),
        ({"audio": {"input": {"format": {"type": "audio/pcmu"}}}}, "session.audio.input.format.type"),
        ({"audio": {"output": {"speed": 9}}}, "session.audio.output.speed"),
    ],
)
def test_what_cannot_be_honoured_is_named(session, param):
    with pytest.raises(EventError) as caught:
        options.for_session(Options(), session)
    assert caught.value.param == param


def test_an_update_changes_only_what_it_names():
    manual = options.for_session(Options(), {"audio": {"input": {"turn_detection": None}}})
    assert options.for_session(manual, {"instructions": "x"}) == Options(instructions="x", detection=None)
