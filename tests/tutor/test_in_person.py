import json
import os
import pty
import select
import subprocess

import pytest

from support import commands, voice
from support.lessons import activity
from vocal.audio import files
from vocal.audio.samples import Audio, silence

TEXT = ("--interactive", "--text")


def test_a_whole_typed_lesson(lessons):
    lines = [
        *("0", "two", "2"),
        *("AM", "is.", "-", "are"),
        *("2 4", "What is your name?"),
        "3 4 1 -",
        "/skip",
        *("egypt", "1", "", "Monday"),
        *("/replay", "/replay", "1", "12", "/oops", "2"),
        *("My name is Lu.", "Hello teacher.", "Class is Tuesday."),
        *("I am Lu.", "Peru.", "/end"),
    ]
    done = lessons.sit("run", "a1-u01", *TEXT, typed="\r\n".join(lines))
    scores = {name: one["score"] for name, one in done.results.items() if one["status"] == "scored"}
    assert scores == {
        "greeting": 1,
        "verb-be": 0.75,
        "question-order": 1,
        "questions": 0.75,
        "new-student": 1,
        "first-class": 1,
    }
    assert done.printed.count("Audio: Good morning") == 2 and "No plays are left" in done.printed
    assert done.results["first-day"]["response"]["dialogue"][1::2] == ["I am Lu.", "Peru."]
    assert (done.out["skipped"], done.out["not_scored"]) == (["sounds"], ["say-hello"])
    assert (done.code, done.out["checkpoint"]["status"]) == (0, "provisional")
    assert "listening" not in lessons.progress()["units"][0]["skills"], "audio that was read is reading"


def test_hidden_audio_is_not_printed(lessons):
    done = lessons.sit("run", lessons.unit_of("first-class"), *TEXT, "--hide-audio-text", typed="1\n12\n2\n")
    assert done.code == 0 and "Good morning" not in done.printed and "hidden" in done.printed


def test_leaving_keeps_each_answer_and_resume_goes_on_from_there(lessons):
    unit = lessons.unit_of("greeting", "verb-be", "first-day")
    done = lessons.sit("run", unit, *TEXT, typed="2\nam\nis\n/quit\n")
    assert (done.code, done.out["open"]) == (1, ["verb-be", "first-day"]) and "--resume" in done.printed
    assert (
        lessons.sit("run", unit, *TEXT, "--resume", typed="are\nare\nI am Lu.\n").results["verb-be"]["score"]
        == 1
    )
    done = lessons.sit("run", unit, *TEXT, "--resume", typed="Peru.\n/end\n")
    assert done.code == 0 and done.results["first-day"]["response"]["dialogue"][1::2] == ["I am Lu.", "Peru."]


def test_a_model_plays_the_partner_and_cannot_drive_the_terminal(lessons, server):
    server.say("Where\x1b[2J from?")
    done = lessons.sit("run", lessons.unit_of("first-day"), *TEXT, typed="I am Lu.\n" * 9)
    assert (
        "Partner: Where[2J from?" in done.printed
        and len(done.results["first-day"]["response"]["dialogue"]) == 10
    )
    assert server.histories()[1] == [
        ("user", "I am Lu."),
        ("assistant", "Where\x1b[2J from?"),
        ("user", "I am Lu."),
    ]


def test_recordings_are_heard_by_the_real_recogniser(lessons):
    drill = activity("say-hello")
    takes = {"right": drill["target"], "wrong": "Good evening. It is nice to see you.", "silent": ""}
    for name, text in takes.items():
        samples = voice.script(text) if text else silence(16_000)
        (lessons.folder / f"{name}.wav").write_bytes(files.wav_bytes(Audio(samples, 16_000)))
    unit = json.loads(lessons.unit_of("about-you").read_text())
    unit["activities"] += [drill | {"id": name} for name in takes]
    script = lessons.script(
        {name: {"wav": f"{name}.wav"} for name in takes} | {"about-you": {"wav": "right.wav"}}
    )
    done = lessons.sit("run", lessons.file("unit.json", unit), "--script", script)
    assert [done.results[name]["score"] for name in takes] == [1, 0.75, None]
    assert (
        "wrong: intelligibility 0.75" in done.printed and '"morning" was heard as "evening"' in done.printed
    )
    assert "no speech" in done.results["silent"]["reason"]
    assert "nice to meet you" in done.results["about-you"]["response"]["text"]


@pytest.mark.live
def test_a_spoken_lesson_at_a_terminal(lessons, room, service):
    unit = json.loads(lessons.unit_of("sounds", "say-hello", "about-you", "first-day").read_text())
    del unit["activities"][0]["pairs"][1:]
    takes = [
        voice.script(activity("say-hello")["target"]),
        voice.script("I am a nurse.", 1.5, "I live in London."),
    ]
    name, choice = voice.script("My name is Peter."), voice.script("Number two.")
    keyboard, terminal = pty.openpty()
    words = commands.words(
        "tutor", "run", lessons.file("unit.json", unit), "--out", lessons.folder / "out.json"
    )
    variables = os.environ | room.environment | service.environment
    screen = bytearray()

    def until(text, then_type=None):
        while text.encode() not in screen:
            assert select.select([keyboard], [], [], 60)[0] and b"Error" not in screen, screen
            screen.extend(os.read(keyboard, 4096))
        del screen[: screen.index(text.encode()) + len(text)]
        if then_type is not None:
            os.write(keyboard, f"{then_type}\n".encode())

    with subprocess.Popen(words, env=variables, stdin=terminal, stdout=terminal, stderr=terminal) as lesson:
        try:
            with room.tap("speaker") as tap:
                until("Enter to speak): ")
            assert tap.sounding(0.02) and room.streams() == 0
            until("", "")
            until("listening (")
            room.say(choice)
            for prompt, take in zip(("say it", "and speak"), takes, strict=True):
                until(prompt, "")
                until("listening (")
                room.say(take)
            until("Enter to begin", "")
            until("listening (")
            room.say(name)
            until("Where are you from?", "/end")
            until("Checkpoint")
            assert lesson.wait(30) == 0
        finally:
            lesson.kill()
            os.close(keyboard), os.close(terminal)
    pair, drill, talk, roleplay = json.loads((lessons.folder / "out.json").read_text())["activities"]
    assert (pair["score"], drill["score"]) == (1, 1)
    assert "nurse" in talk["response"]["text"] and "London" in talk["response"]["text"]
    assert len(roleplay["response"]["dialogue"]) == 2 and "Peter" in roleplay["response"]["dialogue"][1]
