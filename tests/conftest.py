"""Every test runs real git and real processes in a sealed environment."""

import json
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from forking import Forker
from scratch import Scratch, seal, wait_for_workers

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

TESTS = Path(__file__).parent

# Looking for plugins doubles the cost of a store's first command. These tests are not about a
# first command, so their repositories start with a store that has the answer and nothing else.
PAST_THE_FIRST_COMMAND = (
    "answers/", "capture/agents/test_importing.py", "capture/test_commits.py",
    "capture/test_jsonl.py", "capture/test_other_tools.py", "cli/test_agent_hook.py", "index/",
    "plugins/", "privacy/", "search/", "status/", "team/", "trust/", "test_limits.py",
    "test_shipping.py", "upkeep/test_forget.py",
)  # fmt: skip
# Other tests' commands are forked. These also check how the program starts and exits.
STARTED_THROUGH_GIT = (
    "cli/test_conventions.py", "cli/test_importer.py", "git/hooks/test_end_to_end.py",
    "test_docs.py", "test_hostile_text.py", "test_platforms.py", "test_start_up.py",
)  # fmt: skip


def pytest_configure():
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:  # as in a shell's background job
        signal.signal(signal.SIGINT, signal.default_int_handler)  # or every child would ignore it
    # Keep the scratch repositories in memory, if there is room and TMPDIR names no place.
    memory = "/dev/shm"
    if "TMPDIR" not in os.environ and os.access(memory, os.W_OK):
        mount = os.statvfs(memory)
        if mount.f_bavail * mount.f_frsize > 2 << 30 and not mount.f_flag & os.ST_NOEXEC:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", memory)


@pytest.fixture(scope="session")
def plugin_caches(tmp_path_factory):
    """A folder with the derived files that say which plugins are installed."""
    folder = tmp_path_factory.mktemp("plugins")
    with pytest.MonkeyPatch.context() as patch:
        seal(folder, patch)
        repo = Scratch.create(folder / "repo")
        repo.mem("init", "--agent", "claude")
        printing = "import json, sys; print(json.dumps(sys.path))"
        theirs = json.loads(repo.run(sys.executable, "-P", "-c", printing).stdout)
    # The files hold for one `sys.path`. With another, this process and those that it starts
    # would take turns at replacing them.
    sys.path[:] = [str(TESTS), *theirs]
    (caches := folder / "derived").mkdir(0o700)
    for name in ("plugins.json", "other-plugins.json", "adapters.json", "hooks.json", "masks"):
        shutil.copy(repo.store / "derived" / name, caches)
    return caches


@pytest.fixture(scope="session")
def forker(tmp_path_factory):
    """The process that forks commands, unless every command is to be started through git."""
    if os.environ.get("GITMEM_TEST_NO_FORK"):
        yield None
        return
    with pytest.MonkeyPatch.context() as patch:
        seal(tmp_path_factory.mktemp("forker"), patch)
        started = Forker()
    yield started
    started.close()


@pytest.fixture(autouse=True)
def sealed(request, plugin_caches, forker, tmp_path, monkeypatch):
    """A scratch HOME, a fixed identity, and no inherited git, agent or XDG variable."""
    seal(tmp_path, monkeypatch)
    file = request.path.relative_to(TESTS).as_posix()
    if file.startswith(PAST_THE_FIRST_COMMAND):
        monkeypatch.setattr(Scratch, "plugin_caches", plugin_caches)
    if file not in STARTED_THROUGH_GIT:
        monkeypatch.setattr(Scratch, "forker", forker)
    yield
    wait_for_workers(tmp_path)


@pytest.fixture
def repo(tmp_path):
    """An empty repository."""
    return Scratch.create(tmp_path / "repo")


@pytest.fixture(params=["system", "current"])
def either_git(request, sealed, monkeypatch):
    """Run the test with the system's git, and with the one that GITMEM_TEST_GIT names."""
    if request.param == "current":
        use_current_git(monkeypatch)


@pytest.fixture
def current_git(sealed, monkeypatch):
    use_current_git(monkeypatch)


def use_current_git(monkeypatch):
    if not (git := os.environ.get("GITMEM_TEST_GIT")):
        pytest.skip("GITMEM_TEST_GIT does not name a current git")
    ours, rest = os.environ["PATH"].split(os.pathsep, 1)
    monkeypatch.setenv("PATH", os.pathsep.join([ours, str(Path(git).parent), rest]))


@pytest.fixture
def shared_data():
    """The folder of public test data, which is not part of the project."""
    if not (folder := os.environ.get("GITMEM_TEST_DATA")):
        pytest.skip("GITMEM_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture
def site(tmp_path, monkeypatch, sealed):
    """A folder on the path of every process, for `installing.install`."""
    folder = tmp_path / "site"
    folder.mkdir()
    monkeypatch.setenv("PYTHONPATH", str(folder))
    return folder


@pytest.fixture
def patient_push(site):
    """The hook before a push has no deadline to speak of, so a slow machine changes nothing."""
    (site / "sitecustomize.py").write_text(
        "import sys\n"
        "if 'pre-push' in sys.orig_argv:\n"
        "    from gitmem.cli import push_hook\n"
        "    assert push_hook.DEADLINE\n"
        "    push_hook.DEADLINE = 120\n"
    )
