import asyncio
import base64
from concurrent.futures import CancelledError
from contextlib import closing

import pytest
from starlette.responses import JSONResponse, Response

from support.elevenlabs_server import KEY
from support.loopback import BREAK, STALL
from support.quick_engines import tone
from vocal import settings
from vocal.audio.samples import count, join, silence, to_pcm16
from vocal.errors import RemoteError
from vocal.providers import registry
from vocal.providers.base import LiveTranscriber, Segment, Transcript
from vocal.providers.elevenlabs import account


def engine(**flags):
    return registry.transcriber(settings.load(stt_provider="elevenlabs", **flags))


def feed(session, samples):
    for start in range(0, len(samples), 512):
        session.feed(samples[start : start + 512])


def test_a_recording_goes_with_its_terms_and_without_sound_tags(server):
    transcript = engine(language="de").transcribe(tone(1), terms=["parse_config", "Kubernetes"])
    assert transcript == Transcript("Heard 1.0 seconds.", (), "de")
    (request,) = server.seen("stt")
    assert (request["model_id"], request["language_code"]) == ("scribe_v2", "de")
    assert (request["keyterms"], request["tag_audio_events"]) == (["parse_config", "Kubernetes"], "false")


def test_auto_leaves_the_language_to_the_service(server):
    assert engine(language="auto").transcribe(tone(1)).language == "eng"
    assert not server.seen("stt")[0].keys() & {"language_code", "keyterms"}


def test_terms_that_the_service_refuses_do_not_fail_the_request(server):
    terms = [
        "List<int>",
        "x" * 51,
        "a b c d e f",
        "[]",
        "twenty_one_characters",
        *(f"t{n}" for n in range(999)),
    ]
    engine().transcribe(tone(1), terms=terms)
    with closing(engine().live(terms)) as session:
        session.feed(tone(1))
        session.finish()
    batch, live = server.seen("stt")[0]["keyterms"], server.seen("realtime")[0]["keyterms"]
    assert (batch[:3], len(batch)) == (["List int", "twenty_one_characters", "t0"], 100)
    assert (live[:2], len(live)) == (["List int", "t0"], 50)


def test_audio_under_the_services_minimum_is_padded(server):
    assert engine().transcribe(tone(0.08)).text == "Heard 0.1 seconds."
    with closing(engine().live([])) as session:
        session.feed(tone(0.08))
        assert session.finish().text == "Heard 0.1 seconds."


def test_words_become_phrases_and_a_stray_sound_tag_is_dropped(server):
    timed = [("Run", 0, 0.3), ("it.", 0.3, 0.6), ("(cough)", 0.6, 1), ("Then", 1, 1.2), ("stop", 3, 3.4)]
    words = []
    for text, start, end in timed:
        words.append(
            {"text": text, "start": start, "end": end, "type": "audio_event" if "(" in text else "word"}
        )
        words.append({"text": " ", "start": end, "end": end, "type": "spacing"})
    server.fail("stt", JSONResponse({"text": "Run it. (cough) Then stop", "words": words}))
    transcript = engine().transcribe(tone(4), timestamps=True)
    assert transcript.text == "Run it. Then stop"
    assert transcript.segments == (
        Segment(0, 0.6, "Run it."),
        Segment(1, 1.2, "Then"),
        Segment(3, 3.4, "stop"),
    )


def test_a_chosen_model_is_never_swapped_for_another(server):
    assert not isinstance(engine(elevenlabs_stt_model="scribe_v3"), LiveTranscriber)
    assert engine(elevenlabs_stt_model="scribe_v3_live").transcribe(tone(8)).text == "Heard 8.0 seconds."
    assert [request.fields["model_id"] for request in server.requests] == ["scribe_v3_live"]


def test_the_words_are_ready_when_the_turn_ends(server):
    with closing(engine().live([])) as session:
        assert session.guess().text == "" and not server.requests
        feed(session, tone(1))
        assert session.guess().text == "Heard 1.0 seconds."
        feed(session, tone(2))
        assert session.guess().text == session.finish().text == "Heard 1.0 seconds. Heard 2.0 seconds."
    (request,) = server.seen("realtime")
    assert (request["model_id"], request["commits_s"]) == ("scribe_v2_realtime", [1, 2])


