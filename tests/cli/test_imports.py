import subprocess
import sys

from vocal import paths

LIGHT = "vocal.cli.main, vocal.cli.runner, vocal.cli.options, vocal.settings, vocal.providers.registry"


def test_the_command_line_starts_with_the_standard_library_alone():
    """numpy, httpx, pydantic or rich would each take longer to import than the rest of the start."""
    code = (
        "import sys; before = set(sys.modules); sys.path.insert(0, sys.argv[1]); "
        f"import {LIGHT}; vocal.settings.load(); print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code, paths.PACKAGE_DIR.parent], text=True)
    assert {name.partition(".")[0] for name in loaded.split()} - sys.stdlib_module_names == {"vocal"}


def test_a_turn_with_no_session_makes_its_first_sound_without_the_core():
    code = "import sys, vocal.service.client, vocal.session.alone; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=paths.PACKAGE_DIR.parent, text=True)
    assert not {"vocal.turn.events", "vocal.vocabulary", "markdown_it", "unidiff"} & set(loaded.split())
