"""Where the open session goes by other settings than a command would."""

import json

from vocal.session import client, wire
from vocal.session.wire import Json
from vocal.settings import Settings, preferences
from vocal.settings.model import as_keys


def described(settings: Settings) -> Json:
    """As the session answers the request `settings`."""
    return {"path": str(preferences.path()), "values": json.loads(json.dumps(as_keys(settings)))}


def warning(settings: Settings) -> str | None:
    """None if no session is open, or if it has these settings and reads the same preferences."""
    if not wire.running():
        return None
    ours, theirs = described(settings), client.request("settings")
    keys = [key for key, value in ours["values"].items() if theirs["values"].get(key) != value]
    if theirs["path"] != ours["path"]:
        cause = f"reads {theirs['path']}, and not {ours['path']}"
    elif keys:
        cause = f"was started with other settings, and keeps its own {', '.join(keys)}"
    else:
        return None
    return f"The open session {cause}. To change that, run `vocal session stop` and start it again."