def test_a_breath_between_words_is_not_committed(server):
    with closing(engine().live([])) as session:
        for _ in range(3):
            feed(session, tone(1))
            speaks_again = iter([False] * 3)
            with pytest.raises(CancelledError):
                session.guess(lambda answers=speaks_again: next(answers, True))
        assert session.partial() is None and session.finish().text == "Heard 3.0 seconds."
    assert server.seen("realtime")[0]["commits_s"] == [3]


def test_a_sentence_broken_by_a_pause_is_joined(server, monkeypatch):
    heard = iter(["Rename it to...", "parse-", "config, or..."])
    monkeypatch.setattr(server.transcriber, "transcribe", lambda *_, **__: Transcript(next(heard)))
    with closing(engine().live([])) as session:
        for _ in range(3):
            session.feed(tone(1))
            text = session.guess().text
    assert text == "Rename it to parse config, or..."


def test_dictation_is_committed_at_pauses_before_the_service_would_cut_it(server):
    with closing(engine().live([])) as session:
        session.feed(join([tone(23), silence(count(0.2)), tone(45)]))
        assert session.finish().text == "Heard 23.0 seconds. Heard 30.0 seconds. Heard 15.0 seconds."


@pytest.mark.parametrize(
    "fault",
    [BREAK, "session_time_limit_exceeded", "insufficient_audio_activity", "commit_throttled", "error"],
)
def test_a_lost_session_is_replaced_and_no_audio_is_lost(server, fault):
    server.fail("realtime", fault)
    with closing(engine().live([])) as session:
        feed(session, tone(3))
        assert session.finish().text == "Heard 3.0 seconds."
    assert len(server.seen("realtime")) == 2


@pytest.mark.parametrize(
    ("fault", "words", "sessions"),
    [
        ("auth_error", "refused the key", 1),
        ("quota_exceeded", "credits are spent", 1),
        ("unaccepted_terms", "terms", 1),
        ("input_error", "input_error", 1),
        ("commit_throttled", "commit_throttled", 3),
        ("rate_limited", "limiting the rate", 3),
        (BREAK, "broke", 3),
        (STALL, "stopped answering", 1),
    ],
)
def test_each_live_failure_has_its_message(server, monkeypatch, fault, words, sessions):
    monkeypatch.setattr(account, "STALL_S", 0.3 if fault == STALL else account.STALL_S)
    server.fail("realtime", *[fault] * 3)
    with closing(engine().live([])) as session, pytest.raises(RemoteError, match=words):
        feed(session, tone(1))
        session.finish()
    assert len(server.seen("realtime")) == sessions


def test_an_outage_in_mid_dictation_loses_nothing_and_is_not_retried_for_every_frame(server):
    server.fail("realtime", *[Response(status_code=503)] * 3)
    with closing(engine().live([])) as session:
        feed(session, tone(40))
        assert len(server.seen("realtime")) == 3
        assert session.finish().text == "Heard 30.0 seconds. Heard 10.0 seconds."


def test_a_wrong_key_is_named_although_the_server_hangs_up_at_once(server, monkeypatch):
    monkeypatch.setenv("ELEVENLABS_API_KEY", "wrong")
    with closing(engine().live([])) as session, pytest.raises(RemoteError, match="refused the key"):
        feed(session, tone(3))
        session.finish()


def test_the_sdks_realtime_client_and_ours_hold_the_same_conversation(server):
    from elevenlabs.realtime import AudioFormat, RealtimeEvents, ScribeRealtime

    async def with_sdk():
        options = {
            "model_id": "scribe_v2_realtime",
            "audio_format": AudioFormat.PCM_16000,
            "sample_rate": 16_000,
        }
        options |= {"language_code": "en", "keyterms": ["a b", "c&d"]}
        connection = await ScribeRealtime(KEY, server.url).connect(options)
        committed = asyncio.get_running_loop().create_future()
        connection.on(RealtimeEvents.COMMITTED_TRANSCRIPT, committed.set_result)
        await connection.send({"audio_base_64": base64.b64encode(to_pcm16(tone(1))).decode()})
        await connection.commit()
        event = await asyncio.wait_for(committed, 20)
        await connection.close()
        return event["text"]

    with closing(engine().live(["a b", "c&d"])) as session:
        session.feed(tone(1))
        assert session.finish().text == asyncio.run(with_sdk()) == "Heard 1.0 seconds."
    ours, theirs = server.seen("realtime")
    assert ours | {"include_timestamps": "false"} == theirs
