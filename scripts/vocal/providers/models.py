"""The model cache. A model appears there whole or not at all, and once there needs no network."""

import fnmatch
import hashlib
import json
import logging
import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from vocal import paths, progress
from vocal.errors import UnavailableError, VocalError

log = logging.getLogger(__name__)
MANIFEST = "vocal-model.json"
"""In each model's folder: `version`, `name`, `files` with their sizes, and `sha256` with their checksums.

Version 1 has no checksums. The manifest's time of change is when the files were last found intact.
"""
REPAIR = "Run `vocal models repair`"
_needs_checksums = ContextVar("needs_checksums", default=False)
_NAME = re.compile(r"\w[\w.-]{0,95}(/\w[\w.-]{0,95}){1,2}")


def is_name(name: str) -> bool:
    """Whether `name` is shaped like `owner/model` or `engine/owner/model`."""
    return bool(_NAME.fullmatch(name)) and ".." not in name


def folder(name: str) -> Path:
    if not is_name(name):
        raise VocalError(f"{name} is neither a folder nor a model's name.", "Give a folder, or owner/model.")
    return paths.cache_dir() / "models" / name.replace("/", "--")


def partial(name: str) -> Path:
    """Where it is put together. This outlives a failure, so that the next run keeps what did arrive."""
    return Path(f"{folder(name)}.partial")


def size_bytes(where: Path) -> int:
    total = 0
    for file in where.rglob("*"):
        with suppress(FileNotFoundError):  # A download may be moving it.
            total += file.stat().st_size if file.is_file() else 0
    return total


def _manifest(where: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        match json.loads((where / MANIFEST).read_bytes()):
            case {"name": str(), "files": dict()} as manifest:
                return dict(manifest)
    return {"files": {MANIFEST: -1}}


def _digest(file: Path, algorithm: str = "sha256", prefix: bytes = b"") -> str:
    with file.open("rb") as source:
        return hashlib.file_digest(source, lambda: hashlib.new(algorithm, prefix)).hexdigest()


def missing_files(name: str, *, thorough: bool = False) -> list[str]:
    """The model's files that are absent or have changed. Empty for an intact model.

    A turn can't wait for checksums, so only files written since the last check are read, unless `thorough`.
    """
    where = folder(name)
    manifest = _manifest(where)
    if missing := [
        file
        for file, size in manifest["files"].items()
        if not (where / file).is_file() or (where / file).stat().st_size != size
    ]:
        return missing
    if "sha256" not in manifest:
        return [MANIFEST] if _needs_checksums.get() else []
    checked_ns = (where / MANIFEST).stat().st_mtime_ns
    suspects = [f for f in manifest["files"] if thorough or (where / f).stat().st_mtime_ns > checked_ns]
    changed = [file for file in suspects if _digest(where / file) != manifest["sha256"].get(file)]
    if suspects:
        with suppress(OSError):  # The cache may be read-only.
            os.utime(where / MANIFEST, (0, 0) if changed else None)
    return changed


@contextmanager
def needing_checksums() -> Iterator[None]:
    """In this block a model that has no checksums counts as damaged, since nothing shows that it is not."""
    token = _needs_checksums.set(True)
    try:
        yield
    finally:
        _needs_checksums.reset(token)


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
        if missing := missing_files(name):
            if where.exists():
                log.info("Fetching %s again, to replace %s.", name, ", ".join(missing))
            partial(name).mkdir(exist_ok=True)
            build(partial(name))
            _publish(name, partial(name), where)
    finally:
        lock.release()
    return where


def _publish(name: str, partial: Path, where: Path) -> None:
    shutil.rmtree(partial / ".cache", ignore_errors=True)
    (partial / MANIFEST).unlink(missing_ok=True)
    sizes = {
        str(file.relative_to(partial)): file.stat().st_size for file in partial.rglob("*") if file.is_file()
    }
    checksums = {file: _digest(partial / file) for file in sizes}
    manifest = {"version": 2, "name": name, "files": sizes, "sha256": checksums}
    (partial / MANIFEST).write_text(json.dumps(manifest))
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
            _download_checked(repo, name, into)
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


def _download_checked(repo: str, name: str, into: Path) -> None:
    """The hub client checks only the size, which a proxy's own page or a corrupted transfer can match."""
    import huggingface_hub as hub

    was_there = (into / name).exists()
    _download_file(repo, name, into)
    expected = hub.get_hf_file_metadata(hub.hf_hub_url(repo, name), timeout=30).etag or ""
    file = into / name
    # The hub names a large file by its SHA-256, and a small one as git does.
    as_git = ("sha1", b"blob %d\0" % file.stat().st_size)
    if expected != (_digest(file, *as_git) if len(expected) == 40 else _digest(file)):
        file.unlink()
        if not was_there:
            raise ValueError(
                f"{Path(name).name} does not match the hub's checksum. A login page may have answered"
            )
        _download_checked(repo, name, into)


def _download_file(repo: str, name: str, into: Path) -> None:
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
