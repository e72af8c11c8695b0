"""A learner in person: what each kind of activity shows, says, asks and hears."""

import itertools
import re
from collections.abc import Callable, Sequence
from string import ascii_lowercase
from typing import TYPE_CHECKING, Protocol

from vocal.tutor import activities as a
from vocal.tutor import marking, spoken, typed
from vocal.tutor.answers import MAX_ANSWER_CHARS, QuitError, RefusedError, Response, SkippedError
from vocal.tutor.partner import Partner

if TYPE_CHECKING:
    from vocal.tutor.voice import Voice

Keep = Callable[[], object]


class Desk(Protocol):
    def show(self, text: str) -> None: ...

    def ask(self, prompt: str) -> str | None:
        """A typed line, or None when no more will come."""

    def has_line(self) -> bool:
        """Whether a line was typed while the learner might have spoken."""


def _numbered(options: Sequence[str]) -> str:
    return "\n".join(f"  {number}. {option}" for number, option in enumerate(options, 1))


class Interview:
    def __init__(
        self, desk: Desk, partner: Partner, voice: "Voice | None", *, listens: bool, shows_audio: bool
    ) -> None:
        self._desk, self._partner, self._voice = desk, partner, voice
        self._ears = voice if listens else None
        self._shows_audio = shows_audio

    def answer(self, activity: a.Activity, response: Response, keep: Keep) -> None:
        self._desk.show(activity.instructions)
        if isinstance(activity, a.Ordering | a.Matching):
            self._in_one_line(activity, response)
        elif isinstance(activity, a.Objective):
            self._blank_by_blank(activity, response, keep)
        elif isinstance(activity, a.Pronunciation):
            self._drill(activity, response)
        elif isinstance(activity, a.Productive):
            self._produce(activity, response, keep)

    def _line(self, prompt: str, replay: Callable[[], None] | None = None, *, ends: bool = False) -> str:
        """A typed line that is no command, or /end where that `ends` something."""
        while True:
            line = self._desk.ask(prompt)
            if line is None or line.lower() == "/quit":
                raise QuitError
            if (command := line.lower()) == "/skip":
                raise SkippedError("you skipped it")
            if command == "/end" and ends:
                return command
            if command == "/replay" and replay:
                replay()
            elif re.fullmatch(r"/[a-z]+", command):
                here = ["/skip", "/quit", *["/replay"] * bool(replay), *["/end"] * ends]
                self._desk.show(f"There is no {command} here, only {', '.join(here)}.")
            elif len(line) > MAX_ANSWER_CHARS:
                self._desk.show(f"That is over the limit of {MAX_ANSWER_CHARS:,} characters.")
            else:
                return line

    def _play(self, audio: str, response: Response) -> None:
        if self._shows_audio:
            self._desk.show(f"Audio: {audio}")
        else:
            self._desk.show("(playing)" if self._voice else "(The audio is hidden. --speak would play it.)")
        if self._voice:
            self._voice.say(audio)
        response.plays += 1
        response.is_silent = response.is_silent or self._shows_audio or not self._voice

    def _in_one_line(self, activity: a.Ordering | a.Matching, response: Response) -> None:
        blanks = activity.blanks()
        prompt = "The numbers in order: "
        if isinstance(activity, a.Matching):
            lettered = zip(ascii_lowercase, activity.left, strict=False)
            self._desk.show("\n".join(f"  {letter}) {text}" for letter, text in lettered) + "\n")
            prompt = f"A number for each of a to {ascii_lowercase[len(blanks) - 1]}: "
        self._desk.show(_numbered(blanks[0].options))
        while True:
            try:
                response.answers = typed.sequence(activity, self._line(prompt))
                return marking.check_order(activity, response.answers)
            except RefusedError as error:
                response.answers = []
                self._desk.show(f"Try again: {error}.")

    def _blank_by_blank(self, activity: a.Objective, response: Response, keep: Keep) -> None:
        audio = ""

        def replay() -> None:
            if isinstance(activity, a.ListeningSet) and response.plays >= activity.max_plays:
                return self._desk.show(f"No plays are left: the limit is {activity.max_plays}.")
            self._play(audio, response)
            keep()
            return None

        if isinstance(activity, a.GapFill):
            numbers = itertools.count(1)
            self._desk.show(a.GAP.sub(lambda gap: f"({next(numbers)})___", activity.text))
        elif isinstance(activity, a.ReadingSet):
            self._desk.show(f"\n{activity.text}\n")
        elif isinstance(activity, a.ListeningSet):
            audio = activity.text
            self._desk.show("\n".join(f"  - {one.question}" for one in activity.questions))
            self._desk.show(f"Plays allowed: {activity.max_plays}. /replay plays it again.")
            if self._voice and not response.plays:
                self._line("Read the questions, then press Enter to listen: ")
            replay()
        for blank in activity.blanks()[len(response.answers) :]:
            if blank.options:
                self._desk.show(f"{blank.prompt}\n{_numbered(blank.options)}")
            if blank.audio:
                audio = blank.audio
                replay()
            response.answers.append(self._filling(blank, replay if audio else None))
            keep()

    def _filling(self, blank: a.Blank, replay: Callable[[], None] | None) -> str | None:
        listens = bool(self._ears and blank.options)
        prompt = "Number (or Enter to speak): " if listens else "Number: "
        prompt = prompt if blank.options else f"{blank.label} "
        while True:
            try:
                if (line := self._line(prompt, replay)) or not listens:
                    return typed.filling(blank, line)
                if heard := self._hear()[0]:
                    return spoken.option(blank, heard)
            except RefusedError as error:
                self._desk.show(f"Try again: {error}.")

    def _drill(self, drill: a.Pronunciation, response: Response) -> None:
        self._desk.show(f"  {drill.target}")
        voice = self._voice
        if voice:
            voice.say(drill.target)
        while self._ears and voice and not response.text:
            line = self._line(
                "Press Enter and say it (/replay to hear it): ", lambda: voice.say(drill.target)
            )
            if line == typed.BLANK:
                return
            if line:
                self._desk.show("This one can't be typed. - passes over it.")
            else:
                response.text = self._hear()[0] or None

    def _hear(self, after: str = "", *, is_monologue: bool = False) -> tuple[str, bool]:
        """The words as they were heard, and whether they were a goodbye. A typed line replaces them."""
        assert self._ears
        turn = self._ears.hear(after, is_monologue=is_monologue)
        if self._desk.has_line():
            return "", False
        self._desk.show(f"Heard: {turn.raw_text}" if turn.raw_text else "Nothing was heard.")
        if turn.outcome == "truncated":
            self._desk.show("The time limit cut you off.")
        return turn.raw_text[:MAX_ANSWER_CHARS], turn.outcome == "stop"

    def _produce(self, activity: a.Productive, response: Response, keep: Keep) -> None:
        if isinstance(activity, a.Mediation):
            self._desk.show(f"\n{activity.source}\n")
        for point in activity.points:
            self._desk.show(f"  - {point}")
        if isinstance(activity, a.Roleplay):
            return self._roleplay(activity, response, keep)
        ears = None if isinstance(activity, a.GuidedWriting) else self._ears
        if isinstance(activity, a.GuidedWriting):
            self._desk.show(f"Write {activity.min_words} to {activity.max_words} words.")
        elif isinstance(activity, a.Mediation) and activity.mode == "written":
            ears = None
        while not response.text:
            line = self._line("Press Enter and speak, or type: " if ears else "Your answer, on one line: ")
            if line:
                response.text, response.is_silent = "" if line == typed.BLANK else line, True
                break
            if ears:
                response.text = self._hear(is_monologue=True)[0]
        return None

    def _roleplay(self, activity: a.Roleplay, response: Response, keep: Keep) -> None:
        dialogue = response.dialogue
        self._desk.show(f"You talk with: {activity.partner}\n/end ends the conversation.")
        for place, line in enumerate(dialogue):
            self._desk.show(f"{'You' if place % 2 else 'Partner'}: {line}")
        is_over = bool(self._ears) and self._line("Press Enter to begin: ", ends=True) == "/end"
        while not is_over and (cue := self._partner.next_line(activity, dialogue)):
            self._desk.show(f"Partner: {cue}")
            said, is_over = self._turn(cue, response)
            if said is not None:
                dialogue += [cue, said]
                keep()
            is_over = is_over or sum(map(len, response.own_words)) >= MAX_ANSWER_CHARS
        if not dialogue:
            raise SkippedError("you ended it before your first turn")

    def _turn(self, cue: str, response: Response) -> tuple[str | None, bool]:
        """What the learner answers, if anything, and whether that ends the roleplay."""
        voice = self._voice
        if self._ears and (heard := self._hear(cue))[0]:
            return heard
        if voice and not self._ears:
            voice.say(cue)
        prompt = "Press Enter and speak, or type: " if self._ears else "You: "
        while not (line := self._line(prompt, (lambda: voice.say(cue)) if voice else None, ends=True)):
            if self._ears and (heard := self._hear())[0]:
                return heard
        if line == "/end":
            return None, True
        response.is_silent = True
        return "" if line == typed.BLANK else line, False
