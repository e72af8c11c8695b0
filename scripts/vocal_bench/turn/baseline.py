"""The common way to end a turn: WebRTC VAD at level 3, one second of silence, then stock Whisper."""

import time

from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, join, silence, to_pcm16
from vocal.providers.whisper.on_ctranslate2 import CTranslate2Whisper
from vocal_bench.virtual_room import hiss

_FRAME = count(0.03)
_SILENCE = count(1.0)
_SHORTEST = count(2.0)
_LEAD = count(0.5)


class Baseline:
    """Its model is already loaded, and it pays nothing for devices or for a process's exit."""

    def __init__(self) -> None:
        from faster_whisper import WhisperModel

        checkpoint = CTranslate2Whisper(None, "en")
        self.model_id = checkpoint.model_id
        self._model = WhisperModel(str(checkpoint.install()), device="cpu", compute_type="int8")
        self.transcribe(silence(count(1)))

    def wait_ms(self, clip: Samples, last_word: int) -> float | None:
        """From the last word to the transcript. None if it cuts the speaker off."""
        samples = join([silence(_LEAD), clip, silence(count(8))])
        samples = samples + hiss(len(samples))
        end = self.end(samples)
        waited_s = (end - _LEAD - last_word) / SPEECH_RATE_HZ
        return 1000 * (waited_s + self.transcribe(samples[:end])[1]) if waited_s >= 0 else None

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
