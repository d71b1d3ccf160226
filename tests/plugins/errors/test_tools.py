"""Each tool's real output (see record_tools.py): its errors, and the pass that closes them."""

import json
from pathlib import Path

import pytest

from gitmem import Event
from gitmem_errors import outcome, runs
from gitmem_errors.fields import fields

TOOLS = {p.stem: json.loads(p.read_text()) for p in Path(__file__).with_name("tools").iterdir()}
# What the title of the second failure holds: its name, and its message.
TITLES = {
    "cargo": ("doubles", "left: 4 right: 5"),
    "dotnet-build": ("App.cs", "'right' does not exist"),
    "dotnet-test": ("MathTest.Doubles", "Expected: 5 Actual: 4"),
    "eslint": ("a.js", "'right' is not defined (no-undef)"),
    "go-build": ("a.go", "undefined: right"),
    "go-test": ("TestDoubles", "got 4, want 5"),
    "gradle-build": ("App.java", "cannot find symbol: variable right"),
    "gradle-test": ("MathTest > doubles", "AssertionError"),
    "jest": ("math › doubles", "Expected: 5 Received: 4"),
    "make": ("a.c", "undeclared"),
    "maven-build": ("App.java", "cannot find symbol: variable right"),
    "maven-test": ("MathTest.doubles", "expected: <5> but was: <4>"),
    "mocha": ("math doubles", "4 !== 5"),
    "node": ("doubles", "4 !== 5"),
    "pytest": ("test_doubles", "4 != 5"),
    "rspec": ("math doubles", "expected: 5 got: 4"),
    "terraform": ("main.tf", 'the name "right"'),
    "tsc": ("a.ts", "Cannot find name 'right'"),
    "unittest": ("Math.test_doubles", "4 != 5"),
    "vitest": ("math > doubles", "expected 4 to be 5"),
}
SILENT = ("eslint", "go-build", "make", "tsc")


def event(sample, **changes):
    sample = sample | changes
    return Event("check", text=sample["output"], time="2026-01-01T00:00:00Z", data=sample)


def errors(sample, **changes):
    return runs.errors_of(event(sample, **changes), "/r")


def prints(sample, **changes):
    return sorted(error.data["fingerprint"] for error in errors(sample, **changes))


def closes(passing, error):
    needed = {value.split()[1] for value in fields(error, "/r")["error.check"]}
    return any(value.split()[0] in needed for value in fields(passing, "/r")["error.passed"])


@pytest.mark.parametrize("tool", TITLES)
def test_one_error_for_each_failure_whatever_the_flags_and_lines(tool):
    both, moved, one = (TOOLS[tool][state] for state in ("both", "moved", "one"))
    assert len(set(prints(both))) == 2
    assert prints(moved) == prints(both)
    (error,) = errors(one)
    assert error.data["fingerprint"] in prints(both) and "incidental" not in error.data
    name, message = TITLES[tool]
    assert name in error.title and message in error.title


@pytest.mark.parametrize("tool", TITLES)
def test_behind_a_task_runner_or_a_pipe(tool):
    both = TOOLS[tool]["both"]
    assert prints(both, exit=0, command=both["command"] + " 2>&1 | tail -200") == prints(both)
    for label, end in (
        ("[ci] ", "[ci] ERROR task failed"),
        ("web:ci: ", " Tasks:    0 successful"),
    ):
        said = "".join(f"{label}{line}\n" for line in both["output"].split("\n")) + end
        assert prints(both, command="mise run ci", output=said) == prints(both)


@pytest.mark.parametrize("tool", TITLES)
def test_a_pass_closes_them(tool):
    passing, (error,) = TOOLS[tool]["pass"], errors(TOOLS[tool]["one"])
    assert closes(event(passing), error)
    assert closes(event(passing, command=TOOLS[tool]["moved"]["command"]), error)
    piped = event(passing, command=passing["command"] + " 2>&1 | tail -20")
    assert closes(piped, error) == (tool not in SILENT)
    assert not closes(event(passing, command=passing["command"] + " | head -20"), error)


@pytest.mark.parametrize(
    ("passing", "said", "closed"),
    [
        ("go test -race ./...", "", True),
        ("go test ./cmd/...", "", True),
        ("cd cmd/a && go test -v -run 'TestOther|TestSum'", "", True),
        ("mise run test", "[test] $ go test ./...\n", True),
        ("go test ./cmd/b", "", False),
        ("go test -run TestOther ./...", "", False),
        ("go test -run TestSum ./cmd/a", "ok  \tx/cmd/a\t0.1s [no tests to run]\n", False),
        ("go test -short ./...", "", False),
        ("go build ./...", "", False),
    ],
)
def test_which_go_commands_cover_a_test(passing, said, closed):
    failed = "--- FAIL: TestSum (0.00s)\n    a_test.go:3: got 4\nFAIL\nFAIL\tx/cmd/a\t0.1s\n"
    (error,) = errors({"command": "go test ./...", "exit": 1, "output": failed})
    assert closes(event({"command": passing, "exit": 0, "output": said}), error) == closed


def test_an_unknown_tool_goes_by_its_own_words_and_not_by_makes():
    def failing(said, line):
        output = f"✓ fails closed\n{said}\nmake: *** [Makefile:{line}: test] Error 1\n"
        return {"command": "make test", "exit": 2, "output": output}

    assert prints(failing("no rows", 2)) == prints(failing("no rows", 9))
    assert prints(failing("no rows", 2)) != prints(failing("two rows", 2))
    assert errors(failing("no rows", 2))[0].title == "make: no rows"


