"""The model cache. A model appears there whole or not at all, and once there needs no network."""

import fnmatch
import json
import logging
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from vocal import paths, progress
from vocal.errors import UnavailableError, VocalError

log = logging.getLogger(__name__)
MANIFEST = "vocal-model.json"
"""In each model's folder: `version`, `name`, and `files` with their sizes."""
_NAME = re.compile(r"\w[\w.-]{0,95}(/\w[\w.-]{0,95}){1,2}")


def is_name(name: str) -> bool:
    """Whether `name` is shaped like `owner/model` or `engine/owner/model`."""
    return bool(_NAME.fullmatch(name)) and ".." not in name


def folder(name: str) -> Path:
    if not is_name(name):
        raise VocalError(f"{name} is neither a folder nor a model's name.", "Give a folder, or owner/model.")
    return paths.cache_dir() / "models" / name.replace("/", "--")


def _manifest(where: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((where / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return {"files": {MANIFEST: -1}}
    return manifest


def missing_files(name: str) -> list[str]:
    """The model's files that are absent or have changed size. Empty for an intact model."""
    where = folder(name)
    sizes = _manifest(where)["files"].items()
    return [
        file for file, size in sizes if not (where / file).is_file() or (where / file).stat().st_size != size
    ]


def is_installed(name: str) -> bool:
    return is_name(name) and not missing_files(name)


def names() -> list[str]:
    """Every model that vocal has put in the cache."""
    manifests = (_manifest(file.parent) for file in (paths.cache_dir() / "models").glob(f"*/{MANIFEST}"))
    return sorted({manifest["name"] for manifest in manifests if "name" in manifest})


def install(name: str, build: Callable[[Path], None]) -> Path:
    """The model's folder. If it is not there, `build` fills a scratch folder that then becomes it."""
    where = folder(name)
    if not missing_files(name):
        return where
    from filelock import FileLock, Timeout

    where.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(where.with_name(f"{where.name}.lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.info("Waiting for another vocal to finish fetching %s.", name)
        lock.acquire()
    try:
        if missing_files(name):
            # This outlives a failure, so that the next run keeps the files that did arrive.
            partial = where.with_name(f"{where.name}.partial")
            partial.mkdir(exist_ok=True)
            build(partial)
            _publish(name, partial, where)
    finally:
        lock.release()
    return where


def _publish(name: str, partial: Path, where: Path) -> None:
    shutil.rmtree(partial / ".cache", ignore_errors=True)
    (partial / MANIFEST).unlink(missing_ok=True)
    sizes = {
        str(file.relative_to(partial)): file.stat().st_size for file in partial.rglob("*") if file.is_file()
    }
    (partial / MANIFEST).write_text(json.dumps({"version": 1, "name": name, "files": sizes}))
    shutil.rmtree(where, ignore_errors=True)
    partial.rename(where)


def download(repo: str, patterns: Sequence[str], into: Path) -> None:
    """Fetch files from Hugging Face. A plain name must exist; a pattern with `*` may match nothing."""
    import huggingface_hub as hub

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        wanted = [name for name in patterns if "*" not in name]
        if globs := [name for name in patterns if "*" in name]:
            listed = hub.HfApi().model_info(repo, timeout=30).siblings or []
            offered = [file.rfilename for file in listed]
            wanted += [name for glob in globs for name in fnmatch.filter(offered, glob)]
        for name in dict.fromkeys(wanted):
            _download_file(repo, name, into)
    except Exception as error:
        status = getattr(getattr(error.__cause__ or error, "response", None), "status_code", None)
        if status in (401, 403, 404):
            raise UnavailableError(
                f"Hugging Face does not offer {', '.join(patterns[:1])} of {repo} (HTTP {status}).",
                "Check the name, or give a folder that holds the model.",
            ) from error
        reason = str(error).partition("\n")[0].rstrip(".")
        raise UnavailableError(
            f"Could not download {repo}: {reason}.",
            "Check the network and the free space, then run it again.",
        ) from error


def _download_file(repo: str, name: str, into: Path) -> None:
    from contextlib import ExitStack

    import huggingface_hub as hub
    from huggingface_hub.utils.tqdm import tqdm

    with ExitStack() as stack:

        class Bar(tqdm):
            """Draws nothing, and passes the hub client's counts on."""

            def __init__(self, *args: Any, **kwargs: Any) -> None:
                super().__init__(*args, **kwargs | {"disable": True})  # type: ignore[no-untyped-call]
                label = f"Downloading {repo} {Path(name).name}"
                self._done = kwargs.get("initial") or 0
                self._report = stack.enter_context(progress.task(label, kwargs.get("total"), "bytes"))

            def update(self, n: float | None = 1) -> None:
                self._done += n or 0
                self._report(self._done)

        hub.hf_hub_download(repo, name, local_dir=into, tqdm_class=Bar)
