"""Who gets in, and what becomes of speech when the page goes away."""

import json
import socket
from itertools import takewhile

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from support import commands, far_end, pages
from support.voice import script
from vocal.audio.samples import count, to_pcm16
from vocal.page import address
from vocal.session.links import browser
from vocal.session.links.browser import ANSWER, HEADER, BrowserLink, Flag
from vocal.text.fillers import words


def test_only_the_paired_page_gets_in(session):
    port, token = session.port, session.token
    for given, origin in [
        ("wrong", "own"),
        (token, None),
        (token, "null"),
        (token, f"http://127.0.0.1:{port + 1}"),
    ]:
        with pytest.raises(InvalidStatus):
            far_end.socket(port, given, origin)
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
        assert "frame-ancestors 'none'" in client.get("/").headers["content-security-policy"]
        assert client.get("/paired", params={"token": token}).status_code == 401
        client.headers["Authorization"] = f"Bearer {token}"
        for host, status in [
            ("localhost:9", 204),
            ("[::1]:9", 204),
            ("rebound.test", 403),
            ("a@localhost", 403),
        ]:
            assert client.get("/paired", headers={"Host": host}).status_code == status
    for nonsense in ("{", "[]", '{"microphone": 1}', '{"send": "all"}', b"short", bytes(5000)):
        with far_end.socket(port, token) as tab, pytest.raises(ConnectionClosed):
            tab.send('{"take": "a"}')
            tab.send(nonsense)
            while True:
                tab.recv(10)
    with far_end.socket(port, token) as tab:
        assert json.loads(tab.recv(10))["view"]["projects"] == ["lighthouse"]


def test_held_up_words_outlive_a_closed_tab_or_a_mute_and_unfinished_ones_are_marked(warm):
    paired = pages.address_in(commands.vocal("session", "start", "--link", "browser", "--port", "0").stdout)

    def heard_after(samples, *, mutes=False):
        """All of it comes at once, as after an outage."""
        pcm = to_pcm16(samples)
        blocks = [pcm[at : at + 640] for at in range(0, len(pcm) - 640, 640)]
        with far_end.socket(*paired) as tab:
            tab.send(json.dumps({"take": str(len(pcm))}))
            for number, block in enumerate([*blocks, *[b""] * 200 * mutes], 1):
                if number == len(blocks) + 1:
                    tab.send('{"microphone": false, "press": 1}')
                tab.send(HEADER.pack(number, 0, Flag.LATE) + block)
            while tab.recv(30) != ANSWER.pack(number):
                pass
            tab.close(1001)
        return json.loads(commands.vocal("converse", "--json").stdout)

    turn = heard_after(script(0.3, "Did you feed the cat?", 1.5, "Wait, use the other branch.", 0.2))
    assert words(turn["text"]) == words("Wait, use the other branch") and "notes" not in turn
    turn = heard_after(
        script(0.3, "Wait, please run the whole test suite again on the main branch.")[: count(3)]
    )
    assert "run the whole" in turn["text"] and turn["notes"][0].startswith("cut off")
    assert commands.vocal("converse", "--check").returncode == 0
    turn = heard_after(script(0.3, "Wait, use the other branch.", 0.1), mutes=True)
    assert words(turn["text"]) == words("Wait, use the other branch") and "notes" not in turn
    assert json.loads(commands.vocal("session", "status", "--json").stdout)["muted"]


def test_a_port_that_is_taken_is_named(warm):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = commands.vocal("session", "start", "--link", "browser", "--port", taken.getsockname()[1])
    assert done.returncode and "--port" in done.stderr


def test_the_ssh_line_names_the_way_in(monkeypatch):
    monkeypatch.setenv("SSH_CONNECTION", "192.0.2.1 50000 192.0.2.7 2222")
    monkeypatch.setenv("LOGNAME", "ada")
    assert address.ssh_line(8766) == "ssh -N -L 8766:127.0.0.1:8766 -p 2222 ada@192.0.2.7"


def test_the_reference_is_what_the_page_played_and_a_resent_block_is_heard_once(monkeypatch):
    link, sound = BrowserLink(), script("Hello there.")
    link.attach("a")
    link.speaker.write(sound[4000:])
    pcm = to_pcm16(sound[:320])
    assert len(link.exchange(HEADER.pack(1, 0, Flag.LATE) + pcm)) == ANSWER.size
    for number in [*range(2, 30), 29]:
        link.exchange(HEADER.pack(number, max(0, number - 20), 0) + pcm)
    blocks = list(takewhile(lambda block: len(block.samples), iter(link.read, None)))
    assert len(blocks) == 29
    assert not any(abs(block.reference).max() > 1e-3 for block in blocks[:21])
    assert any(abs(block.reference).max() > 1e-2 for block in blocks[21:])
    monkeypatch.setattr(browser, "GRACE_S", 0)
    link.read()
    assert link.stream is None and not link.read().samples.any()
