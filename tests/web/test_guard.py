import json
import os
import signal
import subprocess

import psutil

from curator.web.guard import Keys
from tests.support import CURATE
from tests.web.support import Client, decision, waiting


def test_only_the_link_lets_a_browser_in(machine, serve):
    machine.submit(decision("Private words."))
    page = serve(machine)
    assert "Private words." in page.get("inbox").text
    assert "token" not in page.entry.headers["location"]
    assert {"HttpOnly", f"Path={page.root}"} <= set(page.entry.headers["set-cookie"].split("; "))
    for answer in (
        page.send("GET", "/"),
        page.send("GET", "/?token=wrong%E2%82%AC"),
        page.send("GET", f"{page.root}inbox"),
        page.send("GET", f"{page.root}inbox", cookie="curate=wrong"),
        page.send("GET", "/inbox", cookie=page.cookie),
    ):
        assert answer.status == 403
        assert "Use the link that curate web printed" in answer.text
        assert page.root not in answer.html
    assert page.send("GET", "/static/base.css").status == 200
    assert page.send("GET", "/static/../guard.py").status == 404


def test_a_request_for_another_host_or_from_another_origin_is_refused(machine, serve):
    body = f"action=promote-many&ids={machine.submit(decision('Waits.'))}"
    page = serve(machine)
    inbox = f"{page.root}inbox"
    assert page.send("GET", inbox, cookie=page.cookie, host=f"localhost:{page.port}").status == 200
    assert page.send("GET", inbox, cookie=page.cookie, host=f"example.org:{page.port}").status == 403
    for headers in (
        {},
        {"origin": "null"},
        {"origin": "http://127.0.0.1"},
        {"origin": "https://example.org"},
    ):
        assert page.send("POST", inbox, body, cookie=page.cookie, **headers).status == 403
    assert page.send("POST", inbox, body, origin=page.origin).status == 403
    assert page.send("GET", f"{inbox}?{body}", cookie=page.cookie).status == 200
    assert waiting(machine) == ["Waits."]
    assert page.send("POST", inbox, body, cookie=page.cookie, origin=page.origin).status == 204
    assert waiting(machine) == []


def test_every_answer_carries_the_policy(machine, serve):
    page = serve(machine)
    for answer in (page.entry, page.get("health"), page.get("nowhere"), page.send("GET", "/")):
        policy = answer.headers["content-security-policy"]
        assert policy.startswith("default-src 'none'")
        assert "unsafe" not in policy
        assert answer.headers["cache-control"] == "no-store"


def test_the_link_given_to_a_browser_works_once():
    keys = Keys()
    ticket = keys.new_ticket()
    assert [keys.admit(each) for each in (ticket, ticket, "", keys.token)] == [True, False, False, True]


def test_the_command_serves_on_loopback_until_ctrl_c(machine):
    machine.run("config", "semantic", "false")
    machine.submit(decision("Waits."))
    with subprocess.Popen(
        [*CURATE, "web", "--as", "owner", "--json"],
        env=os.environ | machine.environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            told = json.loads(server.stdout.readline())
            assert "Waits." in Client(told["url"]).get("inbox").text
            listening = [
                c.laddr for c in psutil.Process(server.pid).net_connections() if c.status == "LISTEN"
            ]
            assert listening == [("127.0.0.1", told["port"])]
            assert "--port" in machine.run("web", "--as", "owner", "--port", told["port"], exit_code=4).stderr
            server.send_signal(signal.SIGINT)
            assert server.communicate(timeout=20) == ("", "")
            assert server.returncode == 0
        finally:
            server.kill()


def test_the_command_needs_a_store_and_an_actor(machine, tmp_path):
    assert "no actor 'nobody'" in machine.run("web", "--as", "nobody", exit_code=1).stderr
    assert (
        "curate init" in machine.run("web", "--as", "owner", "--store", tmp_path / "no", exit_code=4).stderr
    )
