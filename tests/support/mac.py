"""A Mac for `vocal.system.mac`: its frameworks, microphone dialog and lid, as their users describe them.

The frameworks are Python here, so this checks what vocal asks and does with the answers, and not the ABI.
"""

import ctypes
import os
import sys
import threading
from types import SimpleNamespace

import numpy as np

from vocal import system
from vocal.system import mac

UNDECIDED, RESTRICTED, DENIED, ALLOWED = range(4)
"""AVAuthorizationStatus."""
_AUDIO, _CAPTURE_DEVICE, _SELECTOR, _APP_PID = 0x50, 0xC1, 0x5E, 501


class PortAudioError(Exception):
    pass


def become(monkeypatch, machine="arm64", darwin="24.1.0"):
    with monkeypatch.context() as patch:
        patch.setattr("platform.machine", lambda: machine)
        patch.setattr("platform.release", lambda: darwin)
        found = mac.Mac()
    monkeypatch.setattr(system, "here", found)
    return found


class StandIn:
    def __init__(self, monkeypatch, folder):
        self.status, self.defaults = ALLOWED, {b"dIn ": 71, b"dOut": 64}
        self.app = "/System/Applications/Utilities/Terminal.app/Contents/MacOS/Terminal"
        self.blocks_in_dialog = self.shows_dialog = True
        self.on_dialog, self.dialogs, self._answered = lambda: None, 0, threading.Event()
        self._told_run_loop, self._first_defaults, self._lid = False, dict(self.defaults), folder / "lid"
        self.set_lid("No")
        (folder / "ioreg").write_text(
            f'#!/bin/sh\n[ "$2 $3" = "-k AppleClamshellState" ] && cat "{self._lid}"\n'
        )
        (folder / "ioreg").chmod(0o755)
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
        pointer = type("Pointer", (ctypes.c_void_p,), {"in_dll": staticmethod(getattr)})
        monkeypatch.setattr(mac, "ctypes", SimpleNamespace(**vars(ctypes) | {"c_void_p": pointer}))
        mac.ctypes.CDLL = self._libraries().__getitem__
        monkeypatch.setitem(sys.modules, "sounddevice", self._portaudio())
        become(monkeypatch)

    def set_lid(self, is_closed):
        self._lid.write_text(
            f'  |   "AppleClamshellCausesSleep" = Yes\n  |   "AppleClamshellState" = {is_closed}\n'
        )

    def answer(self, status):
        self.status = status
        self._answered.set()

    def _libraries(self):
        def send(receiver, selector, media):
            assert (receiver, selector, media) == (_CAPTURE_DEVICE, _SELECTOR, _AUDIO)
            assert len(send.argtypes) == 3 and issubclass(objc.objc_getClass.restype, ctypes.c_void_p)
            return self.status

        def path_of(pid, buffer, _size):
            buffer.value = (self.app if pid == _APP_PID else sys.executable).encode()

        def set_property(_object, address, *_):
            self._told_run_loop |= address[0].to_bytes(4) == b"rnlp"

        def get_property(_object, address, _qualifier_size, _qualifier, _size, into):
            known = self.defaults if self._told_run_loop else self._first_defaults
            into._obj.value = known[address[0].to_bytes(4)]

        objc = SimpleNamespace(
            objc_getClass=lambda name: {b"AVCaptureDevice": _CAPTURE_DEVICE}[name],
            sel_registerName=lambda name: {b"authorizationStatusForMediaType:": _SELECTOR}[name],
            objc_msgSend=send,
        )
        return {
            "/usr/lib/libobjc.A.dylib": objc,
            "/usr/lib/libSystem.B.dylib": SimpleNamespace(
                responsibility_get_pid_responsible_for_pid=lambda pid: _APP_PID, proc_pidpath=path_of
            ),
            "/System/Library/Frameworks/AVFoundation.framework/AVFoundation": SimpleNamespace(
                AVMediaTypeAudio=_AUDIO
            ),
            "/System/Library/Frameworks/CoreAudio.framework/CoreAudio": SimpleNamespace(
                AudioObjectSetPropertyData=set_property, AudioObjectGetPropertyData=get_property
            ),
        }

    def _portaudio(self):
        machine = self

        class InputStream:
            """Without leave it raises nothing, and gives zeros for as long as it lives."""

            latency, samplerate = 0.05, 48_000

            def __init__(self, callback, **_):
                self._callback, self._is_allowed = callback, machine.status == ALLOWED

            def start(self):
                if machine.status == UNDECIDED and machine.shows_dialog:
                    machine.dialogs += 1
                    machine.on_dialog()
                    if machine.blocks_in_dialog:
                        machine._answered.wait(5)
                for _ in range(10):
                    self._callback(np.full((960, 1), 0.001 * self._is_allowed, "float32"))

            def close(self):
                pass

        microphone = {"index": 0, "name": "MacBook Pro Microphone", "default_samplerate": 48_000.0}
        return SimpleNamespace(
            PortAudioError=PortAudioError,
            InputStream=InputStream,
            query_devices=lambda: [microphone | {"max_input_channels": 1, "max_output_channels": 0}],
            default=SimpleNamespace(device={"input": 0, "output": -1}),
        )
