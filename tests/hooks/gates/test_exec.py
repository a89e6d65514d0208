import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from curator.hooks import wrapped_command
from curator.hooks.gates.report import logged_hits
from curator.hooks.wrapped_command import credentials_in, dropped_names
from tests.support import CURATE, fake_token


def sh(machine, script, *options, **settings):
    return machine.run("exec", *options, "--", "sh", "-c", script, **settings)


def start(machine, script, **streams):
    command = [*CURATE, "exec", "--", "sh", "-c", script]
    return subprocess.Popen(command, cwd=machine.cwd, env=os.environ | machine.environment, **streams)


def has_ended(number):
    with suppress(psutil.NoSuchProcess):
        for _ in range(500):
            if psutil.Process(number).status() == psutil.STATUS_ZOMBIE:
                return True
            time.sleep(0.01)
        return False
    return True


def the_log(machine):
    [path] = Path(machine.store.machine.path("exec")).iterdir()
    return path


def test_bytes_and_status_pass_through(auditing):
    done = sh(auditing, r"printf 'a\377\r\n\033[1mb'; echo oops >&2; exit 7", exit_code=7)
    assert (done.stdout_bytes, done.stderr) == (b"a\xff\r\n\x1b[1mb", "oops\n")
    sh(auditing, "kill -TERM $$", exit_code=143)


def test_everything_after_the_dashes_is_the_commands(auditing):
    words = ["--json", "--help", "--", "--store", "", "--timeout=1", "*"]
    assert auditing.run("exec", "--", "printf", "[%s]", *words).stdout == "".join(f"[{w}]" for w in words)
    failed = auditing.run("exec", "--store", "missing", "--", "touch", "ran", "--json", exit_code=4)
    assert not failed.stdout and "no store" in failed.stderr
    assert not (auditing.cwd / "ran").exists()


def test_a_command_that_cannot_start(auditing):
    assert "Cannot run no-such-agent" in auditing.run("exec", "--", "no-such-agent", exit_code=127).stderr
    assert "Permission denied" in auditing.run("exec", "--", "./deploy.sh", exit_code=126).stderr


def test_output_is_checked_in_each_mode(auditing):
    script = r"printf 'That \033[1mshould'; sleep 0.05; echo ' fix it.'"
    assert "Run it first." in sh(auditing, script).stderr
    auditing.run("config", "mode", "blocking")
    assert "fix it." in sh(auditing, script, exit_code=1).stdout
    sh(auditing, f"{script}; exit 5", exit_code=5)
    assert not sh(auditing, "echo Tests pass; echo 3 passed").stderr
    auditing.run("config", "mode", "off")
    assert not sh(auditing, script).stderr
    assert [(hit.agent, hit.action) for hit in logged_hits(auditing.store)] == [
        ("exec", "noted"),
        ("exec", "blocked"),
        ("exec", "blocked"),
    ]


def test_credentials_are_dropped_unless_named(auditing):
    env = {"GH_TOKEN": "one", "AWS_SECRET_ACCESS_KEY": "two", "MY_API_KEY": "three", "EDITOR": "vi"}
    script = 'echo "$GH_TOKEN/$AWS_SECRET_ACCESS_KEY/$MY_API_KEY/$EDITOR"'
    assert sh(auditing, script, env=env).stdout == "///vi\n"
    assert sh(auditing, script, "--keep-env", "GH_TOKEN,AWS_*", env=env).stdout == "one/two//vi\n"
    assert set(auditing.json("exec", "--", "true", env=env)["dropped"]) >= env.keys() - {"EDITOR"}