@pytest.mark.parametrize(
    ("command", "status", "said", "own"),
    [
        ("pytset", 127, "git-mem: pytset: command not found", False),
        ("gh pr checks", 1, "lint\tfail\t1m", False),
        ("gh run view --log-failed", 1, TOOLS["go-test"]["one"]["output"], False),
        ("pytest --bogus", 4, "pytest: error: unrecognized arguments: --bogus", False),
        ("npm run tset", 1, 'npm error Missing script: "tset"', False),
        ("cd gone && go test", 1, "bash: cd: gone: No such file or directory", False),
        ("make test", 2, "no rows", True),
        ("make clean all", 2, "no rows", True),
        ("make install", 2, "a.c:1:1: error: no", True),
        ("npm run ci", 1, "no rows", True),
        ("./release-check.sh", 1, "no rows", True),
        ("npm ci && npm test", 1, "no rows", True),
        ("npm ci", 1, "npm error code ENOENT", False),
        ("pnpm run deploy:prod", 1, "no rows", False),
        ("make -j4 clean", 2, "rm: cannot remove 'a'", False),
        ("docker compose up", 1, "port is taken", False),
        ("bash scripts/deploy.sh", 1, "no rows", False),
        ("python -c x", 1, '  File "<string>", line 1, in <module>\nNameError: x', False),
        ("gcc nope.c", 1, "cc1: fatal error: nope.c: No such file or directory", False),
    ],
)
def test_whose_failure_it_is(command, status, said, own):
    (error,) = errors({"command": command, "exit": status, "output": said})
    assert ("incidental" not in error.data) == own


def test_the_first_releases_fingerprints_and_ids_still_name_the_errors():
    """former.json has what that release gave for each recording."""
    here = Path(__file__).parent
    recorded = {
        name: both[0] for name, both in json.loads((here / "samples.json").read_text()).items()
    }
    recorded |= {f"{tool} {state}": TOOLS[tool][state] for tool in TOOLS for state in TOOLS[tool]}
    for name, before in json.loads((here / "former.json").read_text()).items():
        now = errors(recorded[name])
        known = {key for error in now for key in fields(error, "/r")["error"]}
        assert set(before) <= known, name
        assert len({error.id for error in now}) == len(now)
        if len(before) == len(now) == 1:
            assert list(before.values()) == [now[0].id], name


@pytest.mark.parametrize("tool", TITLES)
def test_the_end_of_a_failure_is_never_a_pass_and_is_offered_no_other_fix(tool):
    both = TOOLS[tool]["both"]
    for count in (1, 2, 3, 5, 10, 15, 20):
        end = "".join(both["output"].splitlines(keepends=True)[-count:])
        cut = both | {"command": f"{both['command']} | tail -{count}", "exit": 0, "output": end}
        assert outcome.result(event(cut), "/r") != "passed"
        for error in errors(cut):
            assert error.data["tool"] or error.data["vague"], count


@pytest.mark.parametrize(
    ("command", "said", "titles"),
    [
        ("pytest | tail -1", "2 failed in 0.19s\n", ["pytest: 2 failed in 0.19s"]),
        ("go test ./... | tail -2", "FAIL\tx/a\t0.1s\nFAIL\n", ["a test failed in x/a"]),
        ("mise run lint | tail -5", "\tf()\n\t^\n1 issues:\n* noctx: 1\n[lint] ERROR task failed\n",
         ["lint failed: noctx at `f()`"]),
        ("ruff check --fix | tail -1", "Found 2 errors (2 fixed, 0 remaining).\n", []),
        ("go test | cat", "... [90 characters truncated] ...\n\ns.go:19: logged\n", []),
    ],
)  # fmt: skip
def test_what_a_closing_line_says(command, said, titles):
    assert [e.title for e in errors({"command": command, "exit": 0, "output": said})] == titles


def test_two_failures_of_one_gradle_task_differ():
    def failing(reason):
        said = f"Execution failed for task ':jar'.\n> {reason}\n\nBUILD FAILED in 1s\n"
        return {"command": "gradle jar", "exit": 1, "output": said}

    assert prints(failing("Entry a is a duplicate")) != prints(failing("No space left"))


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("mocha", {"mocha1": "a", "mocha2": "b", "mocha3": ""}),
        ("vitest run", {"vitest1": "ab", "vitest2": "ab", "vitest3": "b", "vitest4": ""}),
        ("go test ./...", {"go1": "ab", "go2": "ab", "go5": "c"}),
        ("make test", {"make1": "a", "make2": "b", "make3": "b"}),
        ("eslint .", {"eslint1": "a", "eslint2": "a", "eslint3": "b"}),
        ("mvn test", {"mvn1": "ab", "mvn2": "c", "mvn3": "c", "mvn5": ""}),
    ],
)
def test_output_that_others_recorded(shared_data, command, expected):
    """Each letter stands for one error."""
    letters = {}
    for name, wanted in expected.items():
        said = (shared_data / "failures" / f"{name}.txt").read_text()
        found = errors({"command": f"{command} | tail -100", "exit": 0, "output": said})
        keys = [error.data["fingerprint"] for error in found]
        assert "".join(letters.setdefault(key, "abc"[len(letters) % 3]) for key in keys) == wanted
