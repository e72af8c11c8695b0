"""The one case in which a turn's audio is stored: it could not be transcribed."""

import shlex
import time

from vocal import files, paths
from vocal.audio.files import wav_bytes
from vocal.audio.samples import SPEECH_RATE_HZ, Audio, Samples
from vocal.errors import VocalError


def named(error: BaseException) -> VocalError:
    if isinstance(error, VocalError):
        return error
    return VocalError(f"Transcription failed: {error}", "Run `vocal doctor`.")


def keep(samples: Samples, error: BaseException) -> VocalError:
    """Save what the user said, and return `error` with the way to retry added."""
    error = named(error)
    stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() // 1_000_000 % 1000:03}"
    path = paths.data_dir() / "kept" / f"{stamp}.wav"
    try:
        with files.staged(path) as staging:
            staging.chmod(0o600)
            staging.write_bytes(wav_bytes(Audio(samples, SPEECH_RATE_HZ)))
    except (OSError, VocalError):
        error.fix += f" Your audio could not be kept, since {path.parent} can't be written."
    else:
        error.fix += f" Your audio is kept: retry with `vocal transcribe {shlex.quote(str(path))}`."
    return error
