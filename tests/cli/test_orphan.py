"""A command whose parent is gone must let go of the microphone."""

import subprocess
import sys

import pytest

COMMAND = """
import os, sys, time
from vocal.cli import runner
parent, early = int(sys.argv[1]), sys.argv[2] == "before"
if not early:
    runner.exit_with_parent()
if sys.argv[2] != "never":
    os.kill(parent, 9)
    while os.getppid() == parent:
        time.sleep(0.01)
if early:
    runner.exit_with_parent()
time.sleep(2)
print("still running")
"""


@pytest.mark.parametrize(("dies", "goes_on"), [("before", False), ("after", False), ("never", True)])
def test_it_ends_whether_the_parent_dies_before_or_after_the_watch_begins(dies, goes_on):
    shell = ["sh", "-c", '"$0" -c "$1" $$ "$2"; true', sys.executable, COMMAND, dies]
    done = subprocess.run(shell, capture_output=True, text=True, start_new_session=True)
    assert ("still running" in done.stdout, done.stderr) == (goes_on, "")
