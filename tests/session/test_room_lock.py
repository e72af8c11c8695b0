import subprocess
import sys

import pytest

from vocal import paths
from vocal.session import room_lock

WAITER = """
import logging, sys, time
from vocal.session import room_lock
logging.basicConfig(level="INFO", stream=sys.stdout)
with room_lock.held(60):
    print(time.time(), flush=True)
    sys.stdin.read()
"""


def waiter():
    """Returns once it has its place in line, or the floor."""
    process = subprocess.Popen(
        [sys.executable, "-c", WAITER],
        cwd=paths.SCRIPTS_DIR,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    process.stdout.readline()
    return process


def test_turns_go_in_order_and_the_lock_dies_with_its_owner():
    holder, first, quitter, second, third = (waiter() for _ in range(5))
    for process in (third, second, first):
        process.stdin.close()
    for process in (quitter, holder):
        with process:
            process.kill()
    times = []
    for process in (first, second, third):
        with process:
            times.append(float(process.stdout.read()))
    assert times == sorted(times)
    with room_lock.held(0):
        assert len(list(paths.runtime_dir().glob("queue/*.ticket"))) == 1


def test_the_wait_is_bounded():
    with room_lock.held(0), pytest.raises(room_lock.BusyError, match="has held"), room_lock.held(0.1):
        pass


def test_only_a_later_hush_counts():
    room_lock.hush()
    hushed = room_lock.HushWatch()
    assert not hushed()
    room_lock.hush()
    assert hushed()
