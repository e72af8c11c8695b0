from support.voice import script
from vocal.providers.base import Transcript
from vocal.session import alone
from vocal.session.ear import Ear
from vocal.settings import Settings
from vocal.vocabulary import Vocabulary


class Hearing:
    """Hears one more sentence at each pause."""

    def __init__(self, *sentences):
        self._sentences, self._heard = iter(sentences), []

    def load(self):
        pass

    def transcribe(self, samples, **options):
        self._heard.append(next(self._sentences, ""))
        return Transcript(" ".join(self._heard).strip())


def test_names_are_restored_during_the_pauses_and_each_sentence_once(monkeypatch):
    sentences = ["The function parse config is slow.", "Fix the function get user."]
    restored, when_ended = [], []
    restore, finish = Vocabulary.restore, Ear._finish
    monkeypatch.setattr(
        Vocabulary, "restore", lambda self, text: restored.append(text.strip()) or restore(self, text)
    )

    def at_the_end(self, *arguments):
        self._worker.submit(lambda: when_ended.extend(restored))
        return finish(self, *arguments)

    monkeypatch.setattr(Ear, "_finish", at_the_end)
    recording = script(0.3, "It is slow.", 0.5, "Fix it.", 3)
    result = alone.take_turn(
        Settings(), Hearing(*sentences), vocab=["parse_config", "get_user"], recording=recording
    )
    assert result.text == "The function parse_config is slow. Fix the function get_user."
    assert restored == sentences and when_ended == sentences
