"""No word is lost in silence, and none is made up from a hint."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from support.voice import script
from vocal.audio import files
from vocal.audio.samples import count, join, peak, silence
from vocal.cli.setup import timing
from vocal.providers import longform
from vocal.providers.base import FOREIGN, UNCLEAR
from vocal.providers.whisper import languages
from vocal.providers.whisper.on_ctranslate2 import CTranslate2Whisper
from vocal.session import notes
from vocal.text.fillers import words
from vocal.text.names import SMALL_NUMBERS
from vocal.turn import address

PARTS = (
    "The parser is slow on large files.",
    "Please measure it before you change anything.",
    "Then tell me what you found.",
)
HINTS = ["in.wav", "git", "npm", "JSON", "YAML", "API", "refactor", "repo"]


def rows(folder):
    return [json.loads(line) for line in (folder / "manifest.jsonl").read_text().splitlines()]


def spoil(whisper, monkeypatch, rewrite):
    """Let the real decoder run, and give `rewrite` its text and the request."""
    decode = whisper._loaded.decode

    def spoilt(encoded, request):
        decoded = decode(encoded, request)
        return replace(decoded, text=rewrite(decoded.text, request))

    monkeypatch.setattr(whisper._loaded, "decode", spoilt)


@pytest.mark.parametrize("part", PARTS)
def test_a_skipped_sentence_is_recovered(whisper, monkeypatch, part):
    spoil(whisper, monkeypatch, lambda text, _: text.replace(part, "") if len(text) > 100 else text)
    heard = whisper.transcribe(script(0.3, PARTS[0], 0.3, PARTS[1], 0.3, PARTS[2]))
    assert words(heard.text) == words(" ".join(PARTS))


def test_hints_are_not_written_in_place_of_speech(whisper, spoken, monkeypatch):
    spoil(whisper, monkeypatch, lambda text, request: "in.wav, git, npm." if request.hint else text)
    assert whisper.transcribe(spoken(PARTS[0]), terms=HINTS).text == PARTS[0]


def test_what_gives_no_words_is_marked_with_its_time(whisper, monkeypatch):
    spoil(whisper, monkeypatch, lambda text, _: PARTS[0] if "parser" in text else "")
    heard = longform.transcribe_blocks([script(0.3, PARTS[0], 0.4, PARTS[1], 0.3)], whisper)
    assert heard.text == f"{PARTS[0]} {UNCLEAR}"
    assert heard.segments[-1].start_s == pytest.approx(len(script(0.3, PARTS[0])) / 16_000, abs=0.8)
    assert notes.on_hearing(heard.text, {})[0].startswith("unclear:")


def test_a_change_of_speaker_loses_nothing(whisper, speech_dir):
    """Whisper stops at the second speaker here when it is given hints."""
    clips = []
    for row in rows(speech_dir / "read")[28:32]:
        samples = files.read(speech_dir / "read" / row["audio"])
        samples = samples[count(row["speech_start"]) : count(row["speech_end"] + 0.05)]
        clips.append((samples / peak(samples) / 2, row["text"]))
    heard = words(longform.transcribe_blocks([join(samples for samples, _ in clips)], whisper, HINTS).text)
    said = words(" ".join(text for _, text in clips))
    assert len(heard) > len(said) - 4


def test_digits_in_an_accent(whisper, speech_dir):
    clips = [row for row in rows(speech_dir / "words") if row["text"] in ("two", "four")]
    for row in clips:
        samples = join([silence(count(0.5)), files.read(speech_dir / "words" / row["audio"]), silence(1600)])
        assert words(whisper.transcribe(samples).text) == [row["text"]]
    assert clips


@pytest.mark.parametrize("written", ["Yay.", "Yay!", "Yah."])
def test_yeah_as_whisper_spells_it_in_an_accent(whisper, monkeypatch, written):
    spoil(whisper, monkeypatch, lambda *_: written)
    assert whisper.transcribe(script(0.4, "Yeah.", 0.1)).text == "Yeah."


@pytest.mark.parametrize("written", ["Weight.", "Wheat.", "Waite."])
def test_a_misspelt_wait_still_calls_the_agent(whisper, monkeypatch, written):
    spoil(whisper, monkeypatch, lambda *_: written)
    heard = whisper.transcribe(script(0.4, "Wait.", 0.1), terms=(address.hint("Claude"),))
    assert address.is_for_agent(heard.text, "Claude")


@pytest.mark.parametrize("said", ["What?", "White."])
def test_a_word_that_only_has_the_consonants_of_an_answer_is_not_that_answer(whisper, said):
    assert words(whisper.transcribe(script(0.4, said, 0.1)).text) != ["wait"]


@pytest.mark.parametrize("terms", [("Claude",), ("yes", "no", "confirm")])
def test_no_other_sound_becomes_a_yes_or_the_agents_name(whisper, spoken, terms):
    burst = np.random.default_rng(0).standard_normal(count(0.3)) * np.exp(-np.linspace(0, 5, count(0.3)))
    for sound in (burst.astype(np.float32) / 4, spoken("Guess."), spoken("Less."), spoken("Clock.")):
        heard = whisper.transcribe(join([silence(count(0.4)), sound]), terms=terms)
        assert not {"yes", "yeah", "confirm", "claude"} & set(words(heard.text))


@pytest.mark.parametrize("language", ["de", "es"])
def test_another_language_is_noticed(whisper, speech_dir, language):
    row = next(row for row in rows(speech_dir / "languages") if row["language"] == language)
    heard = longform.transcribe_blocks([files.read(speech_dir / "languages" / row["audio"])], whisper)
    assert heard.text == FOREIGN
    assert "--language" in notes.on_hearing(heard.text, {})[0]


def test_a_brief_answer_keeps_the_language_so_far(speech_dir, monkeypatch):
    engine = CTranslate2Whisper("tiny", "auto")
    row = next(row for row in rows(speech_dir / "languages") if row["language"] == "de")
    samples = files.read(speech_dir / "languages" / row["audio"])[count(row["speech_start"]) :]
    assert engine.transcribe(samples[: count(6)]).language == "de"
    monkeypatch.setattr(engine._loaded, "detect", lambda encoded: {"en": 0.9, "de": 0.1})
    assert engine.transcribe(samples[: count(1.5)]).language == "de"
    monkeypatch.setattr(languages, "_MEMORY_S", 0)
    assert engine.transcribe(samples[: count(1.5)]).language == "en"


@pytest.mark.parametrize(
    ("took_s", "advice"),
    [
        (0.1, "fits is openai/whisper-small.en"),
        (0.4, "It is the most"),
        (0.7, "whisper-tiny.en"),
        (2, "No model"),
    ],
)
def test_the_doctor_names_the_model_that_fits(took_s, advice):
    assert advice in timing.advice("openai/whisper-base.en", took_s, 0.5, "en")


@pytest.mark.parametrize("number", ["4007", "4000007", "5559999", "1212128"])
def test_digits_come_out_as_often_as_they_were_said(whisper, speech_dir, number):
    parts = []
    for digit in number:
        row = next(row for row in rows(speech_dir / "words") if row["text"] == SMALL_NUMBERS[int(digit)])
        samples = files.read(speech_dir / "words" / row["audio"])
        parts += [samples / peak(samples) / 2, silence(count(0.25))]
    assert words(whisper.transcribe(join([silence(count(0.4)), *parts])).text) == [number]


def test_a_word_is_not_written_more_often_than_it_was_said(whisper, monkeypatch):
    spoil(whisper, monkeypatch, lambda *_: "Stop, stop, stop, stop, stop.")
    assert words(whisper.transcribe(script(0.3, *["Stop.", 0.2] * 3)).text) == ["stop"] * 3


def test_numbers_that_were_not_said_digit_by_digit_stay(whisper, spoken):
    text = whisper.transcribe(spoken("Use port eighty eighty, and wait five thousand milliseconds.")).text
    assert re.sub(r"\D", "", text) == "80805000"


def test_a_hint_does_not_take_the_place_of_a_word_that_sounds_otherwise(whisper, spoken, monkeypatch):
    spoil(
        whisper, monkeypatch, lambda text, request: "Ask Soren about the release." if request.hint else text
    )
    heard = whisper.transcribe(spoken("Ask Shaun about the release."), terms=["Shaun", "Soren"])
    assert heard.text == "Ask Shaun about the release."


def test_a_hint_does_not_bend_a_name_that_was_right(whisper, speech_dir):
    samples = files.read(speech_dir / "read/1688-142285-0001.flac")
    assert "Mr. Hale" in whisper.transcribe(samples, terms=["Helstone"]).text
