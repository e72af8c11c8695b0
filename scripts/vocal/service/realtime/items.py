"""A session's conversation. It keeps words, never audio."""

from collections.abc import Callable
from dataclasses import dataclass

from vocal.providers.llm import Message
from vocal.service.realtime.events import EventError, Json

MAX_ITEMS = 500


@dataclass
class Item:
    id: str
    role: str
    text: str | None = ""
    """None until a transcript is in."""
    is_audio: bool = False
    status: str = "completed"
    audio_ms: int = 0
    heard_by: Callable[[int], str] | None = None
    """The words within so many milliseconds of an assistant's audio."""

    def as_json(self) -> Json:
        side = "output" if self.role == "assistant" else "input"
        part = (
            {"type": f"{side}_audio", "transcript": self.text}
            if self.is_audio
            else {"type": f"{side}_text", "text": self.text}
        )
        content = [] if self.status == "in_progress" else [part]
        kind = {"object": "realtime.item", "type": "message"}
        return {"id": self.id, **kind, "status": self.status, "role": self.role, "content": content}


class Items:
    def __init__(self) -> None:
        self._items: list[Item] = []

    def find(self, item_id: object, param: str = "item_id") -> Item:
        for item in self._items:
            if item.id == item_id:
                return item
        raise EventError(
            "There is no such item.", "Give the id of one in this session.", "item_not_found", param
        )

    def add(self, item: Item, after: object = None) -> None:
        if any(other.id == item.id for other in self._items):
            raise EventError("That item id is taken.", "Give another, or none.", param="item.id")
        if after is None:
            self._items.append(item)
        else:
            place = 0 if after == "root" else self._items.index(self.find(after, "previous_item_id")) + 1
            self._items.insert(place, item)
        del self._items[:-MAX_ITEMS]

    def remove(self, item: Item) -> None:
        self._items.remove(item)

    def announcement(self, item: Item) -> Json:
        """The fields of `conversation.item.added` and `.done`."""
        place = self._items.index(item) if item in self._items else 0
        return {"previous_item_id": self._items[place - 1].id if place else None, "item": item.as_json()}

    def request(self, instructions: str) -> tuple[str, list[Message]]:
        """The system prompt and the history for the model."""
        system = [instructions, *(item.text for item in self._items if item.role == "system")]
        return "\n\n".join(filter(None, system)), [
            Message("user" if item.role == "user" else "assistant", item.text or "")
            for item in self._items
            if item.role != "system"
        ]
