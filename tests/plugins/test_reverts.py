import pytest

from gitmem import Event
from gitmem_reverts import gitmem_derive
from gitmem_reverts.messages import learnings
from work import Work

ID = "1a2b3c4d" * 5
BACK, AGAIN = "Tried and taken back: Pool", "Brought back after a revert: Pool"


@pytest.mark.parametrize(
    ("title", "body", "learned", "targets"),
    [
        ('Revert "Pool"', f"This reverts commit {ID}.\n\nIt leaks.", BACK, [ID]),
        (
            'Revert "Pool"',
            f"This reverts commit {ID}, reversing\nchanges made to 12ab.\nIt leaks.",
            BACK,
            [ID],
        ),
        (
            'Revert "Pool"',
            "It leaks.\nThis reverts commit 1a2b3c4 (Pool, 2024-01-31).",
            BACK,
            [ID[:7]],
        ),
        (
            'Revert "Pool" (#8)',
            "Reverts team/app#7\n\nIt leaks.\n\nSigned-off-by: Tester",
            BACK,
            [],
        ),
        ('Revert "Pool"', "It leaks.\n\nThis reverts merge request !7", BACK, []),
        ('Merged PR 8: Revert "Pool"', "It leaks.\n\nReverted commit `1a2b3c4d`.", BACK, [ID[:8]]),
        (
            "revert: feat: Pool",
            "It leaks.\n\nRefs: 1a2b3c4",
            "Tried and taken back: feat: Pool",
            [ID[:7]],
        ),
        (
            "revert: restore the old layout",
            "It leaks.\n\n🤖 Generated with [Tool](https://example.com)\n\n"
            "Co-Authored-By: A <a@example.com>\nTool-Checkpoint: 12ab\n-- \nA. Person",
            "Took back earlier work: revert: restore the old layout",
            [],
        ),
        ('Revert "Revert "Pool""', "It leaks.", AGAIN, []),
        ('Reapply "Pool"', "It leaks.", AGAIN, []),
        ('Merged PR 9: Reapply "Pool"', "It leaks.", AGAIN, []),
        ('Revert "Reapply "Pool""', "It leaks.", BACK, []),
        ("Drop it", f"It leaks.\n\nReverts commit {ID}.", "Took back earlier work: Drop it", [ID]),
        (
            "Drop it",
            f"It leaks.\n\nThis reverts commit {ID}.",
            "Took back earlier work: Drop it",
            [ID],
        ),
    ],
)
def test_wordings(title, body, learned, targets):
    (learning,) = gitmem_derive(Event("commit", title, body, commit="f" * 40))
    assert (learning.title, learning.data["reverts"]) == (learned, targets)
    assert learning.text.split("\n\nReverts ")[0] == "It leaks."


@pytest.mark.parametrize("title", ["Add a revert button", "Revert to defaults on a bad value"])
def test_other_uses_of_the_word(title):
    assert learnings(Event("commit", title, f"This partly reverts commit {ID}.")) == []


@pytest.fixture
def work(repo):
    made = Work(repo)
    made.commit("Start", {"a.txt": "a\n"})
    made.git("switch", "-c", "topic")
    made.commit("Pool\n\nDecision: Share connections", {"pool.py": "pool\n"})
    return made


def reverted(repo):
    return [hit["title"] for hit in repo.search("status:all") if hit.get("reverted")]


def test_a_revert_and_its_revert(work, repo, either_git):
    work.git("revert", "HEAD")
    assert repo.titles("kind:learning") == [BACK]
    assert sorted(reverted(repo)) == ["Pool", "Share connections"]
    assert repo.json("show", "HEAD~")["reverted_by"] == repo.head
    assert work.linked("HEAD~", "learning") == [BACK]
    work.git("revert", "HEAD")
    assert repo.titles("kind:learning") == [AGAIN, BACK]
    assert sorted(reverted(repo)) == ['Revert "Pool"', BACK]


def test_one_learning_through_a_rebase(work, repo):
    work.git("revert", "HEAD")
    (before,) = repo.search("kind:learning")
    work.git("switch", "main")
    work.commit("Meanwhile", {"b.txt": "b\n"})
    work.git("rebase", "main", "topic")
    (after,) = repo.search("kind:learning")
    assert (after["id"], after["commit"]) == (before["id"], repo.head)
    assert "Pool" in reverted(repo)


def test_a_revert_on_another_branch_does_not_count(work, repo):
    work.git("switch", "-c", "undo")
    work.git("revert", "HEAD")
    work.git("switch", "topic")
    assert reverted(repo) == []


def test_a_forges_revert_means_the_last_commit_with_that_title(work, repo):
    work.commit("Tune (#6)", {"pool.py": "one\n"})
    work.commit("Tune (#7)", {"pool.py": "two\n"})
    work.commit('Revert "Tune" (#8)\n\nReverts team/app#7', {"pool.py": "one\n"})
    work.commit("Tune (#9)", {"pool.py": "three\n"})
    assert reverted(repo) == ["Tune (#7)"]


MERGE = "Merge pull request #7 from team/topic"


@pytest.mark.parametrize("forge", [False, True])
def test_a_reverted_merge_takes_its_commits_with_it(work, repo, forge):
    work.commit("Edit on the branch", {"a.txt": "a\nbranch\n"})
    work.git("switch", "main")
    work.commit("Meanwhile", {"a.txt": "main\na\n"})
    work.git("switch", "topic")
    work.git("merge", "main")
    work.commit("Tune", {"pool.py": "tuned\n"})
    work.git("switch", "main")
    work.git("merge", "--no-ff", "topic", "-m", f"{MERGE}\n\nPool them")
    work.commit("Later", {"a.txt": "later\nmain\na\nbranch\n"})
    work.git("revert", "-m1", "HEAD~")
    if forge:
        work.git("commit", "--amend", "-m", 'Revert "Pool them"')
    inside = ["Edit on the branch", MERGE, "Pool", "Share connections", "Tune"]
    assert sorted(reverted(repo)) == inside
    assert repo.json("show", "topic")["reverted_by"] == repo.head
    assert "Share connections" not in repo.mem("core").stdout
    work.git("revert", "HEAD")
    assert not set(inside) & set(reverted(repo))


def test_a_merge_reverted_to_its_second_parent(work, repo):
    work.git("switch", "main")
    work.commit("Meanwhile", {"b.txt": "b\n"})
    work.git("merge", "topic", "-m", "Merge")
    work.git("revert", "-m2", "HEAD")
    assert sorted(reverted(repo)) == ["Meanwhile", "Merge"]


@pytest.mark.parametrize(("reverted", "learned"), [("Probe", 0), ("Pool", 1)])
def test_a_squash_takes_back_only_what_came_before_it(reverted, learned):
    body = f'* Probe\n\n* Revert "{reverted}"\n\nThis reverts commit {ID}.\n\n* Tidy'
    assert len(learnings(Event("commit", "Add a doctor (#9)", body, commit="f" * 40))) == learned
