"""`decide` with no title."""

from pathlib import Path

import pytest


@pytest.fixture
def typing(tmp_path):
    """The environment of an editor that types these bytes above what it is given."""

    def environment(content):
        (tmp_path / "typed").write_bytes(content)
        script = tmp_path / "my editor"
        script.write_text('cat "$1" "$2" > "$2.new" && mv "$2.new" "$2"')
        return {"GIT_EDITOR": f"sh '{script}' '{tmp_path}/typed'", "TMPDIR": str(tmp_path)}

    return environment


def test_the_text_and_the_flags_add_up(repo, typing, tmp_path):
    old = repo.json("decide", "Use Redis")["id"]
    text = (
        f"\ufeffUse SQLite\r\n\r\nOne file.\r\n# no\r\nrejected: Redis\r\nSupersedes: {old[:8]}\r\n"
    )
    made = repo.json("decide", "--tag", "db", "--rejected", "Kafka", env=typing(text.encode()))
    assert (made["title"], made["tags"], made["data"]["supersedes"]) == (
        "Use SQLite",
        ["db"],
        [old],
    )
    assert made["text"] == "One file.\nRejected: Kafka\nRejected: Redis"
    assert not list(tmp_path.glob("DECISION_*"))


@pytest.mark.parametrize("editor", ["true", "false", "no-such-editor"])
def test_nothing_written_records_nothing(repo, states, editor):
    done = repo.mem("decide", "--why", "Because", env={"GIT_EDITOR": editor}, status=1)
    assert "nothing was recorded" in done.stderr
    assert states(repo) == {}


def test_with_no_terminal_it_says_to_give_a_title(repo):
    assert "give a title" in repo.mem("decide", status=1).stderr


def test_the_text_outlives_a_mistake(repo, typing):
    done = repo.mem("decide", "--file", "gone.py:3", env=typing(b"Use SQLite\n"), status=2)
    assert "Use SQLite" in Path(done.stderr.split("kept in ")[1].strip()).read_text()
