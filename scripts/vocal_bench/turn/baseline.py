"""The common way to end a turn: WebRTC VAD at level 3, one second of silence, then stock Whisper."""

import time

from vocal.audio.samples import Samples, count, silence, to_pcm16
from vocal.providers.whisper.on_ctranslate2 import CTranslate2Whisper

_FRAME = count(0.03)
_SILENCE = count(1.0)
_SHORTEST = count(2.0)


class Baseline:
    """Its model is already loaded, and it pays nothing for devices or for a process's exit."""

    def __init__(self) -> None:
        from faster_whisper import WhisperModel

        checkpoint = CTranslate2Whisper(None, "en")
        self.model_id = checkpoint.model_id
        self._model = WhisperModel(str(checkpoint.install()), device="cpu", compute_type="int8")
        self.transcribe(silence(count(1)))

    def end(self, samples: Samples) -> int:
        """Where it would stop recording: the end of `samples` if it never does."""
        import webrtcvad

        vad, last_speech = webrtcvad.Vad(3), None
        for at in range(_FRAME, len(samples) + 1, _FRAME):
            if vad.is_speech(to_pcm16(samples[at - _FRAME : at]), count(1)):
                last_speech = at
            elif last_speech and at - last_speech >= _SILENCE and at >= _SHORTEST:
                return at
        return len(samples)

    def transcribe(self, samples: Samples) -> tuple[str, float]:
        """The text, and the seconds it took."""
        began = time.perf_counter()
        segments, _ = self._model.transcribe(samples, language="en", beam_size=1)
        return "".join(segment.text for segment in segments), time.perf_counter() - began
