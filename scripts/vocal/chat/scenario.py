"""Who the model is to be: a role, an opening line, and how much it corrects."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from vocal import files, paths
from vocal.errors import VocalError
from vocal.session.answer import VOICE_PROMPT

FORMAT_VERSION = 1
MAX_BYTES = 32_000
MODES = {
    "fluency": "Keep the conversation flowing. Correct a mistake only if it hides the meaning.",
    "accuracy": "When the user makes a mistake, first correct it in one short sentence, then go on.",
}
_FIX = f"A scenario is TOML with the text `role`, and may have {', '.join(['opening', *MODES])} and version."


@dataclass(frozen=True)
class Scenario:
    role: str = ""
    opening: str = ""
    fluency: str = MODES["fluency"]
    accuracy: str = MODES["accuracy"]

    def prompt(self, mode: str | None) -> str:
        correcting = {"fluency": self.fluency, "accuracy": self.accuracy}.get(mode or "", "")
        return "\n\n".join(filter(None, [VOICE_PROMPT, self.role, correcting]))


def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted((paths.SHIPPED_DIR / "scenarios").glob("*.toml"))}


def find(name: str) -> Path:
    """A file, or else a shipped scenario of that name."""
    path = Path(name) if Path(name).is_file() else shipped().get(name)
    if path is None:
        raise VocalError(f"There is no scenario {name}.", f"Give a file, or one of {', '.join(shipped())}.")
    return path


def load(name: str) -> Scenario:
    try:
        fields = tomllib.loads(files.read_text(find(name), limit_bytes=MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise VocalError(f"{name} is not valid TOML: {error}.", _FIX) from error
    if fields.pop("version", FORMAT_VERSION) != FORMAT_VERSION:
        raise VocalError(f"{name} is not a version {FORMAT_VERSION} scenario.", "Update vocal.")
    for key, value in fields.items():
        if key not in ("role", "opening", *MODES):
            raise VocalError(f"{name} has the unknown key {key!r}.", _FIX)
        if not isinstance(value, str):
            raise VocalError(f"`{key}` in {name} is not text.", _FIX)
    if not fields.get("role", "").strip():
        raise VocalError(f"{name} has no role.", _FIX)
    return Scenario(**{key: value.strip() for key, value in fields.items()})
