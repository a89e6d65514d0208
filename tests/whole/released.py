"""The released version, installed from this repository's history, and machines that run it."""

import io
import os
import subprocess
import sys
import sysconfig
import tarfile
import tomllib
import venv
from pathlib import Path
from typing import NamedTuple

from tests.support import Machine, git, require

RELEASE = "5d5a8fb"
THIS_TREE = Path(__file__).resolve().parents[2]


def released_code(tmp_path_factory):
    """A folder with the release's source, unpacked once for all tests."""
    folder = tmp_path_factory.getbasetemp() / f"release-{RELEASE}"
    if not folder.exists():
        found = git(THIS_TREE, "cat-file", "-e", f"{RELEASE}^{{commit}}", check=False)
        require(found.returncode == 0, f"the commit {RELEASE}, which a shallow clone lacks")
        archive = subprocess.run(
            ["git", "-C", THIS_TREE, "archive", RELEASE], capture_output=True, check=True
        )
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extraction_filter = getattr(tarfile, "data_filter", None)  # Since Python 3.11.4.
            files.extractall(folder)
    return folder


class Installation:
    """A virtual environment with a `curate` of its own, which borrows the tests' third-party packages.

    What that `curate` installs names this environment, so hooks and servers run the same code as it does.
    """

    def __init__(self, folder, code):
        self.folder = Path(folder)
        self.python, self.curate = self.folder / "bin/python", self.folder / "bin/curate"
        venv.create(folder, symlinks=True)
        self._install(Path(code))

    def upgrade(self):
        """In place, as a package manager does: the same paths now run this tree's code."""
        self._install(THIS_TREE)

    def code(self):
        """The folder that it really imports curate from."""
        command = [self.python, "-P", "-c", "import curator; print(curator.__file__)"]
        return Path(subprocess.check_output(command, text=True, env=_environment()).strip()).parents[1]

    def _install(self, code):
        packages = Path(sysconfig.get_path("purelib", "venv", vars={"base": self.folder}))
        borrowed = [each for each in sys.path if each.endswith(("site-packages", "dist-packages"))]
        # Python does not read the .pth files in these folders, so an editable install there is not seen.
        (packages / "curate.pth").write_text("\n".join([str(code), *borrowed, ""]))
        entry = tomllib.loads((code / "pyproject.toml").read_text())["project"]["scripts"]["curate"]
        module, _, function = entry.partition(":")
        self.curate.write_text(
            f"#!{self.python}\nimport sys\nfrom {module} import {function}\nsys.exit({function}())\n"
        )
        self.curate.chmod(0o755)


class Done(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str

    @property
    def output(self):
        return self.stdout + self.stderr


class InstalledMachine(Machine):
    """A machine with a home of its own, on which each command is a process of `installation`.

    The store is in its default place and the host name is a setting, as they are for most users.
    """

    def __init__(self, installation, home, host, cwd):
        self.installation, self.home = installation, Path(home)
        self.home.mkdir(parents=True, exist_ok=True)
        super().__init__(self.home / ".agents/shared-memory", host, cwd)
        path = os.pathsep.join([str(installation.curate.parent), os.environ["PATH"]])
        self.environment = {"HOME": str(home), "PATH": path}

    def init(self, *options):
        self.run("init", *options, env={"CURATE_HOST": self.host})
        self.run("config", "host", self.host)
        self.run("config", "sync_minutes", "0")  # Or a hook would leave a process behind.

    def at(self, cwd):
        """The same machine, at work in another folder."""
        return InstalledMachine(self.installation, self.home, self.host, cwd)

    def variables(self):
        return _environment() | self.environment

    def execute(self, command, stdin="", env=None, **options):
        """Run any program as this machine's user. Returns the CompletedProcess."""
        options |= {"cwd": self.cwd, "env": self.variables() | (env or {})}
        return subprocess.run(list(map(str, command)), input=stdin, capture_output=True, text=True, **options)

    def spawn(self, *arguments, **options):
        return self.execute([self.installation.curate, *arguments], **options)

    def run(self, *arguments, stdin=None, exit_code=0, env=None):
        process = self.spawn(*arguments, stdin=stdin or "", env=env)
        done = Done(process.returncode, process.stdout, process.stderr)
        assert exit_code is None or done.exit_code == exit_code, done.output
        return done

    def claims(self, *options):
        return {claim["id"]: claim for claim in self.at(self.path).json("list", "--all", *options)}


def released_machine(tmp_path_factory, host, cwd):
    """A machine that runs the release until `machine.installation.upgrade()`. It has no store yet."""
    folder = tmp_path_factory.mktemp(host).resolve()
    installation = Installation(folder / "venv", released_code(tmp_path_factory))
    return InstalledMachine(installation, folder / "home", host, cwd)


def _environment():
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
