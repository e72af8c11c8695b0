"""The real Parakeet, on a synthetic voice and on recorded people."""

import itertools
import json
import shutil
from concurrent.futures import CancelledError

import numpy as np
import pytest

from support.voice import script
from vocal.audio import files
from vocal.audio.samples import count, join, peak, silence
from vocal.errors import UnavailableError, UsageError
from vocal.providers import models
from vocal.providers.base import FOREIGN, UNCLEAR, until_stale
from vocal.providers.parakeet import engine
from vocal.providers.parakeet.engine import Parakeet
from vocal.providers.parakeet.network import Network
from vocal.providers.parakeet.tokens import Token, folded
from vocal.text.fillers import words
from vocal_bench.evidence import Evidence
from vocal_bench.who.room import Room


def in_a_turn(samples):
    """With the room before it and the start of the pause after it, as a session gives it."""
    padded = join([silence(count(0.5)), samples, silence(count(0.1))])
    return padded + np.random.default_rng(0).normal(0, peak(samples) / 1000, len(padded)).astype(np.float32)


def speaking(parakeet, language):
    other = Parakeet(language)
    other.share(parakeet)
    return other


def test_words_come_in_order_with_times_and_confidences(parakeet):
    samples = script(0.5, "Please run the tests again.", 0.6, "Then tell me what failed.")
    heard = parakeet.transcribe(samples, timestamps=True)
    assert words(heard.text) == words("please run the tests again then tell me what failed")
    assert heard.text == " ".join(word.text for word in heard.words)
    assert heard.text == " ".join(segment.text for segment in heard.segments)
    assert all(0.3 < word.confidence <= 1 and word.start_s <= word.end_s for word in heard.words)
    assert all(one.end_s <= later.start_s for one, later in itertools.pairwise(heard.words))
    assert 0.4 < heard.words[0].start_s < 0.8 and len(samples) / 16000 - heard.words[-1].end_s < 0.8


def test_a_clip_may_be_longer_than_the_encoder_takes(parakeet):
    heard = parakeet.transcribe(in_a_turn(script("Open the first window.", 31, "Close the second door.")))
    assert words(heard.text) == words("Open the first window. Close the second door.")
    assert 32 < heard.words[4].start_s < 34


@pytest.mark.parametrize("length", [0, 1, 700, 1280, 2000, 16000])
def test_silence_and_hiss_of_any_length_give_no_words(parakeet, length):
    hiss = np.random.default_rng(0).normal(0, 0.01, length).astype(np.float32)
    assert parakeet.transcribe(silence(length)).text == parakeet.transcribe(hiss).text == ""


@pytest.mark.parametrize(
    ("said", "terms"),
    [
        ("Claude, please try that again.", []),
        ("Claude, it's me.", []),
        ("Claude.", []),
        ("Please stop.", []),
        ("Deploy it to the cloud.", []),
        ("Cloud storage is full.", []),
        ("Remove the docs folder.", ["tox"]),
        ("Commit it with the rest.", ["committed"]),
        ("Send it to Daniel.", ["Danielle"]),
        ("Send it to Danielle.", ["Danielle"]),
        ("Restart key cloak.", ["Keycloak"]),
    ],
)
def test_an_expected_word_is_found_and_spoils_no_other(parakeet, spoken, said, terms):
    heard = parakeet.follow(in_a_turn(spoken(said)), terms=terms, name="Claude")
    assert folded(heard.text) == folded(said)


@pytest.mark.parametrize(
    ("clip", "terms", "right"),
    [
        ("128282e4", ["Americano"], "brew a coffee"),
        ("1a3b706a", ["Zitadel", "Traefik", "Postgres"], "mocha with"),
    ],
)
def test_terms_that_were_not_said_change_nothing(parakeet, speech_dir, clip, terms, right):
    samples = files.read(speech_dir / f"commands/{clip}.flac")
    heard = parakeet.transcribe(samples, terms=terms)
    assert right in heard.text.lower() and words(heard.text) == words(parakeet.transcribe(samples).text)


