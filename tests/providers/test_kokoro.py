import json
import logging

import numpy as np
import pytest

from support import commands
from vocal.audio import files
from vocal.audio.samples import SPEECH_RATE_HZ, Audio, count, join, peak, silence
from vocal.cli.setup import doctor
from vocal.errors import UnavailableError, VocalError
from vocal.providers import catalogue, choices, kokoro, models
from vocal.providers.kokoro import Kokoro, phonemes, speed
from vocal.providers.openai import Server
from vocal.providers.pacing import Paced
from vocal.providers.piper import Piper
from vocal.service import client
from vocal.settings import Settings


@pytest.fixture(scope="module")
def voice(kokoro_folder):
    """`voice(name, rate_wpm)`, on one loaded model."""
    (loaded := Kokoro(None, None)).load()

    def made(name=None, rate_wpm=None):
        (engine := Kokoro(name, rate_wpm)).share(loaded)
        return engine

    return made


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("vocal.paths.cache_dir", lambda: tmp_path)
    return tmp_path


def test_a_british_voice_reads_money_and_starts_at_once(voice, recognizer):
    (audio,) = voice("George").stream("It costs $45 today.")
    assert "$45 today" in recognizer.transcribe(audio.at(SPEECH_RATE_HZ).samples).text
    assert peak(audio.samples[: count(0.15, audio.rate_hz)]) > 0.01 and peak(audio.samples) <= 0.96


def test_rate_changes_the_length(voice):
    slow, fast = (voice(None, wpm).speak("The build passed.").duration_s for wpm in (120, 300))
    assert slow > 1.6 * fast


def test_every_listed_voice_is_in_the_download(kokoro_folder):
    listed = Kokoro(None, None).voices()
    assert len(listed) == 28 and listed[0].detail == "American English, female, grade A, installed"
    assert {(kokoro_folder / f"voices/{one.id}.bin").stat().st_size for one in listed} == {510 * 256 * 4}


