"""Kokoro for the tests. A mirror of the hub may lack its voices, which its makers also publish on npm."""

import shutil
import subprocess
import tarfile

import pytest

from support import needs
from vocal.errors import UnavailableError
from vocal.providers import kokoro, models


def install(scratch):
    try:
        return kokoro.install()
    except UnavailableError:
        pack = [needs.program("npm", "npm"), "pack", "--silent", "kokoro-js@1.2.1"]
    if subprocess.run(pack, cwd=scratch, capture_output=True).returncode:
        needs.missing("neither the hub nor npm gave Kokoro's voices")
    from_hub = models._download_checked
    with tarfile.open(next(scratch.glob("*.tgz"))) as package, pytest.MonkeyPatch.context() as patch:

        def download(repo, name, into):
            if not name.startswith("voices/"):
                return from_hub(repo, name, into)
            (into / "voices").mkdir(exist_ok=True)
            with (into / name).open("wb") as target:
                return shutil.copyfileobj(package.extractfile(f"package/{name}"), target)

        patch.setattr(models, "_download_checked", download)
        return kokoro.install()
