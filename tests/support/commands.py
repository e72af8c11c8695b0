"""Running vocal's commands as a user does, in the tests' own Python environment."""

import os
import subprocess
import sys

from vocal import paths


def words(script, *arguments):
    return [sys.executable, str(paths.SCRIPTS_DIR / f"{script}.py"), *map(str, arguments)]


def run(script, *arguments, env=None, input="", **options):
    """`run("tts_local", "--check")`, or `run("vocal_cli", "doctor")` for `vocal doctor`."""
    variables = os.environ | (env or {})
    return subprocess.run(
        words(script, *arguments),
        env=variables,
        input=input,
        capture_output=True,
        text=True,
        timeout=240,
        **options,
    )


def vocal(*arguments, **options):
    return run("vocal_cli", *arguments, **options)


def for_a_host():
    """The variables of a real host with no network: the caches, and every setting of the tests."""
    folders = ("HOME", "XDG_CACHE_HOME", "UV_CACHE_DIR")
    kept = {name: value for name, value in os.environ.items() if name in folders or name.startswith("VOCAL_")}
    return kept | {"UV_OFFLINE": "1"}
