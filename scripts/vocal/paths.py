"""Where vocal's own files and the user's files are."""

import os
import stat
from pathlib import Path

from vocal.errors import VocalError

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries the skill's scripts and tables inside the package.
SKILL_DIR = PACKAGE_DIR / "_skill" if (PACKAGE_DIR / "_skill").is_dir() else PACKAGE_DIR.parents[1]
SCRIPTS_DIR = SKILL_DIR / "scripts"
SHIPPED_DIR = SKILL_DIR / "data"


def is_plugin() -> bool:
    """Whether this copy is one that Claude Code installed from a marketplace."""
    return SKILL_DIR.match("plugins/marketplaces/*") or SKILL_DIR.match("plugins/cache/*/*/*")


def data_dir() -> Path:
    """Preferences, saved voices and outputs. Not created here."""
    if chosen := os.environ.get("VOCAL_DATA_DIR"):
        return Path(chosen).expanduser().absolute()
    # Claude Code replaces a plugin's folder on update, even where that folder is a clone.
    if (SKILL_DIR / ".git").exists() and not is_plugin():
        return SHIPPED_DIR
    import platformdirs

    return platformdirs.user_data_path("vocal")


def cache_dir() -> Path:
    """Models and anything else that can be made again. Not created here."""
    import platformdirs

    return platformdirs.user_cache_path("vocal")


def runtime_dir() -> Path:
    """The turn lock and the service's record and log: one private folder per user.

    The default ignores TMPDIR and XDG_RUNTIME_DIR, which differ between a user's terminals, because
    every agent in the room has to find the same lock.
    """
    chosen = os.environ.get("VOCAL_RUNTIME_DIR")
    folder = Path(chosen or f"/tmp/vocal-{os.getuid()}").expanduser().absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    found = folder.stat() if chosen else folder.lstat()
    if found.st_uid != os.getuid() or not stat.S_ISDIR(found.st_mode):
        raise VocalError(
            f"{folder} is not a folder of your own.", "Set VOCAL_RUNTIME_DIR to a folder that you own."
        )
    return folder
