"""A scratch repository, driven as a user would drive it."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import zstandard

from forking import TIMEOUT_S

KEPT = ("GITMEM_TEST_", "PIP_", "PYTEST_", "SSL_", "TMPDIR", "COVERAGE_")


def seal(folder, monkeypatch):
    """Give this process a HOME in the folder, and no inherited git, agent or XDG variable."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for name in list(os.environ):
        if not name.startswith(KEPT):
            monkeypatch.delenv(name)
    home = folder / "home"
    home.mkdir()
    (home / ".gitconfig").write_text(
        "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"
        "[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    )
    variables = {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}
    variables["SETUPTOOLS_USE_DISTUTILS"] = "stdlib"  # or setuptools slows each start of Python
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(home)


class Scratch:
    plugin_caches = None  # a folder whose files each new repository's store starts with
    forker = None  # what starts `git mem`, if git need not

    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, *options):
        subprocess.run(["git", "init", "-q", *options, str(path)], check=True)
        return cls(path)._with_plugin_caches()

    def clone(self, path, *options):
        self.git("clone", "-q", *options, f"file://{self.path}", str(path))
        return Scratch(path)._with_plugin_caches()

    def _with_plugin_caches(self):
        if self.plugin_caches and (self.path / ".git").is_dir():
            self.store.mkdir(0o700)
            shutil.copytree(self.plugin_caches, self.store / "derived")
        return self

    @property
    def store(self):
        if (self.path / ".git/objects").is_dir():
            return self.path.resolve() / ".git/gitmem"
        return Path(self.git("rev-parse", "--path-format=absolute", "--git-common-dir")) / "gitmem"

    def run(self, *command, status=0, input=None, env=None, cwd=".", caps=None):
        """Run a program. Its exit status must be `status` (None: any), with no traceback.

        `caps` are the most seconds of processor time and megabytes of memory that it may take.
        """
        command = [str(part) for part in command]
        given = {"cwd": self.path / cwd, "env": os.environ | (env or {}), "input": input or ""}
        done = None
        if self.forker and command[:2] == ["git", "mem"]:
            done = self.forker.run(command, caps, **given)
        if done is None:
            if caps:
                seconds, megabytes = caps
                script = f'ulimit -t {seconds}; ulimit -d {megabytes * 1024}; exec "$@"'
                command = ["sh", "-c", script, "sh", *command]
            text = {"encoding": "utf-8", "errors": "surrogateescape"}
            done = subprocess.run(command, capture_output=True, timeout=TIMEOUT_S, **given, **text)
        assert status is None or done.returncode == status, (command, done.stdout, done.stderr)
        assert "Traceback (most recent" not in done.stderr, done.stderr
        return done

    def git(self, *args, **options):
        return self.run("git", *args, **options).stdout.strip()

    def mem(self, *args, **options):
        done = self.run("git", "mem", *args, **options)
        if args[:1] == ("init",) and "--agent" in args and done.returncode == 0:
            wait_for_workers(self.store)  # it starts one, which the test must not race
        return done

    def json(self, *args, **options):
        return json.loads(self.mem(*args, "--json", **options).stdout)

    def search(self, *query, **options):
        return self.json("search", *query, **options)["results"]

    def titles(self, *query, **options):
        return [result["title"] for result in self.search(*query, **options)]

    def load(self, *events):
        """Import events, given as dicts."""
        self.mem("import", "-", input="".join(json.dumps(event) + "\n" for event in events))

    def write(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, message, files=None, *, date=None):
        """Write the files (None deletes one), commit everything, and return the commit's id."""
        for name, content in (files or {}).items():
            if content is None:
                (self.path / name).unlink()
            else:
                self.write(name, content)
        self.git("add", "-A")
        env = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date} if date else None
        self.git("commit", "-q", "--allow-empty", "-F", "-", input=message, env=env)
        return self.head

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    def logged(self):
        """What the log holds once the workers are done, read without running gitmem."""
        wait_for_workers(self.store)
        events = []
        for segment in sorted((self.store / "log").glob("*.zst")):
            with zstandard.open(segment) as file:
                events += map(json.loads, file.read().splitlines())
        return events


def workers(under):
    """The command lines of the background workers whose repositories lie under a folder."""
    if os.path.isdir("/proc/self"):  # which is far cheaper than ps
        lines = [_of_process(pid, "cmdline") for pid in os.listdir("/proc") if pid.isdigit()]
        lines = [line.replace(b"\0", b" ") for line in lines]
    else:
        listing = subprocess.run(["ps", "-e", "-ww", "-o", "args="], capture_output=True)
        lines = listing.stdout.splitlines()
    folder = os.fsencode(str(under).removesuffix("/gitmem"))
    return [line for line in lines if b" worker " in line and folder in line]


def _of_process(pid, name):
    try:
        with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:
            return file.read(1 << 16)
    except OSError:
        return b""


def _announced_worker_lives(store):
    """Unlike `workers`, this sees one that is forked and does not have its command line yet."""
    try:
        pid = int(Path(store, "worker.pid").read_text())
        folder = os.readlink(f"/proc/{pid}/cwd")  # a zombie has none
    except (OSError, ValueError):
        return False
    line = _of_process(pid, "cmdline")
    return pid != os.getpid() and (folder == "/" or not line or b"\0worker\0" in line)


def wait_for_workers(under):
    wait_until(lambda: not _announced_worker_lives(under) and not workers(under))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
