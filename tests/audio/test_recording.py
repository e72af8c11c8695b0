"""Files that a player plays, though they are not as an encoder would leave them."""

import io
import tracemalloc
import wave
from types import SimpleNamespace

import av
import numpy as np
import pytest

from support.commands import vocal
from vocal.audio import files
from vocal.audio import recording as recordings
from vocal.audio.samples import Audio, count, join, peak, silence, to_pcm16
from vocal.errors import VocalError
from vocal.providers import longform
from vocal.text.fillers import words

FIRST, SECOND = "Please run the tests again.", "The kitchen window is open."


def muxed(container, codec, *tracks, picture=False, languages=()):
    """Each track is a list of (start in seconds, samples at 16 kHz)."""
    file = io.BytesIO()
    with av.open(file, "w", format=container) as out:
        video = out.add_stream("mpeg4", rate=1, width=32, height=32) if picture else None
        streams = [out.add_stream(codec, rate=16_000, layout="mono") for _ in tracks]
        for stream, language in zip(streams, languages, strict=False):
            stream.metadata["language"] = language
        if video:
            out.mux(video.encode(av.VideoFrame(32, 32, "yuv420p")) + video.encode(None))
        for stream, parts in zip(streams, tracks, strict=True):
            # The encoder would close the gaps, so its packets are moved afterwards.
            frame = av.AudioFrame.from_ndarray(join(samples for _, samples in parts)[None], "flt", "mono")
            frame.sample_rate, frame.pts = 16_000, 0
            offsets_s = np.cumsum([0, *(len(samples) / 16_000 for _, samples in parts[:-1])])
            for packet in stream.encode(frame) + stream.encode(None):
                part = max(0, np.searchsorted(offsets_s, float(packet.pts * packet.time_base), "right") - 1)
                shift = round((parts[part][0] - offsets_s[part]) / packet.time_base)
                packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                out.mux(packet)
    return file.getvalue()


def wav(*channels):
    file = io.BytesIO()
    with wave.open(file, "wb") as out:
        out.setparams((len(channels), 2, 16_000, 0, "NONE", ""))
        out.writeframes(to_pcm16(np.stack(channels, axis=1)))
    return file.getvalue()


@pytest.fixture
def hear(recognizer):
    def heard(data):
        with files.Recording(io.BytesIO(data)) as recording:
            return longform.transcribe(recording, recognizer, timestamps=True)

    return heard


def test_the_quieter_side_of_a_call_is_brought_up_and_heard(spoken, hear):
    near, far = spoken(FIRST), spoken(SECOND) / 4
    call = wav(np.pad(near, (0, len(far))), np.pad(far, (len(near), 0)))
    assert peak(files.read(io.BytesIO(call))[len(near) :]) == pytest.approx(peak(near), rel=0.2)
    assert words(hear(call).text) == words(f"{FIRST} {SECOND}")


@pytest.mark.parametrize("gains", [(1, 1), (1, -1), (0, 0, 1, 0)])
def test_copies_of_one_channel_give_that_channel(spoken, gains):
    mixed = files.read(io.BytesIO(wav(*(gain * spoken(FIRST) for gain in gains))))
    assert peak(mixed - spoken(FIRST)) < 0.01


def test_joined_mp3s_are_read_whole(tmp_path, spoken, hear):
    for name, text, rate_hz in [("a.mp3", FIRST, 44_100), ("b.mp3", SECOND, 22_050)]:
        files.write(tmp_path / name, [Audio(np.pad(spoken(text), 8000), 16_000).at(rate_hz)])
    joined = (tmp_path / "a.mp3").read_bytes() + (tmp_path / "b.mp3").read_bytes()
    assert words(hear(joined).text) == words(f"{FIRST} {SECOND}")


def test_an_mp3_that_goes_on_at_a_higher_bit_rate_is_not_taken_for_cut_off(tmp_path, spoken, hear):
    for text, layout, bit_rate in [(FIRST, "mono", 32_000), (SECOND, "stereo", 160_000)]:
        with av.open(tmp_path / f"{layout}.mp3", "w") as out:
            stream = out.add_stream("libmp3lame", rate=16_000, layout=layout, bit_rate=bit_rate)
            frame = av.AudioFrame.from_ndarray(np.pad(spoken(text), 8000)[None], "flt", "mono")
            frame.sample_rate, frame.pts = 16_000, 0
            out.mux(stream.encode(frame) + stream.encode(None))
    joined = (tmp_path / "mono.mp3").read_bytes() + (tmp_path / "stereo.mp3").read_bytes()
    assert words(hear(joined).text) == words(f"{FIRST} {SECOND}")


def test_a_gap_in_the_timestamps_loses_neither_words_nor_time(spoken, hear):
    data = muxed("webm", "libopus", [(0, np.pad(spoken(FIRST), (0, 8000))), (30, spoken(SECOND))])
    heard = hear(data)
    assert words(heard.text) == words(f"{FIRST} {SECOND}")
    assert heard.segments[-1].start_s == pytest.approx(30, abs=0.5)
    assert len(files.read(io.BytesIO(data))) < count(6)


