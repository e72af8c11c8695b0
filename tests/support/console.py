"""A console of the tests' own, on a free port."""

import os
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import httpx

from support import commands


@contextmanager
def running(*flags, env=None, **options):
    """`.url` is the printed address, which is `.base` and `.token`. `.client` has the token."""
    words = commands.words("web_console", "--port", 0, *flags)
    variables = os.environ | (env or {})
    with subprocess.Popen(words, env=variables, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            label, _, url = process.stdout.readline().strip().rpartition(" ")
            assert label == "Vocal web console:"
            base, token = url.split("/#token=")
            bearer = {"Authorization": f"Bearer {token}"}
            with httpx.Client(base_url=base, headers=bearer, timeout=60, trust_env=False) as client:
                yield SimpleNamespace(
                    url=url,
                    base=base,
                    token=token,
                    client=client,
                    second_line=process.stdout.readline().strip(),
                    process=process,
                )
        finally:
            process.terminate()