@pytest.mark.parametrize(
    ("is_british", "said"),
    [(False, "ʤˈʌʤ, ˈWəɹ bˈʌtᵊn, ɡOz ˈI"), (True, "ʤˈʌʤ, ˈWə bˈʌtən, ɡQz ˈI")],
)
def test_phonemes_are_in_kokoros_notation(is_british, said, kokoro_folder):
    assert phonemes.of("judge (hour button) goes eye", is_british) == said
    known = json.loads((kokoro_folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    text = "The little bird's hairy loch measures 45% of your early rhythm; enjoy the croissant!"
    assert set(phonemes.of(text, is_british)) <= set(known)


def test_more_phonemes_than_the_model_takes_are_cut_between_words():
    sounds = phonemes.of("777,777,777 " * 19, False)
    runs = phonemes.runs(sounds, 510)
    assert len(runs) > 2 and max(map(len, runs)) <= 510 and " ".join(runs).split() == sounds.split()


def test_stock_phrases_are_stored_and_no_other_text_is(voice, empty_cache, monkeypatch):
    monkeypatch.setattr(kokoro, "_IDLE_S", 0)
    monkeypatch.setitem(kokoro.table("kokoro"), "stockPhrases", ["Done."])
    voice().prepare()
    voice().speak("Hi.")
    assert len(list(empty_cache.rglob("*.pcm"))) == 1

    asked = []
    monkeypatch.setattr(Kokoro, "_synthesised", lambda _, text: asked.append(text) or silence(9))
    assert peak(voice().speak("Done.").samples) > 0.1 and asked == []
    voice("emma").speak("Done.")
    voice(None, 200).speak("Done.")
    assert asked == ["Done.", "Done."]


def test_the_size_is_told_before_the_download_and_a_wrong_voice_starts_none(empty_cache, monkeypatch, caplog):
    def download(repo, names, into):
        raise UnavailableError(caplog.text, "")

    monkeypatch.setattr(models, "download", download)
    monkeypatch.setattr(logging.getLogger("vocal"), "propagate", True)
    with pytest.raises(VocalError, match="no English voice named ff_siwis"):
        Kokoro("ff_siwis", None).load()
    with caplog.at_level(logging.INFO, "vocal"), pytest.raises(UnavailableError, match="340 MB"):
        catalogue.install(catalogue.find("kokoro"))


def test_a_voice_of_the_wrong_name_or_provider_is_refused_with_the_fix():
    with pytest.raises(VocalError) as raised:
        choices.save({"kokoroVoice": "af_hart"}, None, "a test")
    assert raised.value.fix == "Did you mean af_heart?"
    with pytest.raises(VocalError) as raised:
        Piper("af_heart", None).load()
    assert "--tts kokoro" in raised.value.fix


def test_say_reaches_it_through_the_service_with_a_voice_and_a_pronunciation(
    kokoro_folder, service, tmp_path, recognizer
):
    variables = service.environment | {"VOCAL_PRONUNCIATIONS": '{"Zq": "banana"}'}
    flags = ["--tts", "kokoro", "--voice", "michael", "-o", tmp_path / "a.wav"]
    assert commands.vocal("say", "Bring me a zq.", *flags, env=variables).returncode == 0
    assert "banana" in recognizer.transcribe(files.read(tmp_path / "a.wav")).text.lower()
    with Server(service.url.removesuffix("/v1"), service.token, 1, 20).request("/health") as response:
        assert "am_michael" in json.load(response)["models"]


def test_batch_takes_a_built_in_voice(kokoro_folder, tmp_path, recognizer):
    (tmp_path / "lines.txt").write_text("Open the window.\n")
    flags = ["--provider", "kokoro", "--voice", "bella", "--out-dir", tmp_path / "out"]
    done = commands.vocal("batch", "--file", tmp_path / "lines.txt", *flags)
    assert done.returncode == 0, done.stderr
    assert "window" in recognizer.transcribe(files.read(next((tmp_path / "out").glob("*.wav")))).text


class Slow:
    """A voice that takes `share` of its speech's length, on a clock of its own."""

    def __init__(self, share):
        self.share, self.now, self.asked = share, 100.0, []

    def stream(self, text):
        self.asked.append(text)
        self.now += self.share * (len(text) + 12) / 16
        yield Audio(silence(count(len(text) / 16)), SPEECH_RATE_HZ)


SENTENCE = "The query is slow because it scans the whole orders table."


def paced(share):
    return (slow := Slow(share)), Paced(slow, str, lambda: slow.now)


def test_only_the_start_of_a_reply_is_cut_short():
    slow, engine = paced(0.5)
    for _ in range(3):
        list(engine.stream(SENTENCE))
    assert slow.asked == [
        "The query is slow,",
        "because it scans the whole orders table.",
        SENTENCE,
        SENTENCE,
    ]
    slow.now += 60
    list(engine.stream(SENTENCE))
    assert slow.asked[4] == "The query is slow,"


def test_a_fast_machine_cuts_nothing_once_it_is_known():
    slow, engine = paced(0.04)
    for _ in range(6):
        slow.now += 60
        list(engine.stream(SENTENCE))
    assert slow.asked[-2:] == [SENTENCE, SENTENCE]


def test_a_slow_machine_waits_only_where_a_reader_would_breathe():
    slow, engine = paced(3)
    list(engine.stream("Hello there."))
    slow.now += 60
    phrase = "The name of the new column in the second table of the old orders database looks wrong to me."
    audio = join(chunk.samples for chunk in engine.stream(phrase))
    assert slow.asked[1:] == [phrase] and np.isclose(len(audio), count(len(phrase) / 16))


def test_a_first_phrase_goes_alone_only_if_the_rest_will_follow_in_time():
    slow, engine = paced(0.5)
    ready = [
        (slow.now, chunk.duration_s) for chunk in engine.stream("I found the old key in the second file.")
    ]
    assert slow.asked == ["I found the old key,", "in the second file."]
    assert ready[1][0] <= sum(ready[0])


def test_turns_are_paced():
    assert isinstance(client.synthesizer(Settings(tts_provider="kokoro")), Paced)


@pytest.mark.parametrize(
    ("provider", "share", "told"),
    [
        ("local", 0.2, "`vocal settings ttsProvider=kokoro`"),
        ("local", 0.6, "only while the machine is not busy"),
        ("kokoro", 0.2, "room to spare"),
        ("kokoro", 1.4, "`vocal settings ttsProvider=local`"),
        ("elevenlabs", 0.2, "elevenlabs's"),
    ],
)
def test_doctor_recommends_it_only_with_room_to_spare(provider, share, told, monkeypatch):
    monkeypatch.setattr(speed, "estimated_share", lambda: share)
    assert doctor._voice_speed(Settings(tts_provider=provider)).endswith(told)


def test_the_machine_is_timed_with_no_download(empty_cache):
    assert speed.estimated_share() > 0 and list(empty_cache.iterdir()) == []