def test_what_counts_as_a_credential():
    named = "NPM_TOKEN PGPASSWORD MYSQL_PWD SSH_AUTH_SOCK npm_config__authToken GH_PAT SENTRY_DSN OPENAI_KEY"
    plain = (
        "GIT_AUTHOR_NAME MAX_TOKENS TOKENIZERS_PARALLELISM KEYMAP OLDPWD XAUTHORITY COMPASS GIT_CONFIG_KEY_0"
    )
    shaped = {"INNOCENT": fake_token(), "DATABASE_URL": "postgres://app:" + "x7Kq2mPz9" + "@db/shop"}
    environment = dict.fromkeys(f"{named} {plain}".split(), "1") | shaped | {"API_URL": "https://example.org"}
    assert credentials_in(environment) == {*named.split(), *shaped}
    git = {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "http.extraHeader",
        "GIT_CONFIG_VALUE_0": fake_token(),
    }
    assert dropped_names(git, credentials_in(git), []) == set(git)


def test_the_log_and_the_json_are_masked(auditing):
    token = fake_token()
    script = rf"printf '{token[:9]}\033[0m{token[9:]}\n'; echo said $MY_KEY >&2; : {token}"
    env = {"MY_KEY": "plain words"}
    outcome = auditing.json("exec", "--keep-env", "MY_KEY", "--", "sh", "-c", script, env=env)
    assert (outcome["stdout"], outcome["stderr"]) == ("[secret]", "said [secret]")
    log = the_log(auditing)
    assert str(log) == outcome["log"] and log.stat().st_mode & 0o777 == 0o600
    assert "said [secret]" in log.read_text()
    assert token[9:] not in log.read_text()


def test_long_output_passes_whole_and_the_cut_halves_no_secret(auditing, monkeypatch):
    monkeypatch.setattr(wrapped_command, "CHECKED_BYTES", 1 << 20)
    end = f"' {fake_token()} ' + 'y' * {wrapped_command.LOGGED_CHARACTERS - 30}"
    done = auditing.run("exec", "--", sys.executable, "-c", f"print('x ' * 10**6 + {end})")
    assert len(done.stdout) == 2_000_000 + wrapped_command.LOGGED_CHARACTERS + 13
    assert "Only the last 1 MB" in done.stderr
    assert fake_token()[-20:] not in the_log(auditing).read_text()


def test_the_time_limit_ends_everything_that_the_command_started(auditing):
    detached = f"{sys.executable} -c 'import os, time; os.setsid(); time.sleep(60)'"
    script = f"(trap '' TERM; exec sleep 60) & echo $!; {detached} & echo $!; wait"
    done = sh(auditing, script, "--timeout", 1, exit_code=124)
    assert "time limit of 1 s" in done.stderr
    assert [has_ended(int(number)) for number in done.stdout.split()] == [True, True]


def test_what_a_command_leaves_running_does_not_hold_us_up(auditing):
    os.kill(int(sh(auditing, "sleep 600 & echo $!").stdout), signal.SIGKILL)


def test_input_and_signals_reach_the_command_and_output_comes_at_once(auditing):
    script = "trap 'exit 9' TERM; read word; echo got $word; while :; do sleep 1; done"
    with start(auditing, script, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"hello\n")
        assert process.stdout.readline() == b"got hello\n"
        process.terminate()
    assert process.returncode == 9
    assert "got hello" in the_log(auditing).read_text()


def test_the_command_learns_that_the_reader_has_gone(auditing):
    with start(auditing, "exec yes", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 128 + signal.SIGPIPE


def test_on_a_terminal_the_command_has_one_too(auditing, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "one")
    master, slave = os.openpty()
    script = "test -t 1 && echo ready && read word < /dev/tty && echo $word should fix it; exit 3"
    with (
        start(auditing, script, stdin=slave, stdout=slave, stderr=slave) as process,
        open(master, "rb") as screen,
    ):
        assert screen.readline().strip() == b"ready"
        os.write(master, b"That\n")
        assert process.wait() == 3
        os.write(slave, b"end\n")
        shown = b"".join(iter(screen.readline, b"end\r\n"))  # With \r only if the terminal was restored.
    os.close(slave)
    assert b"Run it first." in shown and b"GH_TOKEN" in shown
