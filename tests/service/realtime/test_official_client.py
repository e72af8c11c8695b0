"""OpenAI's own client, unchanged, against `vocal serve`."""

import base64
import io
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import openai
import pytest
from openai.types.realtime import RealtimeServerEvent
from pydantic import TypeAdapter
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from support import voice
from support.llm_server import USUAL_REPLY, LlmServer, refusal
from support.loopback import STALL
from vocal import launch
from vocal.audio import files
from vocal.audio.samples import Audio, to_pcm16
from vocal.service.realtime import MAX_CONNECTIONS

TRANSCRIBED = "conversation.item.input_audio_transcription.completed"
MANUAL = {"type": "realtime", "audio": {"input": {"turn_detection": None}}}
SCHEMA = TypeAdapter(RealtimeServerEvent)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("realtime")
    words, variables = launch.command("serve", "--quiet")
    with LlmServer() as model:
        variables |= model.environment() | {
            "VOCAL_RUNTIME_DIR": str(folder),
            "VOCAL_DATA_DIR": str(folder),
            "VOCAL_TOKEN": (token := os.urandom(8).hex()),
        }
        # From the preferences, which the service reads anew for each connection.
        del variables["VOCAL_LLM_MODEL"]
        with subprocess.Popen(words, env=variables, stdout=subprocess.PIPE, text=True) as process:
            url = process.stdout.readline().strip()
            client = openai.OpenAI(base_url=url, api_key=token, max_retries=0)
            yield SimpleNamespace(client=client, model=model, url=url, token=token, folder=folder)
            process.terminate()


@pytest.fixture
def served(running):
    running.model.reset()
    (running.folder / "preferences.json").write_text('{"llmModel": "scripted"}')
    return running


def talk(connection, *parts):
    pcm = to_pcm16(Audio(voice.script(*parts), 16_000).at(24_000).samples)
    for start in range(0, len(pcm), 4801):
        connection.input_audio_buffer.append(audio=base64.b64encode(pcm[start : start + 4801]).decode())


def until(connection, kind):
    """The events up to one of this kind, each held to the SDK's own schema."""
    seen = []
    while not seen or seen[-1].type != kind:
        seen.append(SCHEMA.validate_json(connection.recv_bytes()))
        assert kind == "error" or seen[-1].type != "error", seen[-1]
    return seen


def ask(connection, text, **response):
    item = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}
    connection.conversation.item.create(item=item)
    connection.response.create(response=response)


def raw(served, **headers):
    headers = {"Authorization": f"Bearer {served.token}"} | headers
    sent = {name: value for name, value in headers.items() if value}
    return connect(
        served.url.replace("http", "ws") + "/realtime", additional_headers=sent, proxy=None, close_timeout=0.2
    )


def test_speech_and_all_five_transcription_formats(served):
    audio = served.client.audio
    speech = audio.speech.create(model="tts-1", voice="alloy", input="The weather is lovely today.").content
    assert len(files.read(io.BytesIO(speech))) > 16_000
    heard = {
        kind: audio.transcriptions.create(model="whisper-1", file=("a.mp3", speech), response_format=kind)
        for kind in ("json", "text", "verbose_json", "srt", "vtt")
    }
    texts = [
        heard["json"].text,
        heard["text"],
        heard["verbose_json"].segments[0].text,
        heard["srt"],
        heard["vtt"],
    ]
    assert all("lovely" in text.lower() for text in texts)
    assert heard["srt"].startswith("1\n00:00:0") and heard["vtt"].startswith("WEBVTT")


@pytest.mark.parametrize(
    "name", ["openai/whisper-small-not-here", "en_GB-nobody-low", "../x", __file__], ids=range(4)
)
def test_a_request_cannot_name_a_path_or_a_download(served, name):
    with pytest.raises(openai.NotFoundError):
        served.client.audio.speech.create(model="tts-1", voice=name, input="Hello.")
    with pytest.raises(openai.NotFoundError):
        served.client.audio.transcriptions.create(model=name, file=("a.wav", b"RIFF"))
    with served.client.realtime.connect(model=name) as connection:
        for audio in ({"output": {"voice": name}}, {"input": {"transcription": {"model": name}}}):
            connection.session.update(session={"type": "realtime", "audio": audio})
            assert "no such" in until(connection, "error")[-1].error.message


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer no"}, 401),
        ({"Origin": "https://a.example"}, 403),
    ],
)
def test_strangers_are_refused(served, headers, status):
    with pytest.raises(InvalidStatus) as caught:
        raw(served, **headers)
    assert caught.value.response.status_code == status
    with pytest.raises(openai.APIStatusError) as caught:
        served.client.models.list(
            extra_headers={name: value or openai.omit for name, value in headers.items()}
        )
    assert caught.value.status_code == status


