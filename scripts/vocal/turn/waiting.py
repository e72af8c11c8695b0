"""Words for an agent that it has not been given yet. They stay until it confirms that it has them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from vocal.turn.result import Turn

MOST_WAITING = 200
LOST_NOTICE = "I lost your last words. Please say them again."


@dataclass(frozen=True)
class Entry:
    name: str
    agent: str | None
    """None is for whichever agent asks first."""
    turn: Turn

    def is_for(self, agent: str) -> bool:
        return self.agent in (None, agent)

    def aged(self) -> "Entry":
        """As it is for a command that began after it was said."""
        return replace(
            self, turn=replace(self.turn, arrived="continuation" if self.turn.replaces else "meanwhile")
        )


def _in_place_of(start: Turn, whole: Turn) -> Turn:
    """The agent never had the start, so nothing is being replaced."""
    return replace(whole, arrived=start.arrived, replaces=start.replaces)


def merged(turns: Sequence[Turn]) -> Turn:
    """Several utterances as one result, in order."""
    kept: list[Turn] = []
    for turn in turns:
        is_rest = kept and turn.replaces and turn.replaces == kept[-1].text
        kept.append(_in_place_of(kept.pop(), turn) if is_rest else turn)
    worded = [turn for turn in kept if turn.text and turn.outcome != "stop"] or kept[-1:]
    return replace(
        worded[-1],
        text=" ".join(turn.text for turn in worded),
        raw_text=" ".join(turn.raw_text for turn in worded),
        arrived=worded[0].arrived,
        replaces=worded[0].replaces,
        may=tuple(act for act in worded[-1].may if all(act in turn.may for turn in worded)),
        unsure=tuple(word for turn in worded for word in turn.unsure),
        notes=[note for turn in kept for note in turn.notes],
        failure=next((turn.failure for turn in kept if turn.failure), None),
    )


def batch(entries: Sequence[Entry], agent: str) -> tuple[Turn, list[str]] | None:
    """What to give an agent next, and the names to erase once it has been given."""
    own = [entry for entry in entries if entry.is_for(agent)]
    # Words that came before a stop phrase are given first. The stop then follows by itself.
    own = [entry for entry in own if entry.turn.outcome != "stop"] or own
    return (merged([entry.turn for entry in own]), [entry.name for entry in own]) if own else None


class Waiting:
    def __init__(self, prefix: str, entries: Sequence[Entry]) -> None:
        self.entries = {entry.name: entry for entry in entries}
        self.last: Entry | None = None
        self._offered: dict[int, list[str]] = {}
        self._prefix, self._added, self._dropped = prefix, 0, 0

    @property
    def free(self) -> list[Entry]:
        """Those that are not on their way to a caller."""
        offered = {name for names in self._offered.values() for name in names}
        return [entry for name, entry in self.entries.items() if name not in offered]

    def has(self, agent: str) -> bool:
        return any(entry.is_for(agent) for entry in self.entries.values())

    def can_offer(self, agent: str) -> bool:
        """Words keep their order, so none are offered while earlier ones may still come back."""
        return self.has(agent) and not any(
            self.entries[name].is_for(agent) for names in self._offered.values() for name in names
        )

    def add(self, agent: str | None, turn: Turn) -> None:
        last = self.last
        if turn.arrived == "continuation" and last:
            agent, turn = last.agent, replace(turn, replaces=last.turn.text)
            if last.name in {entry.name for entry in self.free}:
                turn = _in_place_of(self.entries.pop(last.name).turn, turn)
        elif turn.arrived == "continuation":
            turn = replace(turn, arrived="meanwhile")
        self._added += 1
        self.last = Entry(f"{self._prefix}{self._added:09}.said", agent, turn)
        self.entries[self.last.name] = self.last
        if len(free := self.free) > MOST_WAITING:
            del self.entries[free[0].name]
            self._dropped += 1

    def age(self) -> None:
        self.entries = {name: entry.aged() for name, entry in self.entries.items()}

    def offer(self, caller: int, agent: str) -> tuple[Turn, list[str]]:
        found = batch(self.free, agent)
        assert found
        if self._dropped:
            found[0].notes.append(f"lost: {self._dropped} earlier remarks, as only {MOST_WAITING} can wait.")
        self._offered[caller] = found[1]
        return found

    def confirm(self, caller: int) -> None:
        for name in self._offered.pop(caller, []):
            del self.entries[name]
            self._dropped = 0

    def release(self, caller: int) -> None:
        if self._offered.pop(caller, None):
            self.age()

    def forget(self, agent: str | None = None) -> None:
        """One agent's words, or everyone's."""
        for entry in self.free:
            if agent in (None, entry.agent):
                del self.entries[entry.name]

    def take_back(self) -> str:
        """Drop the last utterance, if no agent has had any of it. Gives its words."""
        last = self.last
        if not last or last.turn.replaces or last.name not in {entry.name for entry in self.free}:
            return ""
        del self.entries[last.name]
        self.last = None
        return last.turn.text
