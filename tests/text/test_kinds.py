"""Numbers whose sense comes from the words around them."""

import re

import pytest

from vocal.audio.samples import SPEECH_RATE_HZ, join
from vocal.text import notation
from vocal.text.speakable import speakable

CASES = [
    ("404s and 500s", "four oh fours and five hundreds"),
    ("It returns 500s now.", "It returns five hundreds now."),
    ("Slower for 200s and 429s", "Slower for two hundreds and four twenty-nines"),
    ("It returns an error after 300s.", "It returns an error after 300 seconds."),
    ("The build took 404s.", "The build took 404 seconds."),
    ("Raise it from 200s to 300s.", "Raise it from 200 seconds to 300 seconds."),
    ("in her 30s, or their late 40s", "in her thirties, or their late forties"),
    ("In the 80s, R&D ran", "In the eighties, R&D ran"),
    ("Call 555-1234 when it is 5 outside.", "Call 5 5 5, 1 2 3 4 when it is 5 outside."),
    ("took 30s, over the 20s timeout", "took 30 seconds, over the 20 second timeout"),
    ("100s of files, all 1s and 0s", "hundreds of files, all ones and zeros"),
    ("took 00:00:07", "took 7 seconds"),
    ("1:02:03 long", "1 hour 2 minutes 3 seconds long"),
    ("5 passed in 83.20s (0:01:23)", "5 passed in 83.20 seconds (1 minute 23 seconds)"),
    ("Time: 00:01.250", "Time: 1.250 seconds"),
    ("It took 2:30, and ended at 2:30.", "It took 2 minutes 30 seconds, and ended at two thirty."),
    ("at 14:05:09.123", "at fourteen oh five and 9 seconds"),
    ("real 1m3.5s, or 2h 30m", "real 1 minute 3.5 seconds, or 2 hours 30 minutes"),
    ("a timeout of 5m", "a timeout of 5 minutes"),
    ("a 5m cable and a 3d model", "a 5m cable and a 3d model"),
    ("1300 555 019", "1 3 0 0, 5 5 5, 0 1 9"),
    ("555-1234", "5 5 5, 1 2 3 4"),
    ("(415) 555-0100 or +44 20 7946 0958", "4 1 5, 5 5 5, 0 1 0 0 or plus 4 4, 2 0, 7 9 4 6, 0 9 5 8"),
    ("sizes 128 256 512", "sizes 128 256 512"),
    ("lines 998-1004, or 128-4096 bytes", "lines 998 to 1004, or 128 to 4096 bytes"),
    ("Verification code is 482913", "Verification code is 4 8 2, 9 1 3"),
    ("The code is 4821.", "The code is 4 8 2 1."),
    ("The code is 4821 lines long, exit code 137", "The code is 4821 lines long, exit code 137"),
    ("Closes #1006492 (Issue #41)", "Closes number 1 0 0, 6 4 9 2 (Issue 41)"),
    ("It read 482913 rows of 1048576", "It read 482913 rows of 1048576"),
    ("20~30 seconds", "20 to 30 seconds"),
    ("2x-3x", "2 times to 3 times"),
    ("100ms-1.5s, or 1.5-2 hours, or 1..5", "100 milliseconds to 1.5 seconds, or 1.5 to 2 hours, or 1 to 5"),
    ("It took ~30s, or 20s+", "It took about 30 seconds, or 20 seconds or more"),
    ("ISO 639-2 and ISO 10646-1", "ISO 639-2 and ISO 10646-1"),
    ("a 1:1 map at 1920x1080", "a 1 to 1 map at 1920 by 1080"),
    ("12:30 error Missing semicolon", "line 12, column 30, error Missing semicolon"),
    ("10_000 rows at 50/s (3/12)", "10,000 rows at 50 per second (3 of 12)"),
    ("`items[-1]` with `limit=-1`", "items at minus 1 with limit equals minus 1"),
    ("UTC+05:30, or GMT -08:00", "UTC plus 5 30, or GMT minus 8"),
    ("The video stops near 12:30", "The video stops near 12 minutes 30 seconds"),
    ("It runs at 00:00", "It runs at midnight"),
    ("2.022 s, or 187us", "2.022 seconds, or 187 microseconds"),
    ("locales 2.7-3 and V8", "locales 2.7-3 and V8"),
    ("10 - 20 rows, in 5.8.0 - 5.8.2", "10 to 20 rows, in 5 point 8 point 0 to 5 point 8 point 2"),
    ("the 20181208 snapshot", "the December 8th, 2018 snapshot"),
    ("The code is 20181208.", "The code is 2 0 1, 8 1 2, 0 8."),
    ("See gh-96268.", "See gh 9 6 2, 6 8."),
    ("at 09:01:00 +0200", "at nine oh one UTC plus 2"),
    ("4k rows. A 4k monitor at 144hz", "4 thousand rows. A 4K monitor at 144 hertz"),
    ("files (> 10GiB) at 120/minute", "files ( greater than 10 gibibytes) at 120 per minute"),
    ("since 15-Nov", "since the 15th of November"),
    ("12 Elm Dr. Springfield", "12 Elm Drive, Springfield"),
    ("It is at 4 Main St. The door is red.", "It is at 4 Main Street. The door is red."),
    ("on Monday Dr. Lee flew to St. Louis", "on Monday Doctor Lee flew to Saint Louis"),
]


@pytest.mark.parametrize(("written", "said"), CASES)
def test_a_number_is_read_as_it_was_meant(written, said):
    assert speakable(written) == said
    # A local voice reads the text once more.
    assert notation.in_words(said) == said


@pytest.mark.parametrize(
    ("written", "heard"),
    [
        ("The server returns 404s and 500s.", r"404'?s and 500'?s"),
        ("She is in her 30s.", r"her (30s|thirties)"),
        ("The job took 00:00:07.", r"took (7|seven) seconds"),
        ("Please call 555-1234.", r"5\W*5\W*5\W*1\W*2\W*3\W*4"),
        ("Your verification code is 482913.", r"4\W*8\W*2\W*9\W*1\W*3"),
        ("Wait 20~30 seconds.", r"20 to 30 seconds"),
        ("I live at 12 Elm Dr. Springfield.", r"Drive,? Springfield"),
    ],
)
def test_the_voice_is_heard_to_say_it(written, heard, piper, whisper):
    chunks = piper.stream(speakable(written))
    text = whisper.transcribe(join(audio.at(SPEECH_RATE_HZ).samples for audio in chunks)).text
    assert re.search(heard, text, re.IGNORECASE), text
