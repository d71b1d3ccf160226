from pathlib import Path

import pytest

from gitmem import Memory


def test_later_files_win_and_lists_add_up(repo):
    assert repo.mem("config", "search.limit").stdout == "20\n"
    for number, scope in enumerate([["--user"], ["--committed"], []], 1):
        repo.mem("config", *scope, "search.limit", str(number))
        repo.mem("config", *scope, "redact.patterns", f"secret{number}[0-9]")
        assert repo.json("config", "search.limit")["value"] == number
    assert (Path.home() / ".config/gitmem/config.toml").exists()
    assert repo.json("note", "secret11 secret22 secret33")["title"].count("[REDACTED") == 3
    repo.mem("config", "--unset", "search.limit")
    assert repo.json("config")["search.limit"] == 2


def test_a_change_keeps_comments(repo):
    repo.write(".gitmem.toml", "# ours\n[Search]\nlimit = 5 # few\n")
    repo.mem("config", "--committed", "search.limit", "6")
    assert (repo.path / ".gitmem.toml").read_text() == "# ours\n[Search]\nlimit = 6 # few\n"


def test_the_committed_file_cannot_name_a_command_plugin_model_or_address_or_share(repo):
    unsafe = {
        "plugins.disabled": '["decisions"]',
        "hyde.command": '"evil"',
        "hyde.url": '"http://127.0.0.1:1"',
        "semantic.model": '"evil"',
        "semantic.embedder": '"evil"',
        "sync.auto": "true",
        "sync.kinds": '["prompt"]',
        "sync.prefix": '"refs/heads/"',
        "forget.tool_days": "1",
    }
    before = repo.json("config")
    repo.write(".gitmem.toml", "".join(f"{key} = {value}\n" for key, value in unsafe.items()))
    assert repo.json("config") == before
    assert "may not set plugins.disabled" in repo.mem("search", "x").stderr
    assert "committed" in repo.mem("config", "--committed", "sync.auto", "true", status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_file_reads_the_same_however_it_was_saved(repo, encoding):
    repo.write(".gitmem.toml", "\r\n[REHYDRATE]\r\n\r\nMax-Bytes = 7\r\n".encode(encoding))
    assert repo.json("config", "rehydrate.max_bytes")["value"] == 7


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"[search\n", "line 1"),
        (b"search.limit = 'many'", "search.limit takes a whole number"),
        (b"# caf\xe9", "not UTF-8"),
        (b"a = " + b"[" * 5000, "not valid TOML"),
        (b"#" * 2_000_000, "over the limit"),
    ],
    ids=["syntax", "type", "encoding", "nesting", "size"],
)
def test_a_bad_file_is_named_with_the_cause(repo, content, cause):
    repo.write(".gitmem.toml", content)
    message = repo.mem("search", "x", status=1).stderr
    assert ".gitmem.toml" in message
    assert cause in message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["search.limt", "5"], "search.limit"),
        (["search.limit", "0"], "from 1 to"),
        (["search.mode", "magic"], "keyword"),
        (["redact.patterns", "(open"], "(open"),
    ],
)
def test_a_bad_change_is_refused(repo, arguments, cause):
    assert cause in repo.mem("config", *arguments, status=2).stderr
    assert not (repo.store / "config.toml").exists()


def test_a_long_lived_memory_takes_up_changed_settings(repo):
    with Memory.open(repo.path) as memory:
        assert memory.note("one acme1").title == "one acme1"
        repo.mem("config", "redact.patterns", "acme[0-9]")
        repo.mem("config", "search.limit", "1")
        assert memory.note("one acme2").title == "one [REDACTED:pattern]"
        assert len(memory.search("one")) == 1
