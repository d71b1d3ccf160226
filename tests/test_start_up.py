"""The stand-ins for `json` and `typing` do as those do, and hooks and searches load no more."""

from __future__ import annotations

import json
import pickle
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents import Agent
from gitmem.base import lean_json
from gitmem.base.lean_typing import NamedTuple
from scratch import wait_for_workers

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
    max_leaves=12,
)


@given(
    VALUES, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.sampled_from(["", " ", "\r\n"])
)
def test_json_is_written_and_read_as_the_library_does(value, encoding, space):
    options = {"separators": (",", ":"), "ensure_ascii": False, "sort_keys": True}
    assert lean_json.dumps(value) == json.dumps(value)
    assert lean_json.encoder(**options)(value) == json.dumps(value, **options)
    text = space + json.dumps(value) + space
    assert lean_json.loads(text) == lean_json.loads(text.encode(encoding)) == value


@pytest.mark.parametrize("text", ["", "{", '{"a" 1}', '{"a": 1} x', '["\\x"]', '"\t"', "[1,]"])
def test_bad_json_gets_the_librarys_error_though_that_is_not_loaded(repo, text):
    with pytest.raises(ValueError) as expected:
        json.loads(text)
    code = (
        "from gitmem.base.lean_json import loads\n"
        f"try: loads({text!r})\nexcept ValueError as error: print(error)"
    )
    assert repo.run(sys.executable, "-Pc", code).stdout == f"{expected.value}\n"


def test_a_value_that_contains_itself_is_refused():
    value = []
    value.append(value)
    with pytest.raises(ValueError, match="contains itself"):
        lean_json.dumps(value)


class Span(NamedTuple):
    """Some lines."""

    first: int
    last: int = 9

    @property
    def size(self):
        return self.last - self.first


def test_a_named_tuple_has_its_defaults_and_methods():
    assert (Span(2), Span(2).size, Span(2)._replace(last=3).size) == ((2, 9), 7, 1)
    assert type(pickle.loads(pickle.dumps(Span(2)))) is Span
    assert Span.__doc__ == "Some lines."


def modules_of(repo, *arguments, payload=None):
    """What the second of two runs imports. The first fills the caches."""
    debug = {"PYTHONPROFILEIMPORTTIME": "1", "GITMEM_DEBUG": "1"}
    for session in ("first", "second"):
        wait_for_workers(repo.store)
        repo.mem("worker", repo.path / ".git")
        given = json.dumps((payload or {}) | {"session_id": session})
        done = repo.run(sys.executable, "-Pm", "gitmem", *arguments, input=given, env=debug)
    return done.stdout, {line.rpartition(" ")[2] for line in done.stderr.splitlines()}


def test_hooks_and_searches_do_without_the_slow_modules(repo):
    repo.commit("Start")
    repo.mem("note", "The quokka exporter drops refresh rows")
    repo.mem("config", "offer.max_tokens", "700")
    Agent.wired(repo, "claude")
    said, loaded = modules_of(repo, "search", "quokka")
    assert "exporter" in said and not loaded & {"json", "typing", "subprocess"}
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "Why does the quokka exporter fail?"}
    for payload in ({"hook_event_name": "SessionStart"}, prompt):
        said, loaded = modules_of(repo, "agent", "claude", payload=payload)
        assert "gitmem.log.log" in loaded and not loaded & {"json", "typing", "subprocess"}
