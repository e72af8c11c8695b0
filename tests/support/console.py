"""A console of the tests' own, on a free port."""

import os
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

from support import commands


@contextmanager
def running(*flags, env=None, **options):
    words = commands.words("web_console", "--port", 0, *flags)
    variables = os.environ | (env or {})
    with subprocess.Popen(words, env=variables, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            label, _, url = process.stdout.readline().strip().rpartition(" ")
            assert label == "Vocal web console:"
            yield SimpleNamespace(url=url, second_line=process.stdout.readline().strip(), process=process)
        finally:
            process.terminate()
