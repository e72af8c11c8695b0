"""What a chat adds to a turn, and whether the realtime endpoint keeps its clients apart.

`converse` and `vocal chat` hear the same clips in a virtual room. The model answers at once, so the
difference between them is vocal's own.
"""

import json
import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from vocal import launch, progress
from vocal.audio import files
from vocal.audio.samples import Samples, count
from vocal.chat.latency import PARTS
from vocal.errors import VocalError
from vocal.providers import recognizers
from vocal.settings import Settings
from vocal_bench import realtime_clients, scores
from vocal_bench.corpus import Clip
from vocal_bench.evidence import Evidence, Series
from vocal_bench.live_turn import LiveTurn
from vocal_bench.virtual_room import VirtualRoom

REPLY = "I can help with that. Tell me more."
_AUDIBLE = 0.005
_FLAGS = ("--no-cues", "--max-wait", "10")
"""A cue would be taken for the reply's first sound."""


class _InstantModel(BaseHTTPRequestHandler):
    """The benchmark's zero point: a model that takes no time."""

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        chunk = {"choices": [{"index": 0, "delta": {"content": REPLY}, "finish_reason": "stop"}]}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def _servers(folder: Path, settings: Settings) -> Iterator[tuple[str, dict[str, str]]]:
    """A service of the benchmark's own: its URL, and the variables that lead to it and to the model."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _InstantModel) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        variables = {
            "VOCAL_RUNTIME_DIR": str(folder),
            "VOCAL_PROFILE": settings.profile or "",
            "VOCAL_TOKEN": os.urandom(16).hex(),
            "VOCAL_USE_SERVICE": "true",
            "VOCAL_LLM_PROTOCOL": "openai_chat",
            "VOCAL_LLM_BASE_URL": f"http://127.0.0.1:{model.server_port}/v1",
            "VOCAL_LLM_MODEL": "instant",
            "VOCAL_LLM_KEY_VARIABLE": "VOCAL_LLM_API_KEY",
            "VOCAL_LLM_API_KEY": "none",
        }
        words, inherited = launch.command("serve", "--quiet")
        with subprocess.Popen(words, env=inherited | variables, stdout=subprocess.PIPE, text=True) as service:
            try:
                assert service.stdout
                if not (url := service.stdout.readline().strip()):
                    raise VocalError("The service did not start.", "Run `vocal serve`.")
                yield url, variables
            finally:
                service.terminate()
                model.shutdown()


def _say(room: VirtualRoom, turn: LiveTurn, samples: Samples, end_s: float) -> tuple[float, list[float]]:
    """When the last word reached the microphone, and when the speaker sounded."""
    turn.wait_for_listening()
    with room.tap("mouth") as mouth, room.tap("speaker") as speaker:
        with room.playing(samples) as player:
            code = turn.wait(90)
            player.wait()
        if code:
            raise VocalError(f"The turn failed: {turn.stderr.strip()}", "Run `vocal doctor`.")
        return mouth.time_of(mouth.find(samples) + count(end_s)), speaker.sounding(_AUDIBLE)


def _pair(room: VirtualRoom, variables: Mapping[str, str], clip: Clip, out: Path) -> dict[str, float]:
    samples, end_s = files.read(clip.path), clip.fields["speech_end"]
    with LiveTurn(variables, *_FLAGS, command=launch.command("converse")[0]) as turn:
        last_word_at, _ = _say(room, turn, samples, end_s)
        transcript_s = turn.exited_at - last_word_at
    chat = launch.command("chat", "--user-first", "--turns", "1", "--out", str(out))[0]
    with LiveTurn(variables, *_FLAGS, command=chat) as turn:
        last_word_at, sounding = _say(room, turn, samples, end_s)
    # A pause within the clip ended the turn, which `bench turn` counts. It has no wait to compare.
    if transcript_s < 0 or not sounding or sounding[0] < last_word_at:
        return {}
    parts = json.loads(out.read_text().splitlines()[1])["latency_ms"]
    sound_s = sounding[0] - last_word_at
    return {
        "transcript_ms": 1000 * transcript_s,
        "first_sound_ms": 1000 * sound_s,
        "added_ms": 1000 * (sound_s - transcript_s),
        **{f"{part}_ms": parts[part] for part in (*PARTS, "total")},
    }


def _report(evidence: Evidence) -> None:
    names = {
        "transcript_ms": "converse: last word to transcript",
        "first_sound_ms": "chat: last word to first sound",
        "added_ms": "chat minus converse, clip by clip",
        **{f"{part}_ms": f"chat's own figure: {part}" for part in (*PARTS, "total")},
    }
    columns = {measure: evidence.warm("chat", measure, cut_off=False) for measure in names}
    evidence.table(
        "With a model that answers at once",
        [
            {
                "measure": names[measure],
                "clips": len(values),
                **{f"p{rank} (ms)": scores.percentile(values, rank) for rank in (50, 95)},
            }
            for measure, values in columns.items()
        ],
    )
    points = Series("clips", columns["transcript_ms"], columns["first_sound_ms"])
    evidence.plot("Chat against converse", "to transcript (ms)", "to first sound (ms)", [points])


def run(evidence: Evidence, settings: Settings, clips: Sequence[Clip], turns: int, clients: int) -> None:
    recognizers.wait(settings)
    evidence.candidate("chat", settings, llm="instant")
    with tempfile.TemporaryDirectory() as name, _servers(Path(name), settings) as (url, variables):
        token = variables["VOCAL_TOKEN"]
        # Also warms the service, which the timed turns are not meant to wait for.
        realtime_clients.run(evidence, url, token, [files.read(clip.path) for clip in clips[:clients]])
        if not turns:
            return
        with VirtualRoom() as room, progress.task("Turns", len(clips[:turns])) as report_done:
            for done, clip in enumerate(clips[:turns], 1):
                with evidence.attempt("chat", clip.id):
                    measures = _pair(room, variables | room.environment, clip, Path(name) / "out.jsonl")
                    evidence.record("chat", clip.id, cold=False, cut_off=not measures, **measures)
                report_done(done)
        _report(evidence)
