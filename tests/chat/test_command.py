import json
import os
import queue
import socket
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest

from support import commands, voice
from support.llm_server import KEY, PROTOCOLS, USUAL_REPLY, LlmServer, refusal
from support.loopback import STALL
from vocal.audio import files
from vocal.audio.samples import Audio, silence
from vocal.cli import runner
from vocal.errors import RemoteError, VocalError


@pytest.fixture(scope="module")
def model_server():
    with LlmServer() as server:
        yield server


@pytest.fixture
def server(model_server, monkeypatch):
    model_server.reset()
    for name, value in model_server.environment().items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(runner, "exit_with_parent", lambda: None)
    return model_server


def command(name, *arguments):
    args = runner.parser_for(f"vocal.cli.llm.{name}", profile=None).parse_args([*map(str, arguments)])
    args.run(args)


def scripted(folder, text, *arguments):
    (folder / "script.txt").write_text(text)
    command("chat", "--script", folder / "script.txt", "--no-speak", "--out", folder / "out", *arguments)


def journal(folder):
    return [json.loads(line) for line in (folder / "out").read_text().splitlines()]


@contextmanager
def chatting(*arguments, env=None):
    """The process, and a function that waits for a line on its stderr."""
    words, pipe, lines = commands.words("vocal_cli", "chat", *arguments), subprocess.PIPE, queue.Queue()
    variables = os.environ | (env or {})
    with subprocess.Popen(
        words, env=variables, stdin=pipe, stdout=pipe, stderr=pipe, text=True, bufsize=1
    ) as chat:
        threading.Thread(target=lambda: [lines.put(line) for line in chat.stderr], daemon=True).start()

        def until(start):
            while not (line := lines.get(timeout=60)).startswith(start):
                assert not line.startswith("Error"), line
            return line

        try:
            yield chat, until
        finally:
            chat.kill()


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_script_keeps_its_history_and_writes_only_timings(server, protocol, tmp_path, monkeypatch, capsys):
    for name, value in server.environment(protocol).items():
        monkeypatch.setenv(name, value)
    server.say("A **zebra**.\x1b]0;title\x07")
    scripted(tmp_path, "Quokka?\n# no\nAnd?\nUnasked", "--scenario", "rubber-duck", "--turns", 2)
    assert [text[:12] for _, text in server.histories()[-1]] == ["Quokka?", "A **zebra**.", "And?"]
    assert "rubber duck" in server.system() and "stuck on?" in server.system()
    printed = capsys.readouterr().out
    assert printed.endswith(f"You: And?\nAssistant: {USUAL_REPLY}\n") and "\x1b" not in printed
    lines = journal(tmp_path)
    assert [line["type"] for line in lines] == ["run", "turn", "turn", "summary"]
    assert lines[1]["outcome"] == "answered" and lines[3]["latency_ms"]["llm"]["count"] == 2
    assert lines[3]["complete_turns"] == 0
    assert not any(word in json.dumps(lines) for word in ("Quokka", "zebra", "duck", KEY))


def test_a_recording_is_heard_at_its_own_speed(server, tmp_path, recognizer):
    samples = voice.script("What time is it?")
    (tmp_path / "ask.wav").write_bytes(files.wav_bytes(Audio(samples, 16_000)))
    scripted(tmp_path, "wav: ask.wav\nThanks")
    (_, heard), _, (_, typed) = server.histories()[-1]
    assert "time is it" in heard and typed == "Thanks"
    parts = journal(tmp_path)[1]["latency_ms"]
    assert parts["endpointing"] > 0 and parts["tts"] is None


def test_a_failure_is_written_too_without_the_servers_words(server, tmp_path):
    server.fail("chat", None, refusal(400, "I can't read Quokka"))
    with pytest.raises(RemoteError, match="HTTP 400"):
        scripted(tmp_path, "Hello\nQuokka")
    *_, failed, summary = journal(tmp_path)
    assert (failed["outcome"], summary["exit_code"]) == ("failed", 3)
    assert "Quokka" not in (tmp_path / "out").read_text()


