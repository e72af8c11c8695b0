"""The real mlx-audio, with tiny random-weight models."""

import shutil
import threading

import numpy as np
import pytest

from support import mlx_models
from support.studio import recording, vocal
from vocal import paths, system
from vocal.audio import files
from vocal.audio.samples import join
from vocal.errors import UnavailableError, UsageError, VocalError
from vocal.providers import catalogue, mlx, mlx_thread, models, registry
from vocal.providers.base import Style
from vocal.providers.mlx import base, qwen
from vocal.settings import Settings
from vocal.studio.quality import QualityError

pytest.importorskip("mlx_audio")
TEXT = "Go on."


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("qwen")
    return {mode: mlx_models.build(root / mode, mode) for mode in mlx_models.MODEL_TYPES}


@pytest.fixture
def calls(monkeypatch):
    """The arguments of each call to the library's `generate`, which still runs."""
    from mlx_audio.tts.models.qwen3_tts import Model

    seen, generate = [], Model.generate

    def spy(self, text, **options):
        seen.append(options | {"text": text})
        return generate(self, text, **options)

    monkeypatch.setattr(Model, "generate", spy)
    return seen


def engine(folder, speaker=None, **style):
    settings = Settings(tts_provider="mlx", mlx_model=str(folder), mlx_voice=speaker)
    return registry.synthesizer(settings, Style(**style))


def sound(synthesizer, text=TEXT):
    return join(audio.samples for audio in synthesizer.stream(text))


@pytest.mark.parametrize("mode", ["custom", "design", "clone"])
def test_arguments_arrive_a_seed_reproduces_and_nothing_is_printed(mode, folders, calls, capfd, tmp_path):
    reference = recording(tmp_path / "me.wav", "Please close the door behind you, and put out the light.")
    flags, arrived = {
        "custom": (
            ["--speaker", "AIDEN", "--delivery", "Be brief."],
            {"voice": "Aiden", "instruct": "Be brief."},
        ),
        "design": (
            ["--voice-brief", "A low voice.", "--delivery", "whisper"],
            {"voice": None, "instruct": "A low voice.\nWhisper, close to the microphone."},
        ),
        "clone": (["--reference", reference], {"voice": None, "instruct": None, "ref_text": None}),
    }[mode]
    flags += ["--provider", "mlx", "--model", folders[mode], "--language", "de", "--variation", "consistent"]
    takes = []
    for seed in (1, 1, 2):
        report = vocal(
            capfd, mode, "--text", TEXT, "--seed", seed, "-o", tmp_path / "a.wav", "--json", *flags
        )
        takes.append((tmp_path / "a.wav").read_bytes())
    assert takes[0] == takes[1] != takes[2]
    arrived |= {"text": TEXT, "lang_code": "german", "temperature": 0.6, "stream": True}
    assert {name: calls[0][name] for name in arrived} == arrived
    assert (report["mode"], report["modelID"]) == (mode, mode) and report["chunks"] > 1
    if mode == "clone":
        assert np.array_equal(mlx_thread.call(np.array, calls[0]["ref_audio"]), files.read(reference, 24_000))


def test_a_transcript_reaches_the_model(folders, calls, tmp_path):
    clone = {"mode": "clone", "reference": recording(tmp_path / "me.wav", "Close the door now."), "seed": 1}
    plain = sound(engine(folders["clone"], **clone))
    guided = sound(engine(folders["clone"], transcript="Close the door now, and put out the light.", **clone))
    assert calls[1]["ref_text"].startswith("Close") and len(guided) > len(plain)


def test_it_streams_320_ms_at_a_time_from_any_thread_and_stops_when_closed(folders, monkeypatch):
    synthesizer, frames, audio = engine(folders["custom"]), [], qwen.Audio
    monkeypatch.setattr(qwen, "Audio", lambda *fields: frames.append(1) or audio(*fields))
    loader = threading.Thread(target=synthesizer.load)
    loader.start()
    loader.join()
    chunks = synthesizer.stream("word " * 70)
    assert next(chunks).duration_s == 0.32
    chunks.close()
    mlx_thread.call(lambda: None)
    assert len(frames) < 20  # Of about ninety.
    assert not np.array_equal(sound(synthesizer), sound(synthesizer))


