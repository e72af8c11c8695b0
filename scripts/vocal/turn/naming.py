"""Whether a word can serve as the agent's name."""

from vocal.providers.base import Transcript
from vocal.turn import consent, meaning


def warning(name: str) -> str | None:
    """For a name that means something to vocal already, so that saying it would do two things."""
    said = meaning.read(Transcript(name), "")
    meanings = {
        "a call to stop": said.stop,
        "an answer to a permission": consent.of(name, ""),
        "a command to vocal": said.control or said.is_farewell,
        "a sound that people make as they listen": said.follows_along,
    }
    found = next((words for words, is_so in meanings.items() if is_so), None)
    return found and f"“{name}” is also {found}, so vocal can't tell which you mean. Choose another name."
