"""What the page shows of a session, and what its buttons do. The conversation is kept in memory alone."""

import itertools
import time
from collections import deque

from vocal.errors import UnavailableError
from vocal.session.links.browser import BrowserLink, Piece
from vocal.session.result import Turn
from vocal.session.session import Order, Session
from vocal.session.wire import Json
from vocal.turn import events
from vocal.turn.states import Phase

MOST_LINES = 200
PATIENCE_S = 120.0
"""How long a turn waits for a page to be opened."""
CUT_NOTE = "cut off: the page lost its sound while the user was speaking. Ask for the rest before you act."
_MOST_LINE_CHARS = 20_000
_STALLED_S = 1.0


class Board:
    """`view` and `lines_since` take no lock, so the page stays live while the session is busy."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._stage = stage = session.stage
        self.link = stage.link if isinstance(stage.link, BrowserLink) else None
        self._lines: deque[Json] = deque(maxlen=MOST_LINES)
        self._revisions = itertools.count(1)
        self._replies: dict[int, Json] = {}
        self._last_heard: Json | None = None
        self._words_so_far = ""
        self._is_cut = False
        self._attended_at = time.monotonic()
        self._route, stage.route = stage.route, self._on_turn
        self._pass_event, stage.driver.on_event = stage.driver.on_event, self._on_event
        session.on_reply = self._on_reply
        if self.link:
            self.link.on_piece = self._on_piece

    def _add(self, who: str, text: str, **details: object) -> Json:
        number = next(self._revisions)
        line = {"id": number, "revision": number, "who": who, "text": text[:_MOST_LINE_CHARS], **details}
        self._lines.append(line | {"at": time.time()})
        return self._lines[-1]

    def _revise(self, line: Json, **details: str) -> None:
        line |= {name: text[:_MOST_LINE_CHARS] for name, text in details.items()}
        line["revision"] = next(self._revisions)

    def _on_reply(self, order: Order, played: Turn | None) -> None:
        with self._stage.lock:
            if played is None:
                name = order.settings.agent_name
                name = f"{name}, in {order.agent.project}" if len(self._session.agents) > 1 else name
                self._replies[id(order)] = self._add("agent", order.reply, name=name)
            elif (line := self._replies.pop(id(order), None)) and played.unspoken:
                self._revise(line, spoken=played.spoken, unspoken=played.unspoken)

    def _on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Heard):
            self._words_so_far = event.text
        elif isinstance(event, events.Dismissed | events.Ended):
            self._words_so_far = ""
        self._pass_event(event)

    def _on_turn(self, turn: Turn) -> None:
        if turn.text and turn.arrived == "continuation" and self._last_heard:
            self._revise(self._last_heard, text=turn.text)
        elif turn.text:
            self._last_heard = self._add("you", turn.text)
        if turn.text and self._is_cut:
            turn.notes.append(CUT_NOTE)
            self._add(
                "note", "The sound broke off while you were speaking, so the end of that may be missing."
            )
        if turn.failure:
            self._add("note", turn.failure[0])
        self._is_cut = False
        self._route(turn)

    def _on_piece(self, piece: Piece) -> None:
        driver = self._stage.driver
        with self._stage.lock:
            # A page that sends no sound on purpose is not a microphone that has failed.
            driver.has_signal = driver.has_signal or piece.samples is None
            is_speaking = driver.is_hearing and not driver.machine.endpointer.paused
            self._is_cut = piece.is_filler and (self._is_cut or is_speaking)
            self.hold(piece.is_held)

    def hold(self, is_held: bool) -> None:
        """While the button is down, all speech is for the agent and no pause ends it. Letting go does."""
        driver = self._stage.driver
        with self._stage.lock:
            endpointer = driver.machine.endpointer
            was_held, endpointer.is_held = endpointer.is_held, is_held
            if was_held and not is_held and driver.is_hearing:
                driver.finish()

    def set_microphone(self, is_open: bool) -> None:
        self._stage.set_microphone(is_open)

    def tick(self) -> None:
        """With the lock held. A turn can't run out of time by itself while there is no page."""
        driver, now = self._stage.driver, time.monotonic()
        if not self.link or self.link.stream or driver.machine.phase is Phase.BETWEEN:
            self._attended_at = now
        elif now - self._attended_at > PATIENCE_S:
            fix = "Open the address that `vocal session page` prints, and press Start."
            driver.finish(UnavailableError("No browser has the session's microphone.", fix))

    def _state(self) -> str:
        stage, driver = self._stage, self._stage.driver
        if stage.failure:
            return "failed"
        if self.link and (not self.link.stream or self.link.quiet_s > _STALLED_S):
            return "away"
        if driver.is_hearing:
            return "hearing"
        if driver.machine.phase in (Phase.SPEAKING, Phase.HOLDING):
            return "speaking"
        if driver.machine.muted or not stage.microphone_is_open:
            return "muted"
        if driver.machine.phase is Phase.LISTENING:
            return "listening"
        is_working = any(agent.is_working for agent in list(self._session.agents.values()))
        return "working" if is_working else "resting"

    def view(self) -> Json:
        session, stage = self._session, self._stage
        agents = list(session.agents.values())
        return {
            "state": self._state(),
            "link": "browser" if self.link else "device",
            "name": session.settings.agent_name,
            "projects": [agent.project for agent in agents],
            "microphoneIsOpen": stage.microphone_is_open,
            "isMutedByVoice": stage.driver.machine.muted,
            "wordsSoFar": self._words_so_far,
            "waiting": 0 if stage.is_taken else len(session.inbox.entries),
            "questions": [question for agent in agents if (question := agent.question)],
            "problem": stage.failure and stage.failure.message,
        }

    @property
    def level(self) -> float:
        """The microphone's latest peak, from 0 to 1."""
        block = self._stage.latest_block
        return round(float(abs(block.samples).max(initial=0)), 4) if block else 0.0

    def lines_since(self, revision: int) -> list[Json]:
        return [dict(line) for line in list(self._lines) if line["revision"] > revision]
