"""The other side of a roleplay: the model where there is one, and else the author's lines."""

import logging

from vocal.errors import RemoteError
from vocal.providers.llm import Message
from vocal.session.answer import VOICE_PROMPT
from vocal.tutor.activities import Roleplay
from vocal.tutor.scoring import Scorer

log = logging.getLogger(__name__)
_MAX_LINE_CHARS = 500


def role(activity: Roleplay, language: str, level: str) -> str:
    return (
        f'This is a roleplay with a learner of the language "{language}". Speak only that language, '
        f"at level {activity.level or level}, in one or two short sentences with one question at a time. "
        f"Stay in your role, and never speak for the learner.\nYou are: {activity.partner}\n"
        f"The learner was told: {' '.join([activity.instructions, *activity.points])}\n"
        f"Answer what they say, and lead the talk along these lines: {' / '.join(activity.lines)}"
    )


class Partner:
    def __init__(self, scorer: Scorer, language: str, level: str) -> None:
        self._scorer, self._language, self._level = scorer, language, level

    def next_line(self, activity: Roleplay, dialogue: list[str]) -> str | None:
        """None when the roleplay is over."""
        turns = len(dialogue) // 2
        if turns >= activity.max_turns:
            return None
        authored = activity.lines[turns] if turns < len(activity.lines) else None
        return (self._improvised(activity, dialogue) if dialogue else None) or authored

    def _improvised(self, activity: Roleplay, dialogue: list[str]) -> str | None:
        if not self._scorer.model:
            return None
        system = f"{VOICE_PROMPT}\n\n{role(activity, self._language, self._level)}"
        history = [Message("user" if place % 2 else "assistant", line) for place, line in enumerate(dialogue)]
        reply = self._scorer.model.model.reply(system, history)
        try:
            is_long = any(len(reply.text) > _MAX_LINE_CHARS for _ in reply)
        except RemoteError as error:
            log.warning("%s The partner says the unit's own line.", error.message)
            self._scorer.note(error)
            return None
        finally:
            reply.cancel()
        line = " ".join(reply.text[:_MAX_LINE_CHARS].split())
        last_stop = max(map(line.rfind, ".?!"))
        return line[: last_stop + 1] if is_long and last_stop > 0 else line
