"""A private PulseAudio server as a room: a real speaker and microphone that need no sound card."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np

from vocal.audio.samples import SPEECH_RATE_HZ, Samples, count, join
from vocal.errors import UnavailableError
from vocal_bench.acoustics import Acoustics, Leak, at_level

TOOLS = ("pulseaudio", "pactl", "pacat", "parec", "setpriv")
PACKAGES = "pulseaudio pulseaudio-utils libportaudio2 libasound2-plugins"
HISS = 10 ** (-70 / 20)
"""-70 dBFS: a quiet room, where the server alone would give the exact zeros of a muted microphone."""
_RAW = ("--raw", f"--rate={SPEECH_RATE_HZ}", "--channels=1", "--format=float32le")


def hiss(length: int) -> Samples:
    return (HISS * np.random.default_rng(0).standard_normal(length)).astype(np.float32)


class Tap:
    """What passed through the speaker or the microphone, and when."""

    def __init__(self, recorder: "subprocess.Popen[bytes]") -> None:
        self._blocks: list[Samples] = []
        self._times: list[float] = []
        threading.Thread(target=self._record, args=(recorder,), daemon=True).start()

    def _record(self, recorder: "subprocess.Popen[bytes]") -> None:
        assert recorder.stdout
        with recorder.stdout:
            while len(block := recorder.stdout.read(4 * count(0.01))) == 4 * count(0.01):
                self._times.append(time.monotonic())
                self._blocks.append(np.frombuffer(block, np.float32))

    @property
    def samples(self) -> Samples:
        return join(list(self._blocks))

    def time_of(self, index: int) -> float:
        """When a sample arrived, on the monotonic clock. One still to come is projected."""
        block = min(index // count(0.01), len(self._blocks) - 1)
        return self._times[block] + (index - (block + 1) * count(0.01)) / SPEECH_RATE_HZ

    def find(self, clip: Samples) -> int:
        """The index at which `clip` starts."""
        samples = self.samples
        size = 1 << (len(samples) + len(clip)).bit_length()
        cross = np.fft.rfft(samples, size) * np.fft.rfft(clip, size).conj()
        return int(np.fft.irfft(cross / (np.abs(cross) + 1e-9))[: len(samples)].argmax())

    def sounding(self, above: float) -> list[float]:
        """The times of the 10 ms blocks that peak above a level."""
        return [
            at
            for at, block in zip(self._times, list(self._blocks), strict=False)
            if np.abs(block).max() > above
        ]


class VirtualRoom:
    """Use it in a `with`, and give `environment` to the programs that belong in it."""

    def __init__(self, *, quiet_hiss: bool = True, mouth_channels: int = 1) -> None:
        if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
            raise UnavailableError(
                f"A virtual room needs {', '.join(missing)}.", f"On Linux: sudo apt install {PACKAGES}"
            )
        self._quiet_hiss = quiet_hiss
        self._mouth_channels = mouth_channels
        self._stack = ExitStack()

    def __enter__(self) -> "VirtualRoom":
        try:
            self._start()
        except BaseException:
            self._stack.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _start(self) -> None:
        # A socket's path has a short limit, which a long TMPDIR would pass.
        folder = Path(self._stack.enter_context(tempfile.TemporaryDirectory(prefix="room-", dir="/tmp")))
        sink = "load-module module-null-sink rate=48000 format=float32le norewinds=1"
        (folder / "room.pa").write_text(
            f"{sink} sink_name=speaker channels=1\n{sink} sink_name=mouth channels={self._mouth_channels}\n"
            "set-default-sink speaker\nset-default-source mouth.monitor\n"
            f"load-module module-native-protocol-unix socket={folder}/socket "
            "auth-anonymous=1 auth-cookie-enabled=0\n"
        )
        (folder / "client.conf").write_text(f"autospawn = no\ncookie-file = {folder}/cookie\n")
        (folder / "daemon.conf").write_text("flat-volumes = no\n")
        (folder / "alsa.conf").write_text("pcm.default { type pulse }\nctl.default { type pulse }\n")
        self.environment = {
            "PULSE_SERVER": f"unix:{folder}/socket",
            "PULSE_CLIENTCONFIG": f"{folder}/client.conf",
            "ALSA_CONFIG_PATH": f"{folder}/alsa.conf",
        }
        own = {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder), "PULSE_CONFIG": f"{folder}/daemon.conf"}
        options = "--daemonize=no --use-pid-file=no --exit-idle-time=-1 --disable-shm=yes --realtime=no"
        command = ["pulseaudio", "-n", "-F", f"{folder}/room.pa", *options.split()]
        self.server = self._stack.enter_context(self._running(command, variables=own))
        deadline = time.monotonic() + 10
        while not (folder / "socket").exists():
            if time.monotonic() > deadline or self.server.poll() is not None:
                raise UnavailableError("PulseAudio did not start.", f"On Linux: sudo apt install {PACKAGES}")
            time.sleep(0.02)
        # A null sink runs at the lowest latency that any client asks for. These hold it steady.
        for name in ("speaker", "mouth"):
            self._stack.enter_context(
                self._running(["parec", "-d", f"{name}.monitor", "--latency-msec=10", *_RAW])
            )
        if self._quiet_hiss:
            self._stack.enter_context(self.playing(hiss(count(10)), loop=True))

    @contextmanager
    def _running(
        self,
        command: list[str],
        *,
        variables: dict[str, str] | None = None,
        stdin: int = subprocess.DEVNULL,
        stdout: int = subprocess.DEVNULL,
    ) -> "Iterator[subprocess.Popen[bytes]]":
        process = subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL", *command],
            env={"PATH": os.environ["PATH"], **self.environment, **(variables or {})},
            stdin=stdin,
            stdout=stdout,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            yield process
        finally:
            process.kill()
            process.wait()

    def pactl(self, *arguments: str) -> str:
        variables = os.environ | self.environment | {"LC_ALL": "C"}
        return subprocess.run(
            ["pactl", *arguments], env=variables, capture_output=True, text=True, check=True, timeout=10
        ).stdout

    def plug_in(self, name: str, rate_hz: int) -> None:
        """Another microphone and speaker become the defaults. They lead to the same room."""
        for master, kind in (("mouth.monitor", "source"), ("speaker", "sink")):
            device = f"{kind}_name={name}-{kind}", f"master={master}", f"rate={rate_hz}"
            if f"{name}-{kind}" not in self.pactl("list", "short", f"{kind}s"):
                self.pactl("load-module", f"module-remap-{kind}", *device)
            self.pactl(f"set-default-{kind}", f"{name}-{kind}")

    def streams(self) -> int:
        """How many streams programs hold open through ALSA, as vocal does."""
        listed = self.pactl("list", "sink-inputs") + self.pactl("list", "source-outputs")
        return listed.count('application.name = "ALSA plug-in')

    @contextmanager
    def playing(self, samples: Samples, *, loop: bool = False) -> "Iterator[subprocess.Popen[bytes]]":
        """Sound at the microphone, until it ends or the block does. `wait` on the result for its end."""
        command = ["pacat", "-d", "mouth", "--latency-msec=50", *_RAW]
        sound = samples.astype(np.float32).tobytes()
        if not loop:
            # Not a pipe: once its writer has closed it, pacat polls it with a whole core.
            with tempfile.TemporaryFile() as file:
                file.write(sound)
                file.seek(0)
                with self._running(command, stdin=file.fileno()) as player:
                    yield player
            return
        with self._running(command, stdin=subprocess.PIPE) as player:

            def pour() -> None:
                assert player.stdin
                with suppress(OSError), player.stdin:  # It fails when the block has ended.
                    while True:
                        player.stdin.write(sound)

            threading.Thread(target=pour, daemon=True).start()
            yield player

    def say(self, samples: Samples) -> None:
        with self.playing(samples) as player:
            player.wait()

    @contextmanager
    def tap(self, sink: str) -> Iterator[Tap]:
        """Record "speaker" or "mouth"."""
        command = ["parec", "-d", f"{sink}.monitor", "--latency-msec=10", *_RAW]
        with self._running(command, stdout=subprocess.PIPE) as recorder:
            tap = Tap(recorder)
            deadline = time.monotonic() + 5
            while not len(tap.samples) and time.monotonic() < deadline:
                time.sleep(0.005)
            yield tap

    @contextmanager
    def echo(self, gain_db: float, delay_ms: int = 60) -> Iterator[None]:
        """Leak the speaker into the microphone."""
        route = ("source=speaker.monitor", "sink=mouth", f"latency_msec={delay_ms}", "adjust_time=0")
        module = self.pactl("load-module", "module-loopback", *route).strip()
        inputs = self.pactl("list", "sink-inputs").split("Sink Input #")
        leak = next(entry.split()[0] for entry in inputs if f"Owner Module: {module}\n" in entry)
        self.pactl("set-sink-input-volume", leak, str(round(65536 * 10 ** (gain_db / 60))))  # It is cubic.
        time.sleep(0.3)
        try:
            yield
        finally:
            self.pactl("unload-module", module)

    @contextmanager
    def acoustics(self, acoustics: Acoustics) -> Iterator[None]:
        """Leak the speaker into the microphone through a loudspeaker that may clip and drift, and a room."""
        record = ["parec", "-d", "speaker.monitor", "--latency-msec=10", *_RAW]
        play = ["pacat", "-d", "mouth", "--latency-msec=60", *_RAW]
        with (
            self._running(record, stdout=subprocess.PIPE) as recorder,
            self._running(play, stdin=subprocess.PIPE) as player,
        ):

            def carry() -> None:
                assert recorder.stdout and player.stdin
                leak, size = Leak(acoustics), 4 * count(0.02)
                with suppress(OSError), recorder.stdout, player.stdin:  # It fails when the block has ended.
                    while len(block := recorder.stdout.read(size)) == size:
                        player.stdin.write(leak.feed(np.frombuffer(block, np.float32)).tobytes())
                        player.stdin.flush()

            threading.Thread(target=carry, daemon=True).start()
            time.sleep(0.3)
            yield

    def background(self, talk: Samples, level_db: float) -> "AbstractContextManager[object]":
        """Other people, talking without end."""
        return self.playing(at_level(talk, level_db), loop=True)

    @contextmanager
    def busy(self, processes: int = 4) -> Iterator[None]:
        """A build on every core."""
        with ExitStack() as stack:
            for _ in range(processes):
                stack.enter_context(self._running([sys.executable, "-c", "while True: pass"]))
            yield

    @contextmanager
    def frozen(self) -> Iterator[None]:
        self.server.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.server.send_signal(signal.SIGCONT)
