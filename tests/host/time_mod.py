"""Time a window with messages beside one that speaks by command, in the real CLI with a scripted model.

Run it as `TEST_HOST=1 tests/run -s --timeout 0 tests/host/time_mod.py`. TRIALS sets how many, 30 by default.
"""

import os
import re
import statistics
import time

import pytest

from support import commands
from support.sessions import is_sleeping, until
from support.user import User
from support.voice import script
from vocal.audio.samples import count
from vocal.session import room_lock

pytestmark = pytest.mark.live
TRIALS = int(os.environ.get("TRIALS", 30))
REPLY = "I found the cause of the failing test. " + "The parser drops the last line of it. " * 9
FIRST_TOKEN_S, WORD_S = 1.0, 1.3 / 50
"""A word is about 1.3 tokens, at 50 tokens a second."""


def last_word_at(mouth, sound):
    return mouth.time_of(mouth.find(sound) + int((abs(sound) > 0.02).nonzero()[0][-1]))


def first_sounds_s(host, room, *, is_direct):
    times, sound = [], script("Run the tests.")
    with room.tap("speaker") as tap, host("/vocal", VOCAL_DIRECT_MODE=str(is_direct).lower()) as cli:
        user, (_, start, turn, *_) = (
            User(room, tap),
            re.findall(r"```bash\n(.*?)\n```", cli.asked(), re.DOTALL),
        )

        def reply(text, **options):
            command = f"{turn.splitlines()[0]}\n{text}\nVOCAL_END"
            cli.reply(text, **options) if is_direct else cli.bash(command, **options)

        if not is_direct:
            cli.bash(start)
            cli.asked()
        reply("Ready?")
        for _ in range(TRIALS):
            user.wait_for_cue()
            with room.tap("mouth") as mouth:
                room.say(sound)
                cli.asked()
                time.sleep(FIRST_TOKEN_S)
                began_at = time.monotonic()
                reply(REPLY, word_s=WORD_S)
                sounds = until(lambda at=began_at: [one for one in tap.sounding(0.01) if one > at])
                times.append(sounds[0] - last_word_at(mouth, sound))
            time.sleep(max(0, began_at + 2.6 - time.monotonic()))
            room_lock.hush()
    commands.vocal("session", "stop")
    return times


def test_first_sound(host, room):
    direct, by_command = (
        statistics.median(first_sounds_s(host, room, is_direct=one)) for one in (True, False)
    )
    print(f"\n{direct:.2f} s with messages, {by_command:.2f} s by command, {direct / by_command:.2f}x")


def test_stops(host, room):
    times, sound = [], script(0.1, "Stop.")
    with host("/vocal") as cli:
        for _ in range(TRIALS):
            cli.asked()
            cli.bash("sleep 62")
            until(lambda: is_sleeping("62"))
            time.sleep(4)
            with room.tap("mouth") as mouth, room.playing(sound):
                until(lambda: not is_sleeping("62"), 15)
                dead_at = time.monotonic()
                until(lambda: len(mouth.samples) > len(sound) + count(0.2))
                times.append(dead_at - last_word_at(mouth, sound))
    print(f"\n{statistics.median(times):.2f} s, {sum(one < 1.5 for one in times)} of {TRIALS} under 1.5 s")
