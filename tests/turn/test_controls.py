import pytest

from vocal.turn.controls import Control, find


@pytest.mark.parametrize(
    ("words", "control"),
    [
        ("Mute.", Control.MUTE),
        ("Go to sleep.", Control.MUTE),
        ("Un-mute.", Control.UNMUTE),
        ("Repeat that, please.", Control.REPEAT),
        ("Claude, slower.", Control.SLOWER),
        ("Claude, what are you doing?", Control.DOING),
        ("Give me a minute.", Control.MINUTE),
        ("Mute the logger.", None),
        ("Make the test repeat.", None),
        ("Make it faster.", None),
        ("Scratch that file.", None),
    ],
)
def test_a_control_is_a_whole_utterance(words, control):
    assert find(words, "Claude") is control