def test_a_spoken_turn_with_an_interruption(served):
    story = "Once there was a keeper who counted every passing ship. "
    served.model.say(story, STALL)
    with served.client.realtime.connect(model="gpt-realtime") as connection:
        talk(connection, 1.0, "Can you tell me a story?", 0.3)  # It stops sending before the pause is over.
        first = {event.type: event for event in until(connection, "response.output_audio.delta")}
        assert "story" in first[TRANSCRIBED].transcript
        assert 300 < first["input_audio_buffer.speech_started"].audio_start_ms < 1200
        talk(connection, "Stop,", 0.0)
        done = until(connection, "response.done")[-1].response
        assert (done.status, done.status_details.reason) == ("cancelled", "turn_detected")
        assert served.model.hung_up.wait(10)
        connection.conversation.item.truncate(item_id=done.output[0].id, content_index=0, audio_end_ms=1200)
        talk(connection, "what time is it?", 3.0)
        events = until(connection, "response.done")
    assert events[-1].response.status == "completed"
    assert events[-1].response.output[0].content[0].transcript == USUAL_REPLY
    pcm = b"".join(
        base64.b64decode(event.delta) for event in events if event.type == "response.output_audio.delta"
    )
    assert len(pcm) > 48_000
    _, (_, heard), (_, second) = served.model.histories()[-1]
    assert heard.startswith("Once") and story.startswith(heard) and "ship" not in heard and "time" in second


def test_cancel_text_replies_and_errors_leave_the_session_usable(served):
    served.model.say("Partly", STALL)
    with served.client.realtime.connect(model="any") as connection:
        ask(connection, "One", output_modalities=["text"])
        until(connection, "response.output_text.delta")
        connection.response.create()
        assert until(connection, "error")[-1].error.code == "conversation_already_has_active_response"
        connection.response.cancel()
        assert until(connection, "response.done")[-1].response.status == "cancelled"
        assert served.model.hung_up.wait(10)
        for kind, code in {
            "output_audio_buffer.clear": "unsupported_event",
            "response.cancel": "response_cancel_not_active",
            "input_audio_buffer.commit": "input_audio_buffer_commit_empty",
            "input_audio_buffer.append": "invalid_value",
            "conversation.item.truncate": "item_not_found",
        }.items():
            connection.send({"type": kind, "event_id": kind})
            error = until(connection, "error")[-1].error
            assert (error.code, error.event_id) == (code, kind)
        served.model.fail("chat", refusal(400))
        ask(connection, "Two")
        until(connection, "error")
        assert until(connection, "response.done")[-1].response.status == "failed"
        ask(connection, "Three", output_modalities=["text"], instructions="Be brief.")
        assert until(connection, "response.output_text.done")[-1].text == USUAL_REPLY
    assert [text for _, text in served.model.histories()[-1]] == ["One", "Partly", "Two\nThree"]
    assert served.model.system() == "Be brief."


def test_eight_clients_get_their_own_transcripts_with_no_model_beside_one_that_never_reads(served):
    words = ["window", "kitchen", "coffee", "mountain", "yellow", "doctor", "river", "music"]

    def hear(word):
        with served.client.realtime.connect(model="any") as connection:
            connection.session.update(session=MANUAL)
            talk(connection, f"The word is {word}.")
            connection.input_audio_buffer.commit()
            connection.response.create()
            events = {event.type: event for event in until(connection, "error")}
            assert "No language model" in events["error"].error.message
            return events[TRANSCRIBED].transcript.lower()

    (served.folder / "preferences.json").unlink()
    for word in words:
        voice.spoken(f"The word is {word}.")
    with raw(served) as deaf, ThreadPoolExecutor(8) as pool:
        hearing = pool.map(hear, words)
        update = json.dumps({"type": "session.update", "session": {"instructions": os.urandom(15_000).hex()}})
        for _ in range(100):
            deaf.send(update)
        assert [[word for word in words if word in text] for text in hearing] == [[word] for word in words]


def test_the_limits(served):
    with raw(served) as client:
        client.send(json.dumps({"type": "session.update", "session": MANUAL}))
        for _ in range(11):
            client.send(json.dumps({"type": "input_audio_buffer.append", "audio": "A" * 1_900_000}))
        assert [json.loads(client.recv(30)) for _ in range(3)][-1]["error"][
            "code"
        ] == "input_audio_buffer_full"
        with pytest.raises(ConnectionClosed) as closed:
            client.send("x" * 2_000_001)
            client.recv(10)
        assert closed.value.rcvd.code == 1009 and "in parts" in closed.value.rcvd.reason
    with ExitStack() as stack, pytest.raises(InvalidStatus) as caught:
        for _ in range(MAX_CONNECTIONS + 1):
            stack.enter_context(raw(served))
    assert (caught.value.response.status_code, caught.value.response.headers["Retry-After"]) == (429, "1")
