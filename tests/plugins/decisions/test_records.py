"""Decision records, kept in step with the commits that change them."""

import pytest

ONE, TWO = "doc/adr/0001-redis.md", "doc/adr/0002-sqlite.md"


def record(title, status="Accepted"):
    return f"# {title}\n\n## Status\n\n{status}\n\n## Context\n\n" + f"{title} it is.\n" * 9


def test_changed_renamed_deleted_and_restored(repo, decisions, states):
    repo.commit("Add", {ONE: record("Redis", "Proposed"), "doc/adr/README.md": "# Index\nx"})
    first = decisions(repo)["Redis"]
    assert (first["status"], first["files"]) == ("proposed", [ONE])
    repo.commit("Accept", {ONE: record("Use Redis")})
    assert [(hit["id"], hit["status"]) for hit in decisions(repo).values()] == [
        (first["id"], "active")
    ]
    moved = "docs/decisions/redis.md"
    repo.commit("Move", {ONE: None, moved: record("Use Redis")})
    assert [(hit["files"], hit["status"]) for hit in decisions(repo).values()] == [
        ([moved], "active")
    ]
    assert "left out" not in repo.mem("search", "redis").stderr
    assert "Use Redis" in [other["title"] for other in repo.json("show", first["id"])["linked"]]
    repo.commit("Delete", {moved: None})
    assert [(h["status"], h["deleted"]) for h in decisions(repo).values()] == [("superseded", True)]
    repo.git("revert", "--no-edit", "HEAD")
    assert states(repo) == {"Use Redis": "active"}
    repo.git("switch", "-q", "--detach", first["commit"])
    assert states(repo)["Redis"] == "proposed"


def test_a_later_typo_fix_on_another_branch_revives_nothing(repo, states):
    repo.commit("Add", {ONE: record("Redis")}, date="2020-01-01T00:00:00Z")
    repo.git("switch", "-qc", "topic")
    repo.commit("Fix", {ONE: record("Redis") + "More.\n"}, date="2020-01-03T00:00:00Z")
    repo.git("switch", "-q", "main")
    repo.commit("Retire", {ONE: record("Redis", "Deprecated")}, date="2020-01-02T00:00:00Z")
    repo.git("merge", "-q", "topic", "-m", "Merge")
    assert states(repo) == {"Redis": "superseded"}


def test_a_supersession_follows_a_rename(repo, decisions, states):
    repo.commit("Add", {ONE: record("Redis"), TWO: record("SQLite")})
    ids = {title: hit["id"] for title, hit in decisions(repo).items()}
    repo.mem("decide", "Kafka", "--supersedes", ids["Redis"])
    repo.git("mv", "doc", "docs")
    repo.commit("Move")
    repo.mem("decide", "Postgres", "--supersedes", ids["SQLite"])
    assert {title for title, state in states(repo).items() if state == "active"} == {
        "Kafka",
        "Postgres",
    }


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Accepted", "Accepted\n\nSupersedes [1. Redis](0001-redis.md)"),
        ("Accepted", "Accepted. Supersedes ADR-0001"),
        ("Superseded by [SQLite](../adr/0002-sqlite.md)", "Accepted"),
        ("Superseded by ADR 2", "Accepted\n\nSupersedes [1](0001-redis.md)"),
    ],
)
def test_links_between_records(repo, decisions, states, old, new):
    other = {"api/adr/0001-rest.md": record("REST")}
    repo.commit("Add", {ONE: record("Redis", old), TWO: record("SQLite", new)} | other)
    found = decisions(repo)
    assert states(repo) == {"Redis": "superseded", "SQLite": "active", "REST": "active"}
    assert found["Redis"]["superseded_by"] == [found["SQLite"]["id"]]
    repo.commit("Unlink", {ONE: record("Redis"), TWO: record("SQLite")})
    assert set(states(repo).values()) == {"active"}


def test_a_proposal_or_a_branch_retires_nothing(repo, states):
    repo.commit(
        "Add", {ONE: record("Redis"), TWO: record("SQLite", "Proposed\n\nSupersedes ADR-1")}
    )
    repo.git("switch", "-qc", "topic")
    repo.commit("Accept", {TWO: record("SQLite", "Accepted\n\nSupersedes ADR-1")})
    assert states(repo) == {"Redis": "superseded", "SQLite": "active"}
    repo.git("switch", "-q", "main")
    assert states(repo) == {"Redis": "active", "SQLite": "proposed"}


@pytest.mark.parametrize("name", [ONE, "ADR-1", "ADR 0001", "Redis"])
def test_a_commit_supersedes_a_record(repo, states, name):
    repo.commit("Add", {ONE: record("Redis")})
    repo.commit(f"Move\n\nDecision: SQLite\nSupersedes: {name}")
    assert states(repo)["Redis"] == "superseded"


def test_the_folders_setting_takes_effect_unasked(repo, states):
    repo.commit("Add", {"rfcs/redis.md": record("Redis").encode("utf-16")})
    assert states(repo) == {}
    repo.write(".gitmem.toml", '[decisions]\nfolders = ["rfcs/"]\n')
    assert states(repo) == {"Redis": "active"}
    repo.write(".gitmem.toml", "")
    assert repo.titles("kind:decision") == []


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_partial_clones_find_the_records_at_head(repo, states, tmp_path, option):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.commit("Add", {ONE: record("Redis", "Proposed")}, date="2020-01-01T00:00:00Z")
    repo.commit("Accept", {ONE: record("Redis")}, date="2020-01-02T00:00:00Z")
    repo.commit("Go on", {"a": "a"})
    clone = repo.clone(tmp_path / "clone", option)
    assert "warning" not in clone.mem("search", "redis").stderr
    assert states(clone) == {"Redis": "active"}
    repo.commit("Add", {TWO: record("SQLite")})
    clone.git("fetch", "-q", *["--unshallow"] * ("depth" in option))
    assert states(clone).get("SQLite", "proposed") == "proposed"
    clone.git("merge", "-q", "origin/main")
    assert states(clone) == {"Redis": "active", "SQLite": "active"}
