"""`Decision:` lines as people type them."""

import pytest

from gitmem import Event
from gitmem_decisions import messages


def read(body, subject="Change it"):
    return list(messages.decisions(Event("commit", subject, body)))


@pytest.mark.parametrize(
    "body",
    [
        "Decision: Use SQLite",
        "decision:Use SQLite",
        "DECISION : Use   SQLite  ",
        "\ufeffDecision: Use SQLite\r\n",
        "Decision：Use SQLite",
        "Decision:\u00a0Use SQLite",
        "    Decision: Use SQLite",
        "* Decision: Use SQLite",
        "1. Decision: Use SQLite",
        "**Decision:** Use SQLite",
        "- **Decision**: Use SQLite",
        "Decision:\nUse SQLite",
        "Decision: Use\n  SQLite",
        "Some prose first.\nDecision: Use SQLite\nSigned-off-by: Tester <tester@example.com>",
        "Some prose first.\ndecision: Use SQLite",
        "Decision: Use SQLite\n(cherry picked from commit 0123abc)",
        "Decision: Use SQLite\nFixes #12",
        "Decision: Use SQLite\nfixes #12",
        "Decision: Use SQLite\nrefs: #12",
        "Decision: Use SQLite\n\nDecision: use sqlite.",
    ],
)
def test_a_decision_line(body):
    assert [made.title for made in read(body)] == ["Use SQLite"]


@pytest.mark.parametrize(
    "body",
    [
        "This reverses an earlier\ndecision: it was too slow.",
        "Decision:",
        "Decision: N/A",
        "Decision: none",
        "Decisions: many",
        "No decision: yet",
        "Why: it was slow",
        "decision://example.com",
        "Write it so:\n\n```\nDecision: Use SQLite\n```",
        "> Decision: Use SQLite",
    ],
)
def test_what_is_not_one(body):
    assert read(body) == []


def test_the_subject_can_be_the_decision():
    assert [made.title for made in read("", "Decision: Use SQLite")] == ["Use SQLite"]
    assert read("", 'Revert "Decision: Use SQLite"') == []


def test_each_decision_takes_the_lines_that_follow_it():
    first, second = read(
        "Decision: Use SQLite for\nthe jobs\nWhy: One file.\nNo server to run.\nRejected: Redis\n"
        "Rejected: Postgres\n\nDecision: Poll\nSupersedes: 1a2b3c4d\nCo-authored-by: Tester"
    )
    assert first.title == "Use SQLite for the jobs"
    assert first.text == "One file. No server to run.\nRejected: Redis\nRejected: Postgres"
    assert first.data == {"rejected": ["Redis", "Postgres"]}
    assert (second.title, second.text, second.data) == ("Poll", "", {"supersedes": ["1a2b3c4d"]})


def test_rejected_options_can_be_a_list():
    (made,) = read("Decision: Use SQLite\nRejected:\n- Redis, which needs\n  a server\n- Postgres")
    assert made.data["rejected"] == ["Redis, which needs a server", "Postgres"]


def test_a_squash_keeps_each_message_apart():
    (made,) = read(
        "* Add a store\n\nDecision: Use SQLite\nWhy: One file\n* Fix a typo\n\n"
        "* Speed it up\n\nWhy: It was slow\n"
    )
    assert made.text == "One file"
