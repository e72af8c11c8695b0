"""No word is lost in silence, and none is made up from a hint."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from support.voice import script
from vocal.audio import files
from vocal.audio.samples import count, join, peak, silence
from vocal.providers import longform
from vocal.providers.base import FOREIGN, UNCLEAR
from vocal.providers.whisper import languages
from vocal.providers.whisper.on_ctranslate2 import CTranslate2Whisper
from vocal.session import notes
from vocal.text.fillers import words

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
    unhinted = whisper.transcribe(spoken(PARTS[0])).text
    assert unhinted.startswith("The parser is slow on large")  # The last word is a close call for Whisper.
    spoil(whisper, monkeypatch, lambda text, request: "in.wav, git, npm." if request.hint else text)
    assert whisper.transcribe(spoken(PARTS[0]), terms=HINTS).text == unhinted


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


@pytest.mark.parametrize("said", ["No.", "Stop.", "Wait.", "Claude."])
def test_a_lone_word_is_heard_once(whisper, said):
    assert words(whisper.transcribe(script(0.4, said, 0.1), terms=["Claude", *HINTS]).text) == words(said)


def test_peoples_lone_answers_are_heard_and_no_other_word_is_a_yes(whisper, speech_dir):
    heard = []
    for row in rows(speech_dir / "answers")[::8]:
        samples = join([silence(count(0.3)), files.read(speech_dir / "answers" / row["audio"])])
        heard.append((row["text"], " ".join(words(whisper.transcribe(samples).text)).replace("yeah", "yes")))
    answers = [said == written for said, written in heard if said in ("yes", "no", "stop")]
    assert sum(answers) >= 0.9 * len(answers) > 0
    assert {said for said, written in heard if written == "yes"} == {"yes"}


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


def test_a_loop_is_never_passed_on(whisper, spoken, monkeypatch):
    spoil(whisper, monkeypatch, lambda text, request: text if request.avoid_loops else "The parser is " * 20)
    assert whisper.transcribe(spoken(PARTS[0])).text == PARTS[0]


def test_numbers_that_were_not_said_digit_by_digit_stay(whisper, spoken):
    text = whisper.transcribe(spoken("Use port eighty eighty, and wait five thousand milliseconds.")).text
    assert re.sub(r"\D", "", text) == "80805000"