@pytest.mark.parametrize("name", ["Jarvis", "Computer"])
def test_peoples_lone_calls_come_out_as_the_name_once(parakeet, speech_dir, name):
    clips = sorted((speech_dir / "names").glob(f"{name.lower()}-*"))[:8]
    heard = [words(parakeet.follow(in_a_turn(files.read(clip)), name=name).text) for clip in clips]
    assert heard.count([name.lower()]) >= 7 and all(len(said) == 1 for said in heard)


def test_peoples_lone_answers_are_right_and_a_no_is_never_a_yes(parakeet, speech_dir):
    right = 0
    for answer in ("yes", "no", "stop"):
        for clip in sorted((speech_dir / "answers").glob(f"{answer}-*"))[:10]:
            heard = parakeet.transcribe(in_a_turn(files.read(clip)))
            right += words(heard.text) == [answer]
            agrees = folded(heard.text) in ("yes", "yeah", "yep", "okay", "mmhmm") and heard.confidence >= 0.5
            assert answer == "yes" or not agrees, clip.name
    assert right >= 25


def test_lone_digits_come_out_as_digits_and_in_english(parakeet, speech_dir):
    clips = sorted((speech_dir / "words").glob("*.flac"))[::3]
    heard = [parakeet.transcribe(in_a_turn(files.read(clip))).text for clip in clips]
    assert sum(words(text) == clip.stem.split("-")[:1] for text, clip in zip(heard, clips, strict=True)) >= 9


def test_a_string_of_digits_keeps_its_repeats(parakeet, spoken):
    heard = parakeet.transcribe(in_a_turn(spoken("four four two seven seven seven one.")))
    assert folded(heard.text) in ("fourfourtwosevensevensevenone", "4427771")


def test_kitchen_noise_gives_no_words(parakeet, speech_dir):
    noise = files.read(speech_dir / "kitchen.flac")
    bits = [noise[count(at_s) : count(at_s + 0.8 + at_s / 20)] for at_s in range(0, 54, 6)]
    assert [parakeet.follow(bit, name="Claude").text for bit in bits] == [""] * len(bits)


def test_speech_that_the_model_skips_is_heard_again(parakeet, speech_dir):
    """Cut in the middle of a word, this clear order gives nothing at the first try."""
    manifest = (
        json.loads(line) for line in (speech_dir / "commands/manifest.jsonl").read_text().splitlines()
    )
    end_s = next(row["speech_end"] for row in manifest if row["id"] == "0c6a26aa") + 0.1
    samples = files.read(speech_dir / "commands/0c6a26aa.flac")[count(end_s - 3.2) : count(end_s)]
    assert "a lot of milk" in parakeet.transcribe(samples).text


def test_speech_that_gives_no_words_at_any_try_is_marked(parakeet, spoken, monkeypatch):
    monkeypatch.setattr("vocal.providers.parakeet.search.Search.run", lambda *_: ())
    for said in ("Stop.", "Please run the tests again and tell me what failed."):
        heard = parakeet.transcribe(in_a_turn(spoken(said)))
        assert heard.text == UNCLEAR == heard.segments[0].text and 0.3 < heard.segments[0].start_s < 0.8


@pytest.mark.parametrize("language", ["auto", "de", "en"])
def test_german_is_written_as_german_whatever_is_set(parakeet, speech_dir, language):
    manifest = map(json.loads, (speech_dir / "languages/manifest.jsonl").read_text().splitlines())
    row = min((row for row in manifest if row["language"] == "de"), key=lambda row: len(row["text"]))
    heard = speaking(parakeet, language).transcribe(files.read(speech_dir / "languages" / row["audio"]))
    assert len(set(words(row["text"])) & set(words(heard.text))) >= 0.75 * len(set(words(row["text"])))


@pytest.mark.parametrize(("language", "allowed"), [("en", [1, 0, 0]), ("uk", [1, 1, 0]), ("auto", [1, 1, 1])])
def test_a_set_language_bars_other_scripts(parakeet, language, allowed):
    tokens = parakeet._ear._tokens
    assert [
        not tokens.barred(language)[tokens.of(word)].any() for word in ("stop", "стоп", "στοπ")
    ] == allowed


