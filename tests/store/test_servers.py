"""Sync against OpenSSH and git's HTTP backend, which these tests start on loopback."""

import base64
import getpass
import os
import secrets
import shutil
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import Machine, require, sync_all


@pytest.fixture
def over_ssh(tmp_path, remote, monkeypatch):
    """The remote's address, and a function that spoils the credentials."""
    sshd = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
    require(sshd, "OpenSSH's server")
    if os.getuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)  # As root it does not start without.
    for name in ("host", "user", "stranger"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / name], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (tmp_path / "known").write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host.pub').read_text()}")
    settings = f"""ListenAddress 127.0.0.1:{port}
        HostKey {tmp_path}/host
        AuthorizedKeysFile {tmp_path}/user.pub
        SetEnv HOME={tmp_path}/home
        PidFile none
        StrictModes no
        PermitUserRC no
        KexAlgorithms curve25519-sha256
        AuthenticationMethods publickey"""
    (tmp_path / "sshd_config").write_text(settings)

    def use_key(name):
        options = f"-o IdentitiesOnly=yes -o IdentityAgent=none -o UserKnownHostsFile={tmp_path}/known"
        monkeypatch.setenv("GIT_SSH_COMMAND", f"ssh -F /dev/null -i {tmp_path / name} {options}")

    use_key("user")
    with subprocess.Popen(
        [sshd, "-D", "-e", "-f", tmp_path / "sshd_config"], stderr=subprocess.PIPE
    ) as server:
        try:
            assert b"listening" in server.stderr.readline()
            yield f"ssh://{getpass.getuser()}@127.0.0.1:{port}{remote}", lambda _: use_key("stranger")
        finally:
            server.terminate()


@pytest.fixture
def over_http(tmp_path, monkeypatch):
    password = secrets.token_hex(8)
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Backend(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            reply = b"Status: 401\r\nWWW-Authenticate: Basic\r\n\r\n"
            if (
                self.headers["Authorization"]
                == f"Basic {base64.b64encode(f'me:{password}'.encode()).decode()}"
            ):
                path, _, query = self.path.partition("?")
                variables = {
                    "GIT_PROJECT_ROOT": str(tmp_path),
                    "GIT_HTTP_EXPORT_ALL": "1",
                    "REMOTE_USER": "me",
                    "REQUEST_METHOD": self.command,
                    "PATH_INFO": path,
                    "QUERY_STRING": query,
                    "CONTENT_TYPE": self.headers["Content-Type"] or "",
                    "HTTP_CONTENT_ENCODING": self.headers["Content-Encoding"] or "",
                }
                command = ["git", "http-backend"]
                reply = subprocess.run(
                    command, input=body, env=os.environ | variables, capture_output=True
                ).stdout
            status = reply[8:11] if reply.startswith(b"Status: ") else b"200"
            self.wfile.write(b"HTTP/1.0 %b \r\n%b" % (status, reply))

        do_GET = do_POST = answer

    with ThreadingHTTPServer(("127.0.0.1", 0), Backend) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://me:{password}@127.0.0.1:{server.server_port}/remote.git"
        yield url, lambda machine: machine.git("remote", "set-url", "origin", url.replace("@", "x@"))
        server.shutdown()


@pytest.mark.parametrize("server", ["over_ssh", "over_http"])
def test_sync_works_and_each_failure_has_its_own_plain_message(request, server, tmp_path, project, remote):
    url, spoil_credentials = request.getfixturevalue(server)
    one, two = (Machine(tmp_path / name, name, project) for name in ("one", "two"))
    for each in (one, two):
        each.run("init", "--remote", url)
    one.submit("Over the wire.")
    sync_all(one, two)
    assert len(two.json("inbox")) == 1

    def assert_says(words, *command, exit_code=4):
        said = one.run(*command, exit_code=exit_code).stderr
        assert words in said
        for noise in (
            "fatal:",
            "error:",
            "remote:",
            "network",
            "//me:",
            url.partition("@")[0].rpartition(":")[2] + "@",
        ):
            assert noise not in said

    assert_says("There is no repository at", "init", "--remote", url.replace("remote.git", "missing.git"))
    (remote / "hooks/pre-receive").write_text("#!/bin/sh\necho Frozen for the audit.\nexit 1\n")
    (remote / "hooks/pre-receive").chmod(0o755)
    one.submit("Refused.")
    assert_says(
        "refuses the branch curate/anonymous@localhost/one.\n  Frozen for the audit.", "sync", exit_code=1
    )
    spoil_credentials(one)
    assert_says("refused git's credentials", "sync")
