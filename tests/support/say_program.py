"""Stand-ins for macOS's `say` and `launchctl`, with the faults that the real ones are known for."""

import json
import os
import sys

VOICES = """\
Albert              en_US    # Hello! My name is Albert.
Amélie              fr_CA    # Bonjour! Je m’appelle Amélie.
Bad News            en_US    # Hello! My name is Bad News.
Eddy (English (US)) en_US    # Hello! My name is Eddy.
Majed               ar_001   # مرحبًا! اسمي ماجد.
"""
SAY = """
import json, math, os, re, struct, sys, wave
args = sys.argv[1:]
if args == ["-v", "?"]:
    sys.exit(print(VOICES, end=""))
options = {}
while args and args[0].startswith("-"):
    flag = args.pop(0)
    name, _, value = flag.partition("=")
    if name not in ("-v", "-r", "-o", "-f", "--file-format", "--data-format"):
        sys.exit(f"say: invalid option -- {flag}")
    options[name] = value or args.pop(0)
text = sys.stdin.read() if options.get("-f") == "-" else " ".join(args)
with open(LOG, "a") as log:
    log.write(json.dumps({"text": text, **options}) + "\\n")
if options.get("--file-format") != "WAVE" or not options.get("--data-format", "").startswith("LEI16@"):
    sys.exit("Opening output file failed: fmt?")
rate = int(options["--data-format"].partition("@")[2])
seconds = len(text.split()) * 60 / float(options.get("-r", 175))
pause = sum(int(ms) for ms in re.findall(r"\\[\\[slnc (\\d+)\\]\\]", text)) / 1000
if os.environ.get("SESSION") == "Background":
    seconds = pause = 0
with wave.open(options["-o"], "wb") as out:
    out.setparams((1, 2, rate, 0, "NONE", ""))
    cycle = b"".join(struct.pack("<h", int(9000 * math.sin(n * math.pi / 50))) for n in range(100))
    out.writeframes(cycle * int(seconds * rate / 100) + bytes(2 * int(pause * rate)))
"""
LAUNCHCTL = """#!/bin/sh
if [ "$1" = managername ]; then echo "${SESSION:-Aqua}"; exit; fi
if [ -n "$OVER_SSH" ]; then echo "Could not switch to audit session: Operation not permitted" >&2; exit 1; fi
shift 2
SESSION=Aqua exec "$@"
"""


def install(folder, monkeypatch):
    """Put both on PATH. Returns a function that lists the calls to `say` so far."""
    folder.mkdir(exist_ok=True)
    log = folder / "calls.jsonl"
    log.touch()
    (folder / "say").write_text(f"#!{sys.executable} -S\nVOICES = {VOICES!r}\nLOG = {str(log)!r}\n{SAY}")
    (folder / "launchctl").write_text(LAUNCHCTL)
    for name in ("say", "launchctl"):
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]