def test_a_sentence_in_a_barred_script_is_marked(parakeet, spoken, monkeypatch):
    """With no recording in Russian at hand, Latin letters stand in for the barred script."""
    tokens = parakeet._ear._tokens
    latin = np.array([*(letters.isascii() and letters.isalpha() for letters in tokens.letters), False])
    monkeypatch.setattr(tokens, "barred", lambda language: latin)
    assert FOREIGN in parakeet.transcribe(spoken("Please run the tests again and tell me what failed.")).text


@pytest.mark.parametrize(
    ("forced", "frames_each", "expected"),
    [
        ("pozhaluistazapustitesty", 4, f"Now {FOREIGN} please"),
        ("po zha lui sta za pus ti", 4, f"Now {FOREIGN} please"),
        ("Jarvis", 1, "Now Jarvis please"),
    ],
)
def test_the_mark_does_not_depend_on_how_the_stand_ins_fall_into_words(
    parakeet, forced, frames_each, expected
):
    ear, found = parakeet._ear, []
    for text in ("Now", forced, "please"):
        for token in ear._tokens.of(text):
            found.append(Token(token, len(found) * frames_each, frames_each, 0.0, text == forced))
    heard = ear._words(found, np.ones(count(10), np.float32))
    assert " ".join(word.text for word in heard) == expected


def test_a_language_that_it_does_not_know_is_refused_before_any_download():
    with pytest.raises(UsageError, match="does not know the language ja"):
        Parakeet("ja").install()


def test_a_stale_pass_stops_inside_the_encoder(parakeet, monkeypatch):
    finished, encode = [], Network.encode
    monkeypatch.setattr(Network, "encode", lambda *given: finished.append(encode(*given)))
    asked_at = itertools.count()
    hiss = np.random.default_rng(0).normal(0, 0.1, count(29)).astype(np.float32)
    with pytest.raises(CancelledError), until_stale(lambda: next(asked_at) > 4):
        parakeet.transcribe(hiss)
    assert not finished


def test_a_conversion_that_mishears_the_known_clip_is_not_kept(parakeet, tmp_path, monkeypatch):
    good = parakeet.install()

    def download(repo, names, into):
        into.mkdir()
        (into / "tokenizer.json").symlink_to(good / "tokenizer.json")

    def convert(checkpoint, into):
        for file in (*good.glob("*.onnx"), good / "encoder.data", good / "predictor.data"):
            shutil.copy(file, into)
        (into / "joint.data").write_bytes(bytes((good / "joint.data").stat().st_size))

    monkeypatch.setattr("vocal.paths.cache_dir", lambda: tmp_path)
    monkeypatch.setattr(models, "download", download)
    monkeypatch.setattr(engine.convert, "convert", convert)
    with pytest.raises(UnavailableError, match="does not work on this machine"):
        Parakeet("en").install()
    assert not models.is_installed(Parakeet.cache_name)
    shutil.rmtree(tmp_path)


def test_a_sentence_after_a_full_stop_is_not_skipped(parakeet, speech_dir):
    room = Room(speech_dir, Evidence("parakeet"))
    (recording,) = (one for one in room.recordings("talk") if "get the travel time" in one.text.lower())
    sound = room.heard(recording)
    (last,) = (word for word in parakeet.follow(sound).words if word.text.lower().startswith("perfect"))
    for early_s in (0.8, 0.9, 1.0, 1.1):
        part = sound[count(last.end_s - early_s) :]
        heard = parakeet.follow(part, before="Perfect, thank you so much. Okay, perfect.", from_s=early_s)
        assert "travel time" in heard.text


def test_no_words_are_written_twice_where_two_passes_meet(parakeet, speech_dir):
    room = Room(speech_dir, Evidence("parakeet"))
    (recording,) = (one for one in room.recordings("read") if "how much shocked" in one.text.lower())
    sound = room.heard(recording)
    (next_word,) = (word for word in parakeet.follow(sound).words if word.text == "shocked")
    part = sound[count(next_word.start_s - 1.4) :]
    for from_s in (1.04, 1.12, 1.2):  # A pass may place the end of its last word that early.
        heard = parakeet.follow(part, before="much afraid of showing him how much", from_s=from_s)
        assert heard.text.startswith("shocked I was")
