"""Many clients on /v1/realtime at once, each with its own recording."""

import base64
import json
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from difflib import get_close_matches
from typing import Any

from websockets.exceptions import InvalidStatus
from websockets.sync.client import ClientConnection, connect

from vocal.audio.samples import SPEECH_RATE_HZ, Audio, Samples, to_pcm16
from vocal.errors import VocalError
from vocal.service.realtime import MAX_CONNECTIONS
from vocal.service.realtime.events import RATE_HZ
from vocal_bench import scores
from vocal_bench.evidence import Evidence

_LIMIT_S = 120


def _transcribe(client: ClientConnection, samples: Samples) -> tuple[str, float]:
    """The words, and the milliseconds from the commit to them."""

    def send(kind: str, **fields: Any) -> None:
        client.send(json.dumps({"type": kind, **fields}))

    send("session.update", session={"audio": {"input": {"turn_detection": None}}})
    pcm = to_pcm16(Audio(samples, SPEECH_RATE_HZ).at(RATE_HZ).samples)
    for start in range(0, len(pcm), RATE_HZ):
        send("input_audio_buffer.append", audio=base64.b64encode(pcm[start : start + RATE_HZ]).decode())
    send("input_audio_buffer.commit")
    asked_at = time.monotonic()
    while "transcript" not in (event := json.loads(client.recv(_LIMIT_S))):
        if "error" in event:
            raise VocalError(event["error"]["message"], "See `vocal logs`.")
    return event["transcript"], 1000 * (time.monotonic() - asked_at)


def run(evidence: Evidence, url: str, token: str, recordings: Sequence[Samples]) -> None:
    """A transcript is a client's own if, of those made one at a time, it is nearest to that client's.

    Equality is too strict: the second sending meets the resampler in another phase, which can change a word.
    """
    with ExitStack() as stack:

        def join() -> ClientConnection:
            address = f"{url.replace('http', 'ws', 1)}/realtime?intent=transcription"
            headers = {"Authorization": f"Bearer {token}"}
            return stack.enter_context(
                connect(address, additional_headers=headers, proxy=None, open_timeout=_LIMIT_S)
            )

        clients = [join() for _ in range(MAX_CONNECTIONS)]
        try:
            join()
            beyond = "accepted"
        except InvalidStatus as error:
            beyond = (
                f"HTTP {error.response.status_code}, Retry-After {error.response.headers.get('Retry-After')}"
            )
        alone = list(map(_transcribe, clients, recordings))
        with ThreadPoolExecutor(len(recordings)) as pool:
            together = list(pool.map(_transcribe, clients, recordings))
    for number, ((wanted, alone_ms), (got, together_ms)) in enumerate(zip(alone, together, strict=True), 1):
        own = bool(got) and get_close_matches(got, [text for text, _ in alone], 1) == [wanted]
        evidence.record("realtime", f"client {number}", own=own, alone_ms=alone_ms, together_ms=together_ms)
        if not own:
            evidence.fail("realtime", f"client {number}", "Its transcript was empty or not its own.")
    if not beyond.startswith("HTTP 429"):
        evidence.fail("realtime", "beyond the limit", beyond)
    row = {
        "clients": len(recordings),
        "own transcripts": sum(evidence.warm("realtime", "own")),
        "alone p50 (ms)": scores.percentile([ms for _, ms in alone], 50),
        "together p50 (ms)": scores.percentile([ms for _, ms in together], 50),
    }
    evidence.table("Realtime clients at once", [{**row, f"connection {MAX_CONNECTIONS + 1}": beyond}])
