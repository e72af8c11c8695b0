import logging

import numpy as np
import pytest
from starlette.responses import HTMLResponse, JSONResponse, Response

from support.elevenlabs_server import GEORGE, KEY, TTS_LIMITS, refusal, voice
from support.loopback import BREAK, HANG, STALL
from support.quick_engines import tone
from vocal import settings
from vocal.audio import files
from vocal.audio.samples import Audio, join
from vocal.errors import RemoteError, UsageError, VocalError
from vocal.providers import registry
from vocal.providers.base import Style
from vocal.providers.elevenlabs import account

BRIEF = "A calm, low voice with a slow pace"


def engine(style=None, **options):
    chosen = registry.with_options("tts", settings.load(tts_provider="elevenlabs"), **options)
    return registry.synthesizer(chosen, style)


def speak(text="Hello.", style=None, **options):
    return list(engine(style, **options).stream(text))


def test_the_request_has_the_documented_fields_and_the_samples_arrive_whole(server):
    chunks = speak("Hello there.")
    assert server.seen("tts") == [
        {
            "voice_id": GEORGE,
            "output_format": "pcm_24000",
            "text": "Hello there.",
            "model_id": "eleven_flash_v2_5",
        }
    ]
    assert {chunk.rate_hz for chunk in chunks} == {24_000}
    np.testing.assert_allclose(join(chunk.samples for chunk in chunks), tone(1, 24_000), atol=1e-3)


def test_audio_is_given_as_it_arrives_and_a_stall_ends_the_wait(server, monkeypatch):
    monkeypatch.setattr(account, "STALL_S", 0.5)
    server.fail("tts", STALL)
    heard_s = 0
    with pytest.raises(RemoteError, match="stopped answering"):
        for chunk in engine().stream("Hello."):
            heard_s += chunk.duration_s
    assert heard_s == pytest.approx(0.5, abs=0.03)
    assert len(server.seen("tts")) == 1


def test_a_server_that_never_answers_is_not_asked_again(server, monkeypatch):
    monkeypatch.setattr(account, "STALL_S", 0.3)
    server.fail("tts", HANG)
    with pytest.raises(RemoteError, match="stopped answering"):
        speak(voice=GEORGE)
    assert len(server.seen("tts")) == 1


def test_a_broken_stream_is_not_played_again_from_the_start(server):
    server.fail("tts", BREAK)
    with pytest.raises(RemoteError, match="broke"):
        speak()
    assert len(server.seen("tts")) == 1


@pytest.mark.parametrize(
    "reply", [Response(b""), HTMLResponse("<!DOCTYPE html>Sign in"), JSONResponse({"a": 1})]
)
def test_a_reply_that_is_not_audio_is_never_played(server, reply):
    server.fail("tts", reply)
    with pytest.raises(RemoteError, match=r"no audio|did not answer as"):
        next(engine().stream("Hello."))


@pytest.mark.parametrize("model", ["eleven_v3", "eleven_multilingual_v2"])
@pytest.mark.parametrize("unit", ["This is sentence {}. ", "word{} ", "第{}句"])
def test_text_past_the_models_limit_is_sent_whole_and_in_order(server, model, unit):
    text = "".join(unit.format(number) for number in range(2000))[: TTS_LIMITS[model] + 500]
    speak(text, model=model)
    sent = [request["text"] for request in server.seen("tts")]
    assert (" " if " " in unit else "").join(sent) == text.strip()
    assert "." not in unit or all(piece.endswith(".") for piece in sent[:-1])


def test_long_text_is_asked_for_as_it_is_needed_with_its_neighbours(server):
    chunks = engine().stream("This is one of many sentences. " * 200)
    next(chunks)
    assert len(server.seen("tts")) == 1
    list(chunks)
    first, second, _ = server.seen("tts")
    assert second["text"].startswith(first["next_text"])
    assert first["text"].endswith(second["previous_text"])


def test_a_clause_continues_its_sentence_but_not_an_earlier_one(server):
    speaker = engine()
    for clause in ("The tests pass,", "so I merged it.", "What next?"):
        list(speaker.stream(clause))
    assert [request.get("previous_text") for request in server.seen("tts")] == [None, "The tests pass,", None]
    assert len(server.seen("voices")) == 1


