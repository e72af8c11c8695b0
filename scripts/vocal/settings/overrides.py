"""Why a saved preference may have no effect."""

from collections.abc import Collection

from vocal import settings as all_settings
from vocal.settings import Settings, preferences, profiles
from vocal.settings.model import FIELDS, KEYS


def stronger(settings: Settings) -> dict[str, str]:
    """The keys that a saved value can't change, each with the variable or profile that decides it."""
    variables = all_settings.variables()
    stated = profiles.values(settings.profile) if settings.profile else {}
    return {FIELDS[name].key: f"the profile {settings.profile}" for name in stated} | {
        field.key: f"the variable {field.variable}"
        for field in FIELDS.values()
        if field.variable in variables
    }


def replaced(settings: Settings) -> dict[str, str]:
    """The keys that another setting takes the place of, each with a sentence that says so."""
    if word := settings.end_word:
        found = {"pace": f"The end word “{word}” replaces the pace."}
        if settings.trailing_silence_s:
            found["trailingSilence"] = f"The end word “{word}” replaces the fixed wait."
        return found
    if wait_s := settings.trailing_silence_s:
        return {"pace": f"The fixed wait of {wait_s:g} s replaces the pace."}
    return {}


def about(keys: Collection[str], profile: str | None) -> list[str]:
    """A sentence for each of these keys, just saved, that the commands will not go by."""
    in_force, in_file = all_settings.load(profile), Settings(**preferences.values())
    found = [
        f"{key} is saved, but {source} overrides it."
        for key, source in stronger(in_force).items()
        if key in keys and getattr(in_force, KEYS[key].name) != getattr(in_file, KEYS[key].name)
    ]
    other = "endWord" if in_force.end_word else "trailingSilence"
    return found + [
        f"{sentence} Clear {other} for {key} to take effect."
        for key, sentence in replaced(in_force).items()
        if key in keys
    ]
