"""Fingerprints, on what real tools printed (see record_samples.py)."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitmem import Event
from gitmem_errors import noise, outcome, runs
from gitmem_errors.fields import fields
from gitmem_errors.readers.failure import MAX_FAILURES

SAMPLES = json.loads(Path(__file__).with_name("samples.json").read_text())
FAILING = [name for name in SAMPLES if not name.endswith("pass")]
PASSING = [name for name in SAMPLES if name.endswith("pass")]


def event(sample, kind="check", **changes):
    sample = sample | changes
    return Event(kind, text=sample["output"], time="2026-01-01T00:00:00Z", data=sample)


def prints(sample, **changes):
    return [error.data["fingerprint"] for error in runs.errors_of(event(sample, **changes), "/r")]


@pytest.mark.parametrize("name", FAILING)
def test_a_failure_keeps_its_fingerprint(name):
    first, second = SAMPLES[name]
    assert len(prints(first)) == (3 if name.endswith("several") else 1)
    assert prints(first) == prints(second)
    assert prints(first) == prints(first, output="\ufeff" + first["output"].replace("\n", "\r\n"))
    assert prints(first) == prints(first, command="make all")
    assert prints(first) == prints(first, exit=None)
    assert prints(first) == prints(first, exit=0, command=first["command"] + " 2>&1 | tail -99")


def test_different_failures_are_kept_apart():
    found = [key for name in FAILING for key in prints(SAMPLES[name][0])]
    assert len(found) == len(set(found))


@pytest.mark.parametrize("name", PASSING)
def test_a_pass_needs_its_status_or_unmistakable_words(name):
    sample = SAMPLES[name][0]
    assert outcome.result(event(sample), "/r") == "passed"
    silent = not sample["output"]
    assert outcome.result(event(sample, exit=None), "/r") == ("unknown" if silent else "passed")
    for status in (0, None):
        for hiding in ("| tail -5", "|| true", "; echo $?", "| tee log && echo ok", "| grep ok"):
            hidden = event(sample, exit=status, command=f"{sample['command']} {hiding}")
            told = not silent and "grep" not in hiding
            assert outcome.result(hidden, "/r") == ("passed" if told else "unknown"), hiding


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("timed out after 3.02s at 10:11:12", "timed out after 250 ms at 23:00:01.5"),
        (
            "2026-01-02T03:04:05Z worker 0x7f3a9c0012d0",
            "2027-11-12T13:14:15Z worker 0x55d0c1a2b3c4",
        ),
        ("no /var/folders/ab/c_d/T/x1/a.db", "no /tmp/tmpq8_zk2/a.db"),
        ("in /home/a/proj/a.py:12:3", "in /Users/b/code/a.py:120:1"),
        ("refused by 127.0.0.1:43121, pid 77", "refused by 127.0.0.1:51877, pid 1204"),
    ],
)
def test_noise_is_ignored(one, other):
    assert noise.steady(one) == noise.steady(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("status 404", "status 500"),
        ("GET /api/users/list", "GET /api/orders/list"),
        ("localhost:5432 refused", "localhost:6379 refused"),
        ("flag 0x10", "flag 0x20"),
    ],
)
def test_substance_is_not(one, other):
    assert noise.steady(one) != noise.steady(other)


@pytest.mark.parametrize(
    ("command", "status", "said", "fails"),
    [
        ("grep -r token src", 1, "", False),
        ("cd src && cat a | rg token", 1, "", False),
        ("git -C . diff --exit-code", 1, "+raise ValueError", False),
        ("find . -name a | xargs grep b", 123, "", False),
        ("pytest | grep FAILED", 1, "", False),
        ("make && grep x out", 1, "cc a.c", False),
        ("make && grep x out", 2, "make: *** No targets.  Stop.", True),
        ("grep -r token gone", 2, "grep: gone: No such file or directory", True),
        ("npm start", 130, "^C", False),
        ("./deploy.sh", 3, "", True),
        ("cat ci.log", None, SAMPLES["python: key"][0]["output"], False),
        ("docker logs web | tail", 0, SAMPLES["python: key"][0]["output"], False),
        ("./deploy.sh", None, "0 errors", False),
        ("make | tail", 0, "make: *** [all] Error 1", True),
        ("tsc", None, "bash: line 1: tsc: command not found", True),
    ],
)
def test_what_is_an_error(command, status, said, fails):
    assert bool(prints({"command": command, "exit": status, "output": said}, kind="tool")) == fails


def test_a_finished_build_is_no_pass_of_what_runs_next():
    said = "    Finished `dev` profile target(s) in 0.2s\n"
    run = {"command": "cargo run", "exit": None, "output": said}
    assert outcome.result(event(run), "/r") == "passed"
    assert outcome.result(event(run, output=said + "     Running `demo`\n"), "/r") == "unknown"


def test_a_run_gives_a_bounded_number_of_errors():
    said = "".join(f"FAILED t.py::test_{n} - assert 0\n" for n in range(50_000))
    assert len(prints({"command": "pytest", "exit": 1, "output": said})) == MAX_FAILURES


@pytest.mark.parametrize("pattern", noise._CHANGING, ids=range(len(noise._CHANGING)))
@settings(max_examples=30, deadline=None)
@given(st.data())
def test_the_signs_of_a_changing_value_never_rule_out_a_match(pattern, data):
    text = data.draw(st.from_regex(pattern, alphabet=st.characters(codec="ascii")))
    assert pattern in noise._changing_in(text)


@pytest.mark.parametrize("piece", ["a", " ", "_ ", "/a", "1", "'", '"', "$(", "\x1b[", "Error\n"])
def test_megabytes_of_one_thing(piece):
    huge = piece * 1_000_000
    (error,) = runs.errors_of(event({"command": "x " + huge, "exit": 1, "output": huge}), "/r")
    assert len(error.title) <= 200 and len(error.text) <= 2000


LINES = sorted({line for pair in SAMPLES.values() for line in pair[0]["output"].split("\n")})
WORDS = (
    "pytest cd && || | ; ( ) ' \" \\ \n << EOF bash -c -m python ruff cargo test -k :: / ! # 2>&1"
)


@given(
    st.lists(st.sampled_from(WORDS.split(" "))).map(" ".join),
    st.lists(st.sampled_from(LINES)).map("\n".join),
    st.sampled_from([0, 1, None, "1", [], True]),
)
def test_any_run_can_be_indexed(command, said, status):
    run = event({"command": command, "exit": status, "output": said})
    assert "error.passed" in fields(run, "/r")
    for error in runs.errors_of(run, "/r"):
        assert error.title and fields(error, "/r")["error"][0] == error.data["fingerprint"]
