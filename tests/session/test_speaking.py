"""A reply's opening, with a voice whose speed the test sets."""

import threading
from types import SimpleNamespace

import numpy as np
import pytest

from support.sessions import until
from vocal.audio.samples import SPEECH_RATE_HZ, Audio, count
from vocal.audio.speaker import Speaker
from vocal.session import speaking


@pytest.mark.parametrize(("takes_s", "is_held"), [(0.03, False), (0.3, True)], ids=["idle", "busy"])
def test_a_brief_opening_waits_for_what_follows_only_on_a_slow_machine(monkeypatch, takes_s, is_held):
    clock, is_at_rest, may_go_on = [1.0], threading.Event(), threading.Event()
    monkeypatch.setattr(speaking, "time", SimpleNamespace(monotonic=lambda: clock[0]))

    class Voice:
        def stream(self, text):
            assert text == "Okay. The branch is merged."
            clock[0] += takes_s
            yield from [Audio(np.ones(count(0.3), np.float32), SPEECH_RATE_HZ)] * 2
            is_at_rest.set()
            may_go_on.wait()
            yield Audio(np.ones(count(2), np.float32), SPEECH_RATE_HZ)

    script, speaker = speaking.Script(), Speaker(SPEECH_RATE_HZ)
    script.add("Okay. The branch is merged.", is_last=True)
    speaking.Speech(script, Voice, speaker)
    until(is_at_rest.is_set)
    assert (speaker.written == 0) == is_held
    may_go_on.set()
    until(lambda: speaker.written == count(2.6))
