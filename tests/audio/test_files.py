import io
import socket

import av
import numpy as np
import pytest

from vocal.audio import files
from vocal.audio.samples import Audio, count, silence
from vocal.errors import VocalError
from vocal.providers import longform
from vocal.text.fillers import words

SENTENCE = "Please run the tests again."


def save(path, samples, container, codec, rate_hz, gains=(1,), *, video=False):
    samples = Audio(np.concatenate([silence(4000), samples, silence(4000)]), 16_000).at(rate_hz).samples
    layout = {1: "mono", 2: "stereo", 4: "quad", 6: "5.1"}[len(gains)]
    with av.open(str(path), "w", format=container) as out:
        picture = out.add_stream("mpeg4", rate=1, width=32, height=32) if video else None
        stream = out.add_stream(codec, rate=rate_hz, layout=layout)
        frame = av.AudioFrame.from_ndarray(np.outer(gains, samples).astype("float32"), "fltp", layout)
        frame.sample_rate, frame.pts = rate_hz, 0
        if picture:
            out.mux(picture.encode(av.VideoFrame(32, 32, "yuv420p")) + picture.encode(None))
        out.mux(stream.encode(frame) + stream.encode(None))
    return path


@pytest.mark.parametrize(
    ("name", "container", "codec", "rate_hz", "gains"),
    [
        ("memo.m4a", "ipod", "aac", 44_100, (1,)),
        ("LOUD.MP3", "mp3", "libmp3lame", 44_100, (1, 1)),
        ("browser.webm", "webm", "libopus", 48_000, (1,)),
        ("really-opus.wav", "ogg", "libopus", 48_000, (1,)),
        ("studio.flac", "flac", "flac", 96_000, (0, 1)),
        ("old.aiff", "aiff", "pcm_s24be", 22_050, (1, -1)),
        ("phone.wav", "wav", "pcm_mulaw", 8_000, (1,)),
        ("interface.wav", "wav", "pcm_s24le", 48_000, (0, 1, 0, 0)),
        ("faint.wav", "wav", "pcm_f32le", 16_000, (0.001,)),
        ("film.mp4", "mp4", "aac", 48_000, (0, 0, 1, 0, 0, 0)),
    ],
)
def test_audio_as_people_have_it_gives_the_same_words(
    tmp_path, recognizer, spoken, name, container, codec, rate_hz, gains
):
    path = save(tmp_path / name, spoken(SENTENCE), container, codec, rate_hz, gains, video=container == "mp4")
    with files.Recording(path) as recording:
        assert words(longform.transcribe(recording, recognizer).text) == words(SENTENCE)


@pytest.mark.parametrize("kind", ["wav", "aiff", "flac", "mp3", "m4a"])
def test_a_cut_off_file_is_named(tmp_path, spoken, kind):
    path = tmp_path / f"half.{kind}"
    files.write(path, [Audio(spoken(SENTENCE), 16_000)] * 3)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(VocalError, match="cut off"):
        files.read(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"Dear diary,\n" * 50, "not audio"),
        (files.wav_bytes(Audio(silence(0), 16_000)), "is empty"),
    ],
    ids=["empty", "text", "header"],
)
def test_what_is_not_audio_is_named(tmp_path, content, cause):
    (tmp_path / "a.mp3").write_bytes(content)
    with pytest.raises(VocalError, match=cause):
        files.read(tmp_path / "a.mp3")


def test_a_folder_and_a_missing_file_are_named(tmp_path):
    for path, cause in [(tmp_path, "is a folder"), (tmp_path / "gone.wav", "No such file")]:
        with pytest.raises(VocalError, match=cause):
            files.read(path)


@pytest.mark.parametrize(
    "head", ["#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n", "ffconcat version 1.0\nfile ", ""]
)
def test_a_playlist_is_not_followed(tmp_path, head):
    with socket.create_server(("127.0.0.1", 0)) as server:
        (tmp_path / "list.m3u8").write_text(f"{head}http://127.0.0.1:{server.getsockname()[1]}/a.mp3\n")
        with pytest.raises(VocalError, match="playlist"):
            files.read(tmp_path / "list.m3u8")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_wav_from_a_pipe_has_no_length_and_is_whole():
    data = bytearray(files.wav_bytes(Audio(silence(count(2)) + 0.1, 16_000)))
    data[4:8] = data[40:44] = b"\xff" * 4
    assert len(files.read(io.BytesIO(data))) == count(2)


def test_a_file_over_the_limit_is_refused_from_its_header():
    with pytest.raises(VocalError, match="longer than the limit"):
        files.Recording(io.BytesIO(files.wav_bytes(Audio(silence(count(61)), 16_000))), limit_s=60)


@pytest.mark.parametrize("kind", files.FORMATS)
def test_every_format_is_written_and_streamed(tmp_path, spoken, kind):
    audio = Audio(spoken(SENTENCE), 16_000).at(22_050)
    files.write(tmp_path / f"a.{kind.upper()}", [audio])
    for source in (tmp_path / f"a.{kind.upper()}", io.BytesIO(b"".join(files.encoded([audio], kind)))):
        assert len(files.read(source)) / 16_000 == pytest.approx(audio.duration_s, abs=0.15)


def test_a_failed_write_leaves_the_earlier_file_alone(tmp_path):
    def breaking():
        yield Audio(silence(16_000), 16_000)
        raise KeyboardInterrupt

    (tmp_path / "a.wav").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        files.write(tmp_path / "a.wav", breaking())
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.wav", "earlier")]
