"""Times a turn's end over the device link and over Chromium, in a virtual room.

Run it as `PYTHONPATH=scripts .venv/bin/python tests/time_browser_link.py`.
"""

import os
import statistics
import tempfile
import time
from contextlib import ExitStack

from support import needs, pages
from support.sessions import Live
from support.voice import script

SENTENCES = ["Show me the results.", "Please run the tests again.", "Open the second file."] * 3


def waits_ms(live, link):
    """From the start of each sentence at the microphone to the command's exit, less the sentence's length."""
    with ExitStack() as stack:
        printed = live.vocal("session", "start", "--link", link, "--port", "0").stdout
        stack.callback(live.vocal, "session", "stop")
        if link == "browser":
            pages.started(
                stack.enter_context(pages.browser("chromium", live.room)), *pages.address_in(printed)
            )
        for sound in map(script, SENTENCES):
            # The reply ends the last utterance, which this one would otherwise continue.
            with live.turn("--say", "Yes?") as turn, live.room.tap("mouth") as tap:
                turn.wait_for_listening()
                time.sleep(0.4)
                live.room.say(sound)
                turn.result()
                yield round(1000 * (turn.exited_at - tap.time_of(tap.find(sound) + len(sound))))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, needs.virtual_room() as room:
        os.environ.update(VOCAL_RUNTIME_DIR=folder, VOCAL_DATA_DIR=folder, VOCAL_REPO_VOCABULARY="false")
        live = Live(room)
        try:
            for link in ("device", "browser"):
                waits = list(waits_ms(live, link))
                print(f"{link}: median {statistics.median(waits)} ms of {waits}", flush=True)
        finally:
            live.vocal("down")