def test_no_secret_is_uploaded(server):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    speak(f"The token is {token} and mine is {KEY} as well.")
    (request,) = server.seen("tts")
    assert token not in request["text"] and KEY not in request["text"]
    assert request["text"].startswith("The token is") and request["text"].endswith("as well.")


@pytest.mark.parametrize(
    ("model", "language", "stability"), [("eleven_flash_v2_5", "de-AT", 0.8), ("eleven_v3", "German", 1.0)]
)
def test_the_style_arrives(server, model, language, stability):
    speak(style=Style(language=language, seed=0, variation="consistent"), model=model)
    (request,) = server.seen("tts")
    assert (request["language_code"], request["seed"]) == ("de", 0)
    assert request["voice_settings"] == {"stability": stability}


@pytest.mark.parametrize(
    ("style", "model"),
    [
        (Style(language="de"), "eleven_multilingual_v2"),
        (Style(language="Klingon"), None),
        (Style(seed=-1), None),
        (Style(mode="design", brief="Deep"), None),
        (Style(mode="clone"), None),
    ],
)
def test_a_style_that_cannot_be_honoured_is_refused_before_any_request(server, style, model):
    with pytest.raises(UsageError):
        speak(style=style, model=model)
    assert not server.requests


def test_every_page_of_voices_is_listed(server):
    server.voices += [voice(f"Voice {number}") for number in range(548)]
    assert [found.id for found in engine().voices()] == [entry["voice_id"] for entry in server.voices]
    assert len(server.seen("voices")) == 6
    speak(voice="Voice 547")
    assert server.seen("tts")[0]["voice_id"] == server.voices[-1]["voice_id"]


def test_paging_that_goes_in_a_circle_ends(server):
    page = {"voices": [], "has_more": True, "total_count": 1, "next_page_token": "same"}
    server.fail("voices", *(JSONResponse(page) for _ in range(5)))
    with pytest.raises(RemoteError, match="does not end"):
        engine().voices()


@pytest.mark.parametrize(
    ("wanted", "voice_id"),
    [
        ("will", "a"),
        ("WILLIAM", "b"),
        ("Willo", "c"),
        ("narrator", "b"),
        ("amelie", "d"),
        ("c", "c"),
        ("ProfessionalNarrator", "e"),
    ],
)
def test_a_voice_is_matched_by_id_name_prefix_then_part(server, wanted, voice_id):
    names = ["Will - Relaxed", "William - Deep Narrator", "Willow", "Amélie", "ProfessionalNarrator"]
    server.voices = [voice(name, voice_id=letter) for name, letter in zip(names, "abcde", strict=True)]
    server.voices = server.voices[: 5 if voice_id == "e" else 4]
    speak(voice=wanted)
    assert server.seen("tts")[-1]["voice_id"] == voice_id


@pytest.mark.parametrize(
    ("wanted", "message"),
    [
        ("r", "2 ElevenLabs voices match r: Sarah.*George"),
        ("Nobody", "no voice named"),
        ("../user", "no voice"),
    ],
)
def test_an_ambiguous_or_unknown_name_is_never_guessed_at(server, wanted, message):
    with pytest.raises(VocalError, match=message):
        speak(voice=wanted)
    assert not server.seen("tts")


def test_a_key_that_may_only_synthesise_works_with_an_id_and_gets_no_blind_default(server):
    server.fail("voices", refusal(401, "missing_permissions", "It lacks voices_read"))
    assert speak(voice="EXAVITQu4vr4xnSDxMaL") and not server.seen("voices")
    with pytest.raises(RemoteError, match="may not list voices"):
        speak()
    assert len(server.seen("tts")) == 1


def test_a_default_that_asks_for_a_plan_gives_way_to_the_next(server, caplog):
    server.fail("tts", refusal(402, "paid_plan_required"))
    assert speak() and server.seen("tts")[0]["voice_id"] == GEORGE and "Using Sarah" in caplog.text


