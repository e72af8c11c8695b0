"""A forwarded port on loopback that can be slow, uneven, silent or cut, as a tunnel can."""

import queue
import random
import socket
import threading
import time
from contextlib import suppress


class Tunnel:
    """Use it in a `with`. Each direction is late by `delay_s`, give or take `jitter_s`, in order."""

    def __init__(self, far_port, delay_s=0.0, jitter_s=0.0):
        self.carried_bytes = 0
        self._far_port, self._delay_s, self._jitter_s = far_port, delay_s, jitter_s
        self._random = random.Random(0)
        self._is_cut = False
        self._ends = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]

    def __enter__(self):
        _beside(self._accept)
        return self

    def __exit__(self, *_):
        self._ends.append(self._listener)
        self.cut()

    def cut(self):
        self._is_cut = True
        ends, self._ends = self._ends, []
        for end in ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()

    def mend(self):
        self._is_cut = False

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                if self._is_cut:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self._far_port))
                self._ends += [near, far]
                for source, target in ((near, far), (far, near)):
                    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    _beside(self._read, source, under_way := queue.SimpleQueue())
                    _beside(self._write, target, under_way)

    def _read(self, source, under_way):
        with suppress(OSError):
            while data := source.recv(65_536):
                self.carried_bytes += len(data)
                late_s = self._delay_s + self._random.uniform(-self._jitter_s, self._jitter_s)
                under_way.put((time.monotonic() + late_s, data))
        under_way.put(None)

    def _write(self, target, under_way):
        with suppress(OSError):
            for due_at, data in iter(under_way.get, None):
                time.sleep(max(0.0, due_at - time.monotonic()))
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)


def _beside(job, *arguments):
    threading.Thread(target=job, args=arguments, daemon=True).start()