def test_a_server_that_accepts_and_never_answers_ends_in_exit_3(server, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as deaf, pytest.raises(RemoteError, match="did not start"):
        monkeypatch.setenv("VOCAL_LLM_BASE_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
        scripted(tmp_path, "Hello", "--provider-timeout-ms", 300)
    assert journal(tmp_path)[-1]["exit_code"] == 3


def test_out_never_replaces_the_script(server, tmp_path):
    with pytest.raises(VocalError, match="overwrite"):
        scripted(tmp_path, "Hello", "--out", tmp_path / "script.txt")
    assert (tmp_path / "script.txt").read_text() == "Hello"


def test_probe(server, capsys, monkeypatch):
    server.say(0.2, "One two")
    command("probe", "--json")
    result = json.loads(capsys.readouterr().out)
    assert (
        result["streaming"] and result["authentication"] == "key accepted" and result["first_token_ms"] >= 200
    )
    server.say("Everything")
    command("probe")
    assert "streaming: no" in capsys.readouterr().out
    monkeypatch.setenv("VOCAL_LLM_API_KEY", "wrong")
    with pytest.raises(RemoteError, match="refused the key"):
        command("probe")
    monkeypatch.delenv("VOCAL_LLM_BASE_URL")
    with pytest.raises(VocalError, match="No language model"):
        command("probe")


def test_stop_cancels_the_stream_and_piped_lines_wait_their_turn(server):
    server.say("Partly", STALL)
    with chatting("--text", "--show-states") as (chat, until):
        chat.stdin.write("One\n")
        shown = "You: One\nAssistant: Partly"
        assert chat.stdout.read(len(shown)) == shown
        chat.stdin.write("/stop\n")
        assert server.hung_up.wait(10)
        chat.stdin.write("/oops\nTwo\nThree\n/quit\nFour\n")
        until("There is no command /oops")
        assert chat.wait(30) == 0
    assert [text for _, text in server.histories()[-1]] == ["One", "Partly", "Two", USUAL_REPLY, "Three"]


@pytest.mark.live
def test_a_spoken_chat_with_an_interruption_and_a_pause(server, room, service, tmp_path):
    story = (
        "Once there was a keeper who lived in a lighthouse on a rock and counted the ships. It ended well. "
    )
    server.say(story, STALL)
    server.say("Fine.")
    ask, protest = voice.script("Can you tell me a story?"), voice.script("Can you tell me the time instead?")
    arguments = ("--user-first", "--show-states", "--out", tmp_path / "out")
    with chatting(*arguments, env=room.environment | service.environment) as (chat, until):
        until("listening")
        room.say(ask)
        until("speaking")  # While the model is still at it.
        time.sleep(1.5)
        room.say(protest)
        assert server.hung_up.wait(20)
        until("thinking"), until("listening")
        chat.stdin.write("/pause\n")
        until("paused")
        assert room.streams() == 0
        chat.stdin.write("/resume\n")
        until("listening")
        assert room.streams() == 2
        chat.stdin.write("/quit\n")
        assert chat.wait(30) == 0
    (_, first), (_, heard), (_, second) = server.histories()[-1]
    assert "story" in first and "time" in second
    assert heard and story.startswith(heard) and "ended" not in heard
    _, cut, whole, summary = journal(tmp_path)
    assert (cut["outcome"], whole["outcome"], summary["complete_turns"]) == ("interrupted", "answered", 2)
    assert min(whole["latency_ms"].values()) >= 0


def test_text_takes_a_script_of_typed_lines_alone(server, tmp_path):
    (tmp_path / "ask.wav").write_bytes(files.wav_bytes(Audio(silence(1600), 16_000)))
    with pytest.raises(VocalError, match="has a recording"):
        scripted(tmp_path, "wav: ask.wav", "--text")


@pytest.mark.live
def test_a_typed_script_with_spoken_replies(server, room, service, tmp_path):
    (tmp_path / "script.txt").write_text("Hello")
    server.say("Fine.")
    arguments = ("--text", "--speak", "--script", tmp_path / "script.txt")
    with room.tap("speaker") as tap:
        done = commands.vocal("chat", *arguments, env=room.environment | service.environment)
    assert (done.returncode, done.stdout) == (0, "You: Hello\nAssistant: Fine.\n") and tap.sounding(0.02)


@pytest.mark.skipif("REAL_MODEL_URL" not in os.environ, reason="opt-in: see references/chat.md")
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_with_a_real_model(protocol, tmp_path):
    variables = {
        "VOCAL_LLM_BASE_URL": os.environ["REAL_MODEL_URL"],
        "VOCAL_LLM_PROTOCOL": protocol,
        "VOCAL_LLM_MODEL": "SmolLM2-135M-Instruct",
    }
    assert "streaming: yes" in commands.vocal("probe", env=variables).stdout
    question = Audio(voice.script("What is the capital of France?"), 16_000)
    (tmp_path / "ask.wav").write_bytes(files.wav_bytes(question))
    (tmp_path / "script.txt").write_text("wav: ask.wav")
    done = commands.vocal("chat", "--script", tmp_path / "script.txt", "--no-speak", env=variables)
    print(done.stdout, done.stderr)
    assert done.returncode == 0 and "Paris" in done.stdout