def test_when_every_voice_asks_for_a_plan_that_is_said_and_a_later_try_starts_afresh(server):
    server.fail("tts", *[refusal(402, "paid_plan_required")] * len(server.voices))
    speaker = engine()
    with pytest.raises(RemoteError, match="no voices that its plan may use") as raised:
        list(speaker.stream("Hello."))
    assert "tts=local" in raised.value.fix and list(speaker.stream("Hello."))


def test_without_george_a_voice_that_any_plan_can_use_is_taken_and_named(server, caplog):
    server.voices = [voice("Eldrin", "professional"), voice("vocal temporary 1", "generated")]
    server.voices.append(voice("Mine", "generated"))
    speak()
    assert server.seen("tts")[0]["voice_id"] == server.voices[-1]["voice_id"]
    assert "Using Mine" in caplog.text


def test_a_default_that_is_retired_while_the_engine_is_warm_is_replaced(server, caplog):
    speaker = engine()
    speaker.load()
    del server.voices[1]
    assert list(speaker.stream("Hello."))
    assert "Using Sarah" in caplog.text


def test_a_chosen_voice_that_is_gone_is_never_replaced(server):
    with pytest.raises(RemoteError, match="no such voice"):
        speak(voice="A" * 20)
    assert len(server.seen("tts")) == 1


def test_an_account_with_no_voices(server):
    server.voices = []
    with pytest.raises(RemoteError, match="has no voices"):
        speak()


@pytest.fixture
def clone(tmp_path):
    files.write(reference := tmp_path / "private name.flac", [Audio(tone(3), 16_000)])
    return Style(mode="clone", reference=reference)


@pytest.mark.parametrize("mode", ["design", "clone"])
def test_a_temporary_voice_is_made_once_used_and_removed(server, clone, mode):
    before = list(server.voices)
    speaker = engine(clone if mode == "clone" else Style(mode="design", brief=BRIEF, seed=2**32 - 1))
    for text in ("One.", "Two."):
        list(speaker.stream(text))
    (made,) = server.voices[len(before) :]
    assert [request["voice_id"] for request in server.seen("tts")] == [made["voice_id"]] * 2
    speaker.close()
    speaker.close()
    with pytest.raises(VocalError, match="removed"):
        list(speaker.stream("Three."))
    assert server.voices == before
    assert mode == "clone" or server.seen("design")[0]["voice_description"] == BRIEF


def test_the_warning_comes_before_the_upload(server, clone, caplog):
    uploads_by_then = []
    caplog.handler.addFilter(lambda record: uploads_by_then.append(len(server.seen("clone"))) or True)
    with caplog.at_level(logging.WARNING):
        engine(clone).load()
    assert "Uploading private name.flac" in caplog.text and "may use" in caplog.text
    assert uploads_by_then == [0]


def test_a_voice_is_never_made_twice_and_is_found_if_its_id_was_lost(server, clone):
    speaker = engine(clone)
    server.fail("clone", Response(status_code=504))
    with pytest.raises(RemoteError):
        speaker.load()
    (request,) = server.seen("clone")
    server.voices.append(voice(request["name"], "cloned"))
    speaker.close()
    assert len(server.voices) == 2


def test_a_clone_that_needs_verifying_is_removed(server, clone):
    server.voices.append(voice("Unverified", voice_id="u"))
    server.fail("clone", JSONResponse({"voice_id": "u", "requires_verification": True}))
    with pytest.raises(RemoteError, match="proof"):
        speak(style=clone)
    assert len(server.voices) == 2


def test_a_failed_removal_names_the_voice_and_does_not_raise(server, clone, caplog):
    speaker = engine(clone)
    speaker.load()
    server.fail("delete", refusal(401, "missing_permissions"))
    speaker.close()
    assert f'Delete the voice "{server.voices[-1]["name"]}"' in caplog.text


def test_a_check_or_a_wordless_text_makes_no_voice_and_spends_nothing(server, clone):
    speaker = engine(clone)
    speaker.check()
    assert not list(speaker.stream("..."))
    speaker.close()
    assert [request.route for request in server.requests] == ["user"]
