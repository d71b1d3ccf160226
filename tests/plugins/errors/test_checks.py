"""Which passing command clears which failure."""

import pytest

from gitmem import Event
from gitmem_errors import runs
from gitmem_errors.fields import fields

TEST = "FAILED tests/a.py::TestA::test_x[1] - assert 0"
LINT = "src/a.py:1:8: F401 [*] `os` imported but unused"


def clears(failing, said, passing, status=0, then_said=""):
    def run(command, status, text):
        data = {"command": command, "exit": status}
        return Event("check", text=text, time="2026-01-01T00:00:00Z", data=data)

    (error,) = runs.errors_of(run(failing, 1, said), "/r")
    needed = {value.split()[1] for value in fields(error, "/r")["error.check"]}
    passed = fields(run(passing, status, then_said), "/r")["error.passed"]
    return any(value.split()[0] in needed for value in passed)


@pytest.mark.parametrize(
    "passing",
    [
        "pytest",
        "python3.12 -m pytest -x -vv --tb short -n 2 2>&1",
        "CI=1 timeout 60 uv run --with pytest .venv/bin/pytest tests/ > log",
        "pytest ./tests/a.py tests/b.py",
        "pytest tests/a.py::TestA",
        "pytest 'tests/a.py::TestA::test_x'",
        "cd /r && pytest -q && echo ok",
        "(cd tests && pytest a.py)",
        "source .venv/bin/activate; ruff check && \\\n pytest # again\n",
        "bash -lc 'pytest -q'",
        "set -o pipefail; pytest | tail",
        "git mem run -- pytest",
        "cat > a.py <<'EOF'\nx = 1; y || z\nEOF\npytest",
    ],
)
def test_the_same_or_a_wider_check_clears(passing):
    assert clears("pytest -q", TEST, passing)
    assert clears("pytest -k test_x tests/a.py", TEST, passing)


@pytest.mark.parametrize(
    "passing",
    [
        "pytest tests/b.py",
        "pytest tests/a.py::TestA::test_y",
        "pytest tests/a.py::TestA::test_x[2]",
        "pytest -k other",
        "pytest --deselect tests/a.py",
        "pytest --collect-only",
        "pytest --version",
        "cd /elsewhere && pytest",
        "cd docs && pytest",
        "ruff check",
        "echo pytest",
        "true || pytest",
        "! pytest",
        "pytest\necho done",
        "if pytest; then echo ok; fi",
        "sh -c 'pytest | tail'",
        "sh -c pytest | tail",
        "cat > run.sh <<EOF\npytest\nEOF",
    ],
)
def test_a_narrower_other_or_hidden_one_does_not(passing):
    assert not clears("pytest -q", TEST, passing)


@pytest.mark.parametrize(
    ("failing", "said", "passing", "cleared"),
    [
        ("ruff check src && pytest", LINT, "ruff check --fix .", True),
        ("ruff check src && pytest", LINT, "pytest", False),
        ("ruff check --select ALL", LINT, "ruff check", False),
        ("ruff check", LINT, "ruff format", False),
        ("mypy --strict src", "src/a.py:1: error: No", "mypy src", False),
        ("make test", TEST, "pytest", True),
        ("make test", TEST, "make -j4 test", True),
        ("make test", TEST, "make docs", False),
        ("npm test", "boom", "npm run test --silent", True),
        ("cargo test sums", "boom", "cargo test -q", True),
        ("cargo test", "boom", "cargo test sums", False),
        ("cargo test", "boom", "cargo build", False),
        ("cargo build", "boom", "cargo test", True),
        ("cargo check", "boom", "cargo build", True),
        ("cargo build --release", "boom", "cargo test", False),
        ("python a.py", "boom", "python3 ./a.py", True),
        ("python a.py", "boom", "python b.py", False),
        ("node a.js", "boom", "node b.js", False),
        ("gcc a.c", "a.c:1:1: error: no", "gcc a.c -o a && ./a", True),
        ("./build && ./try", "boom", "./build", False),
        ("./build && ./try", "boom", "./build && ./try", True),
    ],
)
def test_other_tools(failing, said, passing, cleared):
    assert clears(failing, said, passing) == cleared


def test_an_earlier_steps_failure_does_not_hide_the_last_ones_pass():
    assert clears("pytest", TEST, "ruff check; pytest", 0, LINT)


def test_a_later_steps_failure_shows_that_an_earlier_one_passed():
    assert clears("ruff check", LINT, "ruff check && pytest", 1, TEST)
    assert not clears("ruff check", LINT, "ruff check; pytest", 1, TEST)
