"""The level of structured output that `vocal probe` found for each model, kept in the data folder."""

import json
import logging
from pathlib import Path

from vocal import files, paths
from vocal.errors import UsageError, VocalError
from vocal.providers.llm.base import Level
from vocal.settings import Settings

log = logging.getLogger(__name__)
FORMAT_VERSION = 1


def _path() -> Path:
    return paths.data_dir() / "llm-levels.json"


def _key(settings: Settings) -> str:
    return f"{settings.llm_protocol} {settings.llm_base_url} {settings.llm_model}"


def _read() -> dict[str, Level]:
    """Losing this file costs only a few requests, so a damaged one counts as empty."""
    try:
        stored = json.loads(_path().read_bytes())
        known = stored["levels"] if stored["version"] == FORMAT_VERSION else {}
        return {key: Level(number) for key, number in known.items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def remember(settings: Settings, level: Level | None) -> None:
    before = _read()
    after = {key: one for key, one in (before | {_key(settings): level}).items() if one}
    try:
        if after != before:
            files.write_text(_path(), json.dumps({"version": FORMAT_VERSION, "levels": after}, indent=2))
    except (OSError, VocalError) as error:
        log.warning("The level could not be saved: %s", error)


def of_protocol(settings: Settings) -> list[Level]:
    has_json_mode = settings.llm_protocol == "openai_chat"
    return [level for level in Level if has_json_mode or level is not Level.JSON_MODE]


def to_try(settings: Settings) -> list[Level]:
    """A forced level alone, or else from the level that was found on down."""
    offered = of_protocol(settings)
    if not (forced := settings.llm_force_level):
        found = _read().get(_key(settings), Level.NATIVE_SCHEMA)
        return [level for level in offered if level >= found]
    if forced not in offered:
        raise UsageError(
            f"The {settings.llm_protocol} protocol has no {Level(forced).label}.",
            f"Set VOCAL_LLM_FORCE_LEVEL to one of {', '.join(str(level.value) for level in offered)}.",
        )
    return [Level(forced)]
