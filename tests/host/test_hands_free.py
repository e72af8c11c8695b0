"""Conversations by command in the real Claude Code CLI. The test plays both the model and the user."""

import json
import re
import time
from pathlib import Path

import pytest

from support.sessions import until
from support.user import User, has
from support.voice import script
from vocal.audio import files
from vocal.audio.samples import count, join, silence
from vocal.session import wire
from vocal.text.fillers import words
from vocal_bench import corpus

pytestmark = pytest.mark.live
BY_COMMAND = {"VOCAL_DIRECT_MODE": "false"}


class Day(User):
    def __init__(self, cli, room, tap):
        super().__init__(room, tap)
        self.cli = cli
        skill = re.findall(r"```bash\n(.*?)\n```", cli.asked(), re.DOTALL)
        _, start, self._turn, self.farewell, self.stop = skill
        self.listen = self._turn.partition(" --say")[0]
        cli.bash(start)
        assert "microphone is open" in cli.asked()

    def turn(self, reply, flags=""):
        self.mark()
        first_line = self._turn.splitlines()[0].replace("converse", f"converse {flags}".strip())
        self.cli.bash(f"{first_line}\n{reply}\nVOCAL_END")

    def fetch(self):
        self.cli.bash(self.listen)
        return self.cli.asked()


def test_a_task_with_no_key_pressed(host, room, whisper):
    project = host.project
    with room.tap("speaker") as tap, host("/vocal", VOCAL_MAX_WAIT="4", **BY_COMMAND) as cli:
        day = Day(cli, room, tap)
        day.turn("What next?")
        day.answer("Please make a new file.")
        assert has(cli.asked(), "[voice-input] Please make a new file")

        cli.bash("touch notes")
        question = day.answer("Yes, please.")
        assert "You said" not in cli.asked() and (project / "notes").exists()
        assert has(whisper.transcribe(question).text, "touch notes")
        assert "Yousaid:Pleasemakeanewfile" in cli.screen

        cli.bash("touch other")
        day.answer("No, use the first file instead.")
        refusal = cli.asked()
        assert "refused" in refusal and day.listen in refusal and "first file" not in refusal
        assert has(day.fetch(), "use the first file instead") and not (project / "other").exists()

        options = [{"label": label, "description": ""} for label in ("Short", "Detailed")]
        asked = {"question": "Which style?", "header": "Style", "options": options, "multiSelect": False}
        cli.call(("AskUserQuestion", {"questions": [asked]}))
        day.answer("The second one.")
        assert "Detailed" in cli.asked()

        time.sleep(4)  # Speech any sooner would continue the last answer.
        with room.playing(script("Stop, do not touch that file.")):
            until(lambda: wire.path("hearing").exists())
            cli.call(("Read", {"file_path": str(project / "notes")}), ("Bash", {"command": "ls"}))
            held = cli.asked()
        assert held.count("words are waiting") == 2 and "touch" not in held
        assert has(day.fetch(), "Stop, do not touch that file")

        cli.reply("I have stopped.")
        assert "has not heard your reply" in cli.asked()
        day.turn("I have stopped.")
        assert "rest:" in cli.asked()
        cli.reply("Resting.")
        room.say(script(12, "Did you feed the cat?", 2))
        assert not cli.is_asking()
        room.say(script("Claude, show me the results."))
        woken = cli.asked()
        assert "words are waiting" in woken and "results" not in woken
        assert has(day.fetch(), "show me the results")

        day.turn("Here they are.")
        day.answer("Goodbye.")
        assert "[voice-stopped]\nended:" in cli.asked()
        until(lambda: not wire.running())
    assert "cat" not in words(json.dumps(cli.request["messages"][1:]))


def test_the_keyboard_still_works_and_a_plan_is_approved(host, room):
    """Installed as the README says, in place of through --plugin-dir."""
    project = host.project
    with room.tap("speaker") as tap, host("/vocal", as_skill=True, VOCAL_MAX_WAIT="4", **BY_COMMAND) as cli:
        day = Day(cli, room, tap)
        cli.bash("touch first && sleep 3 && date", "Make the first of the files, and wait a little")
        until(lambda: "Doyouwanttoproceed" in cli.screen and tap.sounding(0.05))
        time.sleep(0.5)  # The dialog ignores keys for a moment.
        cli.press("\r")
        until((project / "first").exists)
        answered_at = time.monotonic()
        room.say(script(1, "Yes."))
        cli.asked()
        assert tap.sounding(0.08)[-1] < answered_at + 1.5

        cli.bash(f"{day.listen} --say - <<'VOCAL_END'\nDone.\nVOCAL_END\ntouch second\nVOCAL_END")
        assert "Reword" in cli.asked() and not (project / "second").exists()

        cli.reply("Waiting.")
        time.sleep(1)
        cli.press("Plan it.")
        until(lambda: "Planit." in cli.screen)
        cli.press("\r")
        assert "Plan it." in cli.asked()
        day.turn("I will plan it.")
        day.answer("Please go on.")
        assert "[voice-input]" in cli.asked()

        cli.call(("EnterPlanMode", {}))
        plan = Path(re.search(r"/\S+/plans/[\w-]+\.md", cli.asked())[0])
        plan.parent.mkdir(exist_ok=True)
        plan.write_text("Add a test.")
        cli.call(("ExitPlanMode", {}))
        day.answer("Go ahead.")
        assert "approved" in cli.asked()
        for command in (day.farewell, day.stop):
            cli.bash(command)
            cli.asked()
        assert not wire.running()


def test_human_speech_is_continued_and_a_remark_arrives(host, room, speech_dir):
    paused = corpus.load(speech_dir / "pauses").clips[0]
    remark = next(clip for clip in corpus.load(speech_dir / "read").clips if clip.text.startswith("hold on"))
    with room.tap("speaker") as tap, host("/vocal", **BY_COMMAND) as cli:
        day = Day(cli, room, tap)
        # At this pace the pause in the recording is sure to end the turn early.
        day.turn("What would you like?", "--pace quick")
        day.wait_for_cue()
        with room.playing(files.read(paused.path)):
            assert "[voice-input]" in cli.asked()
            day.turn("Coming up.", "--pace quick")
            whole = cli.asked()
        assert "continuation" in whole and "Not spoken: Coming up." in whole
        assert has(whole, "triple shot") and has(whole, "with some whole milk")

        room.say(join([silence(count(4)), files.read(remark.path)]))
        cli.bash("ls")
        assert "words are waiting" in cli.asked()
        fetched = day.fetch()
        assert "meanwhile" in fetched and has(fetched, "hold on")
