"""Time the console from launch to a usable page, beside Python's own file server.

Run it after `tests/run`, as `.venv/bin/python tests/time_console.py`.
"""

import shutil
import statistics
import subprocess
import sys
import time

from playwright.sync_api import sync_playwright

from vocal import paths

SERVERS = {
    "console": ([paths.SKILL_DIR / "bin/vocal", "console", "--port", "0"], "#voices label"),
    "file server": ([sys.executable, "-u", "-m", "http.server", "--bind", "127.0.0.1", "0"], "li"),
}


def seconds_until_usable(browser, command, selector):
    with browser.new_context() as context:
        page = context.new_page()
        began = time.monotonic()
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server:
            try:
                page.goto(
                    next(word for word in server.stdout.readline().split() if "://" in word).strip("()")
                )
                page.wait_for_function("selector => document.querySelector(selector)", arg=selector)
                return time.monotonic() - began
            finally:
                server.terminate()


if __name__ == "__main__":
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        medians = {
            name: statistics.median(seconds_until_usable(chromium, *server) for _ in range(9))
            for name, server in SERVERS.items()
        }
    for name, median in medians.items():
        print(f"{name}: {median:.2f} s, {median / medians['file server']:.1f}x the file server")
