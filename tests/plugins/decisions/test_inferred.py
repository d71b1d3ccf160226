"""Decisions inferred from commits."""

import pytest

from gitmem import Event
from gitmem_decisions import inferred


@pytest.mark.parametrize(
    ("subject", "body", "file", "title"),
    [
        ("Drop support for Python 3.8 (#12)", "", "a.py", "Drop support for Python 3.8"),
        ("build: drop Node 14", "", "a.js", "drop Node 14"),
        ("Remove Windows XP support", "", "a.c", "Remove Windows XP support"),
        ("feat(api)!: return lists", "", "a.py", "return lists"),
        ("Return lists", "BREAKING CHANGE: no more tuples", "a.py", "Return lists"),
        ("Replace requests with httpx", "", "pyproject.toml", "Replace requests with httpx"),
        ("Replace x with y", "", "a.py", None),
        ("docs: switch to furo", "", "pyproject.toml", None),
        ("Drop a stray import", "", "a.py", None),
        ("Add support for Python 3.13", "", "setup.py", None),
        ("Return lists", "BREAKING CHANGE: none", "a.py", None),
        ("chore!: bump left-pad to 2.0", "", "package.json", None),
        ('Revert "feat!: return lists"', "BREAKING CHANGE: x", "a.py", None),
    ],
)
def test_what_states_a_choice(subject, body, file, title):
    made = inferred.decisions(Event("commit", subject, body, files=[file]))
    assert [event.title for event in made] == [title] * bool(title)


def test_one_for_each_choice_and_labelled(repo, decisions):
    repo.commit("Start")
    repo.git("switch", "-qc", "topic")
    repo.commit("Drop Python 3.8", {"a.py": "a"})
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-ff", "topic", "-m", "Drop support for Python 3.8 (#4)")
    repo.commit("drop python 3.8 (#5)")
    repo.commit("Drop Python 3.9\n\nDecision: Need Python 3.10")
    found = {title.lower(): hit.get("inferred") for title, hit in decisions(repo).items()}
    assert found == {"drop python 3.8": True, "need python 3.10": None}
    assert "[inferred]" in repo.mem("search", "kind:decision").stdout
