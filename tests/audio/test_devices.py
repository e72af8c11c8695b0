"""Hardware that a sound server would hide: a stand-in for sounddevice plays a studio interface."""

import sys
import types
from contextlib import nullcontext

import numpy as np
import pytest

from support.voice import script
from vocal.audio import devices
from vocal.audio.microphone import Block
from vocal.audio.samples import Audio
from vocal.audio.speaker import LOWERED, Speaker
from vocal.errors import UnavailableError
from vocal.hearing.utterance import Recognizer
from vocal.session.conversation import Conversation
from vocal.session.links.device import DeviceLink
from vocal.turn.rules import Rules


class PortAudioError(Exception):
    pass


@pytest.fixture
def interface(monkeypatch):
    # Made beforehand: a device has seconds to start, and the voice may have to be downloaded.
    speech = Audio(script(0.5, "Show me the results.", 4), 16_000).at(48_000).samples
    frames = np.random.default_rng(0).normal(0, 0.002, (len(speech), 4)).astype("float32")
    frames[:, 1] += speech

    class InputStream:
        latency = 0.05

        def __init__(self, samplerate, channels, callback, blocksize, **_):
            assert blocksize == 960
            if samplerate != 48_000:
                raise PortAudioError("Invalid sample rate")
            self.samplerate, self.channels, self.callback = samplerate, channels, callback

        def start(self):
            for block in np.array_split(frames[:, : self.channels], 200):
                self.callback(block)

        def close(self):
            pass

    names = ["Built-in Microphone", "USB Interface", "USB Interface Loopback"]
    listed = [
        {
            "index": n,
            "name": name,
            "max_input_channels": 4,
            "max_output_channels": 0,
            "default_samplerate": 48_000.0,
        }
        for n, name in enumerate(names)
    ]
    default = types.SimpleNamespace(device={"input": 0, "output": -1})
    module = types.SimpleNamespace(
        PortAudioError=PortAudioError, InputStream=InputStream, query_devices=lambda: listed, default=default
    )
    monkeypatch.setitem(sys.modules, "sounddevice", module)


def test_speech_on_the_second_of_four_channels_at_48_khz(interface, recognizer):
    with DeviceLink("usb interface", None) as link:
        link.live = False
        link.open_microphone()
        with Conversation.over(link, Rules(), Recognizer(recognizer)) as conversation:
            assert conversation.turn().text.startswith("Show me the results")


@pytest.mark.parametrize(("zeros_s", "waited_s", "has_sound"), [(0, 0, True), (2, 2, True), (60, 2.5, False)])
def test_a_headset_that_is_still_switching_is_waited_for(monkeypatch, zeros_s, waited_s, has_sound):
    blocks = [Block(np.full(320, at >= 50 * zeros_s, "float32"), None, at / 50) for at in range(200)]
    microphone = types.SimpleNamespace(read=iter(blocks).__next__)
    monkeypatch.setattr("vocal.session.links.device.Microphone", lambda *_: nullcontext(microphone))
    with DeviceLink(None, None) as link:
        link.open_microphone()
        first = link.read()
    assert (first.at, first.samples.any()) == (waited_s, has_sound)


def test_devices_by_index_or_part_of_a_name(interface):
    assert [devices.find("input", wanted).index for wanted in (None, "2", "loop", "built")] == [0, 2, 2, 0]
    for wanted in ("usb", "7", "headset"):
        with pytest.raises(UnavailableError, match=wanted) as caught:
            devices.find("input", wanted)
        assert "1 USB Interface" in caught.value.fix
    with pytest.raises(devices.NoDeviceError, match="no speaker"):
        devices.find("output", None)


def test_speech_is_lowered_held_resumed_and_dropped():
    speaker = Speaker(1000)
    speaker.write(np.ones(1000, "float32"))
    speaker.volume = LOWERED
    speaker.pull(100)
    assert speaker.pull(100)[0] == pytest.approx(LOWERED)
    speaker.volume = 0
    speaker.pull(100)
    assert not speaker.pull(100)[0].any() and speaker.played == 300
    speaker.volume = 1
    assert speaker.pull(100)[0][-1] == 1 and speaker.played == 400
    speaker.drop()
    speaker.write(np.full(200, 0.5, "float32"))
    assert speaker.pull(100)[0][-1] == 0
    assert speaker.pull(100)[0][-1] == 0.5 and speaker.pending_s == 0.1