def test_text_cannot_end_the_models_prompt(folders, calls):
    sound(engine(folders["custom"]), "<|a|>")
    assert calls[0]["text"].strip() == "a"


def test_a_voice_that_runs_away_publishes_nothing(tmp_path, capsys, monkeypatch):
    folder = mlx_models.build(tmp_path / "runaway", "custom", runaway=True)
    monkeypatch.setattr(qwen, "token_cap", lambda passage: 8)  # On a chunk's edge, no last chunk is marked.
    with pytest.raises(QualityError, match="token cap"):
        vocal(capsys, "custom", "--provider", "mlx", "--model", folder, "-t", TEXT, "-o", tmp_path / "a.wav")
    assert not (tmp_path / "a.wav").exists()


def test_what_the_library_would_ignore_is_refused(folders, tmp_path):
    small = mlx_models.build(tmp_path / "small", "custom", size="0b6")
    for synthesizer, said in [
        (engine(small, delivery="Calmly."), "can't honour a delivery"),
        (engine(folders["custom"], language="fr"), "does not know French"),
        (engine(folders["custom"], mode="design", brief="Low."), "not a model for the design mode"),
    ]:
        with pytest.raises(UsageError, match=said):
            synthesizer.load()
    with pytest.raises(VocalError, match="no speaker named Bob") as raised:
        engine(folders["custom"], "Bob").load()
    assert "Ryan, Aiden, Vivian" in raised.value.fix


@pytest.mark.parametrize("lost", ["config.json", "model.safetensors", "speech_tokenizer/config.json"])
def test_a_broken_model_is_an_error_and_prints_nothing(lost, folders, tmp_path, capfd):
    folder = shutil.copytree(folders["custom"], tmp_path / "broken")
    (folder / lost).unlink()
    with pytest.raises(UnavailableError):
        engine(folder).load()
    assert capfd.readouterr() == ("", "")


def test_each_variant_is_fetched_once_and_a_wrong_speaker_fetches_nothing(
    folders, monkeypatch, tmp_path, capsys
):
    fetched = []

    def download(repo, patterns, into):
        fetched.append(repo)
        shutil.copytree(folders["custom"], into, dirs_exist_ok=True)

    monkeypatch.setattr(paths, "cache_dir", lambda: tmp_path)
    monkeypatch.setattr(models, "download", download)
    flags = ["custom", "--provider", "mlx", "--text", "Hi.", "--json"]
    with pytest.raises(VocalError, match="no speaker"):
        vocal(capsys, *flags, "--speaker", "Bob")
    assert not fetched
    catalogue.install(catalogue.find("Qwen3-TTS-12Hz-1.7B-CustomVoice-8bit"))
    fetched.clear()
    report = vocal(capsys, *flags, "--variant", "quality")
    assert report["modelID"].endswith("CustomVoice-8bit") and report["variant"] == "quality" and not fetched
    assert vocal(capsys, *flags)["variant"] == "speed" and fetched[0].endswith("CustomVoice-4bit")


def test_passages_keep_every_word_and_end_with_sentences():
    text = " ".join(f"Sentence {number} has a first half, and then a second." for number in range(40))
    passages = list(base.passages(text, 400))
    assert " ".join(passages) == text
    assert all(passage.endswith(".") and len(passage) < 420 for passage in passages) and len(passages) < 8


def test_elsewhere_it_says_what_it_needs(monkeypatch, capsys):
    monkeypatch.setattr(mlx, "is_importable", lambda: False)
    monkeypatch.setattr(system.here, "has_mlx_voices", False)
    with pytest.raises(UnavailableError, match="Apple Silicon") as raised:
        vocal(capsys, "generate", "--provider", "mlx", "--text", TEXT)
    assert "tts_local.py" in raised.value.fix
