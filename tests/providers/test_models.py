"""The model cache, through the real hub client and a hub on loopback."""

import hashlib
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from vocal import paths
from vocal.providers import models

WEIGHTS = bytes(range(256)) * 4096
FETCH = """
from vocal import progress
from vocal.errors import VocalError
from vocal.providers import models
import contextlib, sys
progress.display.set(lambda label, total, unit: contextlib.nullcontext(lambda done: print(done, total)))
try:
    models.install("acme/tiny", lambda into: models.download(sys.argv[1], ["weights.bin"], into))
except VocalError as error:
    sys.exit(f"{error.exit_code} {error.message}")
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.seen.append((self.command, self.path))
        found = self.path.startswith("/acme/tiny/resolve/")
        self.send_response(200 if found else 401)
        if not found:
            self.send_header("X-Error-Code", "RepoNotFound")
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", f'"{self.server.checksum}"')
        self.send_header("Content-Length", len(WEIGHTS) if found else 0)
        self.end_headers()
        return found

    def do_GET(self):
        if self.server.cut and any(
            method == "GET" and "weights" in path for method, path in self.server.seen
        ):
            self.send_error(410)
        elif self.do_HEAD():
            self.wfile.write(WEIGHTS[:1000] if self.server.cut else self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.seen, server.cut = [], False
        server.body, server.checksum = WEIGHTS, hashlib.sha256(WEIGHTS).hexdigest()
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        yield server
        server.shutdown()


def fetch(repo="acme/tiny"):
    return subprocess.Popen(
        [sys.executable, "-c", FETCH, repo],
        cwd=paths.SCRIPTS_DIR,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_a_cut_off_download_fails_clearly_and_the_next_works(hub):
    hub.cut = True
    assert "4 Could not download acme/tiny" in fetch().communicate()[1]
    assert not models.is_installed("acme/tiny")
    hub.cut = False
    assert fetch().communicate()[0].splitlines()[-1] == f"{len(WEIGHTS)} {len(WEIGHTS)}"
    assert (models.folder("acme/tiny") / "weights.bin").read_bytes() == WEIGHTS


def test_racing_first_runs_download_once_and_later_ones_ask_nothing(hub):
    runs = [fetch(), fetch()]
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0, 0]
    assert sum(method == "GET" and "weights" in path for method, path in hub.seen) == 1
    hub.seen.clear()
    assert fetch().communicate() == ("", "")
    assert hub.seen == []
    (models.folder("acme/tiny") / "weights.bin").write_bytes(b"short")
    assert models.missing_files("acme/tiny") == ["weights.bin"]


def test_an_unknown_model_is_named(hub):
    assert "4 Hugging Face does not offer weights.bin of acme/typo" in fetch("acme/typo").communicate()[1]


@pytest.mark.parametrize(
    "checksum",
    [hashlib.sha256(WEIGHTS), hashlib.sha1(b"blob %d\0" % len(WEIGHTS) + WEIGHTS)],
    ids=["large file", "git blob"],
)
def test_a_page_in_place_of_the_file_is_never_installed(hub, checksum):
    hub.body, hub.checksum = b"<html>Log in to the wifi</html>".ljust(len(WEIGHTS)), checksum.hexdigest()
    assert "weights.bin does not match the hub's checksum" in fetch().communicate()[1]
    assert not models.is_installed("acme/tiny")
    hub.body = WEIGHTS
    fetch().communicate()
    assert (models.folder("acme/tiny") / "weights.bin").read_bytes() == WEIGHTS
