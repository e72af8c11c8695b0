"""Install, one spoken turn and uninstall, in the real hosts that tests/install.sh fetches from npm."""

import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import commands, mcp_hosts, needs, pages
from support.far_end import FarEnd
from support.sessions import until
from support.voice import script
from vocal import paths

PROGRAMS = paths.SKILL_DIR / ".tools/hosts/node_modules/.bin"
FILES = {
    "codex": (".codex/config.toml", '# Mine.\n[mcp_servers.other]\ncommand = "true"\nenabled = false\n'),
    "gemini": (
        ".gemini/settings.json",
        '{\n  // Mine.\n  "security": {"auth": {"selectedType": "gemini-api-key"}}\n}\n',
    ),
    "opencode": (".config/opencode/opencode.jsonc", '{\n  // Mine.\n  "autoupdate": false,\n}\n'),
}


@pytest.mark.parametrize("host", FILES)
def test_a_turn(host, warm, home, tmp_path):
    if not os.environ.get("CI") and not os.environ.get("TEST_HOST"):
        pytest.skip("set TEST_HOST=1")
    if not (PROGRAMS / host).exists():
        needs.missing(f"{host} is missing: run TEST_HOST=1 tests/run")
    if not shutil.which("ip") or subprocess.run([*mcp_hosts.ISOLATED, "true"]).returncode:
        pytest.skip("no network namespace can be made here")
    # There is no network inside, so uv installs the launcher's packages now.
    subprocess.run([paths.SKILL_DIR / "bin/vocal", "--version"], check=True, capture_output=True)
    kept = commands.for_a_host()
    variables = kept | {"PATH": f"{PROGRAMS}:{os.environ['PATH']}"}
    file = home / FILES[host][0]
    file.parent.mkdir(parents=True)
    file.write_text(FILES[host][1])

    def vocal(*arguments):
        words = [*mcp_hosts.ISOLATED, *commands.words("vocal_cli", *arguments)]
        return subprocess.check_output(words, env=variables, text=True)

    assert "bin/vocal" in vocal("install", host) and "already" in vocal("install", host)
    if host == "codex":  # Unless it is told, it passes on few variables and prompts before a server is up.
        assert file.read_text().count("startup_timeout_sec") == 1
        more = f'args = ["mcp"]\nrequired = true\nenv_vars = {json.dumps([*kept])}'
        file.write_text(file.read_text().replace('args = ["mcp"]', more))
    started = commands.vocal("session", "start", "--link", "browser", "--port", "0")
    with FarEnd(*pages.address_in(started.stdout)) as page, ThreadPoolExecutor() as pool:
        running = pool.submit(mcp_hosts.run, host, variables, tmp_path)
        until(lambda: page.state == "listening" or running.done(), 100)
        page.say(script("Show me the results."))
        results, printed = running.result()
    assert results and "[voice-input]" in results[-1] and "me the results" in results[-1], printed
    assert page.sounding_blocks
    vocal("uninstall", host)
    assert "vocal" not in file.read_text() and "Mine." in file.read_text()
    assert "not installed" in vocal("uninstall", host)
