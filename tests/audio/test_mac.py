"""The Mac's branches, against stand-ins. The real frameworks are asked in tests/integration."""

import os
import re
import struct
import subprocess
import threading
from dataclasses import astuple
from types import SimpleNamespace

import pytest

from support import mac as stand_in
from support.mac import ALLOWED, DENIED, RESTRICTED, UNDECIDED
from vocal import paths, system
from vocal.audio import defaults, devices, permission
from vocal.audio.microphone import Microphone, muted
from vocal.errors import UnavailableError


@pytest.fixture
def mac(monkeypatch, tmp_path):
    return stand_in.StandIn(monkeypatch, tmp_path)


def hears():
    with Microphone(None) as microphone:
        return microphone.read().samples.any()


def refusal():
    with pytest.raises(UnavailableError) as caught:
        hears()
    return f"{caught.value.message} {caught.value.fix}"


def test_an_allowed_microphone_opens_with_no_word(mac, caplog):
    assert hears() and not caplog.text and not mac.dialogs


@pytest.mark.parametrize("blocks", [True, False], ids=["the start blocks", "it gives zeros meanwhile"])
def test_the_dialog_is_waited_for_longer_than_a_device(mac, monkeypatch, caplog, blocks):
    monkeypatch.setattr(devices.Stream.__init__, "__defaults__", (0.2,))
    mac.status, mac.blocks_in_dialog = UNDECIDED, blocks
    mac.on_dialog = threading.Timer(0.4, mac.answer, [ALLOWED]).start
    assert hears() and mac.dialogs == 1
    assert "Click Allow" in caplog.text and "Terminal" in caplog.text


def test_a_refusal_names_the_app_and_the_setting(mac):
    mac.status, mac.on_dialog = UNDECIDED, lambda: mac.answer(DENIED)
    assert "Allow Terminal in System Settings" in refusal()
    assert "Allow Terminal in System Settings" in refusal() and mac.dialogs == 1
    mac.status = RESTRICTED
    assert "whoever manages" in refusal()


@pytest.mark.parametrize("shows_dialog", [True, False], ids=["nobody clicks", "the app never asks"])
def test_no_answer_is_not_blamed_on_the_device(mac, monkeypatch, shows_dialog):
    monkeypatch.setattr(permission, "DIALOG_S", 0.2)
    monkeypatch.setattr(devices, "_hung", [])
    mac.status, mac.shows_dialog = UNDECIDED, shows_dialog
    assert "run vocal from Terminal" in refusal()
    mac.answer(DENIED)


@pytest.mark.parametrize(
    ("variable", "path", "name"),
    [
        ("tmux", "/Applications/iTerm.app/Contents/MacOS/iTerm2", "iTerm"),
        (
            "vscode",
            "/Applications/Cursor.app/Contents/Frameworks/Cursor Helper.app/Contents/MacOS/x",
            "Cursor",
        ),
        ("vscode", "/Users/jo/Applications/Visual Studio Code.app/Contents/MacOS/Code", "Visual Studio Code"),
        ("", "/usr/libexec/sshd-keygen-wrapper", "the app that runs vocal"),
    ],
)
def test_the_app_is_the_one_that_owns_the_process(mac, monkeypatch, variable, path, name):
    monkeypatch.setenv("TERM_PROGRAM", variable)
    mac.status, mac.app = DENIED, path
    assert f"Allow {name} in" in refusal()


def test_the_lid_is_named_and_read(mac):
    assert "lid" in muted().fix and not system.here.is_lid_closed()
    mac.set_lid("Yes")
    assert system.here.is_lid_closed()


def test_a_new_default_device_is_noticed_once(mac):
    system.here.defaults_every_s = 0
    has_moved = defaults.Watch()
    assert not has_moved()
    mac.defaults[b"dIn "] = 90
    assert has_moved() and not has_moved()


def test_no_advice_is_meant_for_linux(mac):
    with pytest.raises(devices.NoDeviceError) as caught:
        devices.find("output", None)
    assert "System Settings" in caught.value.fix
    assert not re.search("apt|pactl|sound server|asound", " ".join(astuple(system.here.advice)))


def test_a_peer_is_known_by_its_xucred(mac):
    xucred = struct.pack("IIh2x16I", 0, 502, 1, 20, *[0] * 15)
    connection = SimpleNamespace(getsockopt=lambda *asked: {(0, 1, len(xucred)): xucred}[asked])
    assert system.here.peer_uid(connection) == 502


@pytest.mark.parametrize(
    ("machine", "darwin", "has"),
    [
        ("arm64", "23.0.0", (True, True)),
        ("arm64", "22.6.0", (True, False)),
        ("x86_64", "24.1.0", (False, False)),
    ],
)
def test_mlx_needs_apple_silicon_and_its_voices_macos_14(monkeypatch, machine, darwin, has):
    found = stand_in.become(monkeypatch, machine, darwin)
    assert (found.has_mlx, found.has_mlx_voices) == has


@pytest.mark.skipif(not os.access("/usr/bin/python3", os.X_OK), reason="there is no /usr/bin/python3")
@pytest.mark.skipif(os.access("/usr/bin/uv", os.X_OK), reason="uv can't be hidden")
@pytest.mark.parametrize(("has_tools", "runs_python"), [(False, False), (True, True)])
def test_apples_stub_of_python_is_not_run_to_install_uv(tmp_path, has_tools, runs_python):
    for name, script in {"uname": "echo Darwin", "xcode-select": f"exit {0 if has_tools else 2}"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    # Whichever Python is run ends at once, for want of its library.
    variables = {"PATH": f"{tmp_path}:/usr/bin:/bin", "HOME": str(tmp_path), "PYTHONHOME": str(tmp_path)}
    done = subprocess.run(
        ["sh", paths.SCRIPTS_DIR / "find_uv.sh"], env=variables, capture_output=True, text=True
    )
    assert done.returncode == 4 and "brew install uv" in done.stderr and "apt" not in done.stderr
    assert ("encodings" in done.stderr) == runs_python


def test_only_the_system_package_asks_which_system_it_is():
    asks = re.compile(
        r"sys\.platform|platform\.(system|release|mac_ver)|TERM_PROGRAM|pactl|apt install|/proc/"
    )
    sources = (file for file in paths.PACKAGE_DIR.rglob("*.py") if file.parent.name != "system")
    assert [file.name for file in sources if asks.search(file.read_text())] == []
