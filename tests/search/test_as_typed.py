"""Queries, flags and imports as a git user types them."""

import io
import json

import pytest

from gitmem import Memory, UsageError
from gitmem.base import times

NOW = times.now()


@pytest.fixture
def memory(repo):
    repo.commit("cat food", {"a.py": "1"}, date="2020-01-15T00:00:00Z")
    repo.commit("dog food", {"b.py": "1"}, date=times.to_iso(NOW // 1000 * 1000 - 20 * times.DAY))
    repo.write("my docs/c,d.md", "1")
    repo.git("add", "-A")
    repo.git("commit", "-qm", "bird food", "--author", "James Meyer <jm@example.com>")
    with Memory.open(repo.path) as opened:
        yield opened


def test_queries(memory):
    for query, expected in {
        "author:me": "cat dog",
        "author:meyer,tester": "bird cat dog",
        "file:a.py,b.py": "cat dog",
        'file:"my docs/c,d.md"': "bird",
        "(cat OR dog) food": "cat dog",
        "food -(cat OR dog)": "bird",
        "food -(cat food)": "bird dog",
        "(cat food) OR (dog toy) OR bird": "bird cat",
        "((file:a.py OR file:b.py) -cat) OR bird": "bird dog",
        '("cat food" OR dog)': "cat dog",
        "(file:a.py)": "cat",
        "(cat food": "cat",
        "since:yesterday": "bird",
        "until:yesterday": "cat dog",
        "since:today": "bird",
        'since:"last friday"': "bird",
        "since:monday": "bird",
        'since:"yesterday 5pm"': "bird",
        'since:"1 year 2 months ago"': "bird dog",
        "until:2020-01": "cat",
        "status:Accepted": "bird cat dog",
        "commit:HEAD": "bird",
        "commit:main~2,HEAD^": "cat dog",
        "commit:HEAD~2..": "bird dog",
    }.items():
        for mode in ("keyword", "smart"):
            found = sorted(hit.event.title.split()[0] for hit in memory.search(query, mode=mode))
            assert found == expected.split(), (query, mode)
    assert "6mo" in memory.search("since:6m").hints[0]
    for query in [
        'since:"3 bananas ago"',
        "since:soon",
        "commit:nowhere",
        "(" * 11 + "a OR b" + ")" * 11,
    ]:
        with pytest.raises(UsageError):
            memory.search(query)


def test_a_shell_drops_quotes_and_git_has_flags(repo, memory):
    for arguments, expected in [
        (["author:James Meyer", "file:my docs/"], ["bird food"]),
        (["author:tester cat"], ["cat food"]),
        (["food", "-author:James Meyer", "since:3 weeks ago"], ["dog food"]),
        (["--since", "3 weeks ago", "--until=yesterday", "--author", "me"], ["dog food"]),
    ]:
        assert repo.titles(*arguments) == expected, arguments
    assert """'-"cat food"'""" in repo.mem("search", "food", "-cat food").stderr
    assert "@@" in repo.mem("history", "a.py", "-n", "5", "-p").stdout


def test_gits_habits_get_the_way_to_say_it(repo, memory):
    for typed, status, advice in [
        ("search -S food", 0, "added:food OR removed:food"),
        ("search food -3", 0, "--limit"),
        ("search --grep=food", 2, "--mode text"),
        ("search why is there --force food", 0, "read as a question"),
        ("search why food --limt 3", 2, "not an option"),
        ("why -L 1,1 a.py", 2, "PATH:12-30"),
        ("history a.py --since=1y", 2, "since:DATE"),
        ("blame a.py", 2, "did you mean why?"),
    ]:
        assert advice in repo.mem(*typed.split(), status=status).stderr, typed


def test_import_reads_other_tools_keys(memory):
    records = [
        {"kind": "note", "title": "a", "body": "zebra", "created_at": "2026-10-01T00:00:00Z"},
        {"kind": "note", "content": "zebra b", "timestamp": 1790812800},
        {"type": "note", "subject": "zebra c", "createdAt": "1790812800.0"},
        {"kind": "note", "title": "zebra d", "time": 1790812800, "date": "whenever"},
        {"kind": "note", "title": "zebra e", "created_at": "whenever"},
        {"kind": "note", "words": "zebra f"},
    ]
    reply = memory.import_events(io.BytesIO("\n".join(map(json.dumps, records)).encode()))
    assert [hit.event.time for hit in memory.search("zebra")] == ["2026-10-01T00:00:00Z"] * 4
    assert "created_at" in reply["problems"][0]
    assert "words" in reply["problems"][1]


def test_author_me_follows_a_change_of_user(repo, memory, monkeypatch):
    assert len(memory.search("author:me")) == 2
    for variable in ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL"):
        monkeypatch.delenv(variable, raising=False)
    repo.git("config", "user.name", "James Meyer")
    repo.git("config", "user.email", "jm@example.com")
    assert [hit.event.title for hit in memory.search("author:me")] == ["bird food"]


def test_a_blank_filter_flag_is_refused(repo):
    for flag in ("--kinds", "--since"):
        assert f"{flag} needs a value" in repo.mem("search", flag, " ", "word", status=2).stderr