@pytest.mark.parametrize("picture", [True, False])
def test_subtitles_start_where_the_audio_does(spoken, hear, picture):
    (segment,) = hear(muxed("matroska", "flac", [(5, spoken(FIRST))], picture=picture)).segments
    assert segment.start_s == pytest.approx(5, abs=0.5)


def test_faint_speech_on_a_constant_offset_is_heard(spoken, hear):
    assert words(hear(wav(spoken(FIRST) / 100 + 0.3)).text) == words(FIRST)


@pytest.mark.parametrize("declared", [0, 3200])
def test_a_wav_is_read_past_a_stale_length(spoken, declared):
    data = wav(spoken(FIRST))
    stale = data[:40] + declared.to_bytes(4, "little") + data[44:]
    assert len(files.read(io.BytesIO(stale))) == len(spoken(FIRST))


def test_the_tags_after_a_wav_are_not_sound():
    assert len(files.read(io.BytesIO(wav(silence(8000)) + b"LIST\4\0\0\0INFO"))) == 8000


def test_a_silent_default_track_gives_way_to_one_with_sound(spoken, hear):
    data = muxed("matroska", "flac", [(0, silence(count(3)))], [(0, spoken(FIRST))], picture=True)
    assert words(hear(data).text) == words(FIRST)


@pytest.mark.parametrize(("container", "codec"), [("mp4", "aac"), ("matroska", "flac")])
def test_a_speaker_on_each_track_is_heard_in_order(spoken, hear, container, codec):
    late = np.pad(spoken(SECOND) / 3, (len(spoken(FIRST)) + 8000, 0))
    heard = hear(muxed(container, codec, [(0, spoken(FIRST))], [(0, late)], picture=True))
    assert words(heard.text) == words(f"{FIRST} {SECOND}")


def test_tracks_stay_in_step_and_a_copy_is_not_doubled(spoken):
    first, second = spoken(FIRST), spoken(SECOND)
    mixed = files.read(io.BytesIO(muxed("matroska", "flac", [(0, first)], [(0, first)], [(5, second)])))
    assert peak(mixed[: len(first)] - first) < 0.01
    assert len(mixed) == count(5) + len(second)


def test_a_track_in_another_language_is_left_out_with_a_note(spoken, caplog):
    data = muxed("matroska", "flac", [(0, spoken(FIRST))], [(0, spoken(SECOND))], languages=["eng", "ger"])
    assert peak(files.read(io.BytesIO(data)) - spoken(FIRST)) < 0.01
    assert "2 audio tracks, and vocal reads track 1" in caplog.text


@pytest.mark.parametrize("kind", ["wav", "aiff"])
@pytest.mark.parametrize("missing_bytes", [1, 44, 4096])
def test_a_file_that_is_a_little_shorter_than_its_header_is_whole(tmp_path, spoken, kind, missing_bytes):
    files.write(path := tmp_path / f"short.{kind}", [Audio(spoken(FIRST), 16_000)])
    path.write_bytes(path.read_bytes()[:-missing_bytes])
    assert len(files.read(path)) == len(spoken(FIRST)) - (missing_bytes + 1) // 2


def test_a_wav_that_has_lost_only_its_tags_is_whole():
    data = wav(silence(8000))
    assert len(files.read(io.BytesIO(data[:4] + (10**6).to_bytes(4, "little") + data[8:]))) == 8000


def test_a_pipe_past_its_limit_is_refused_without_being_held_in_memory(monkeypatch):
    monkeypatch.setattr(recordings, "MAX_PIPE_BYTES", 50_000_000)
    endless = SimpleNamespace(seekable=lambda: False, read=bytes)
    tracemalloc.start()
    try:
        with pytest.raises(VocalError, match="for a pipe"):
            files.Recording(endless)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("level", "cause"), [(0, "it is silent"), (0.3, "it has sound")])
def test_an_empty_transcript_is_explained(tmp_path, level, cause):
    (tmp_path / "tone.wav").write_bytes(wav(level * np.sin(np.arange(count(2)) / 5)))
    done = vocal("transcribe", tmp_path / "tone.wav")
    assert (done.returncode, done.stdout) == (0, "\n") and cause in done.stderr


def test_what_a_cut_off_file_still_has_is_printed_with_the_error(tmp_path, spoken):
    (tmp_path / "cut.wav").write_bytes(wav(np.pad(spoken(FIRST), (0, count(5))))[: -2 * count(4)])
    done = vocal("transcribe", tmp_path / "cut.wav")
    assert (done.returncode, words(done.stdout)) == (1, words(FIRST)) and "cut off" in done.stderr


def test_a_gap_counts_toward_the_limit_before_it_is_filled():
    data = muxed("mpegts", "mp2", [(0, silence(count(1))), (3000, silence(count(1)))])
    with pytest.raises(VocalError, match="limit"), files.Recording(io.BytesIO(data), limit_s=60) as recording:
        list(recording.blocks())
