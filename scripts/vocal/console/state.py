"""All that the page draws from and that can change on the host. The page asks for it again and again."""

import os
from pathlib import Path
from typing import Any

from vocal.console import draft, learnt, status
from vocal.console.draft import EDITABLE, Call
from vocal.providers import catalogue, choices
from vocal.service import record
from vocal.session import wire
from vocal.settings import Settings
from vocal.settings.model import as_keys


def _setup(settings: Settings) -> str:
    """Changes with whatever a provider goes by that the page does not show, such as a key or a server."""
    dotenv = Path.home() / ".env"
    unseen = {key: value for key, value in as_keys(settings).items() if key not in EDITABLE}
    return record.digest((os.getpid(), dotenv.is_file() and dotenv.stat().st_mtime_ns, unseen))


def current(call: Call) -> dict[str, Any]:
    """It waits for no other process, and loads no engine."""
    settings = call.saved()
    offers_mlx = not choices.mlx_lack()
    models = [
        model.as_json()
        for model in catalogue.listed(settings)
        if offers_mlx or model.state == "installed" or not model.name.startswith("mlx/")
    ]
    return draft.read(call) | {
        "setup": _setup(settings),
        "profile": settings.profile,
        "keys": status.keys(settings),
        "models": models,
        "learnt": learnt.listed(),
        "session": wire.running(),
    }
