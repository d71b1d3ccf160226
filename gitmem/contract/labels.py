"""The labels that say what applies to an event now. They become keys of its JSON."""

from typing import Literal, TypedDict

Freshness = Literal["fresh", "unknown", "stale"]


class _Lines(TypedDict):
    path: str
    start: int
    end: int
    state: str  # held, drifted or absent


class Place(_Lines, total=False):
    """Where an anchor's lines are now."""

    by: str  # the commit that changed them


class ChainLink(TypedDict):
    id: str
    title: str
    status: str
    time: str


class Labels(TypedDict, total=False):
    """The labels that gitmem understands, whoever gives them. A plugin may add its own keys.

    Any label that is True shows as a flag. Any whose name ends in `_by` names the events or
    commits that caused it.
    """

    status: str
    freshness: Freshness
    confirmed: str  # when it was last confirmed
    anchors: list[Place]
    drifted: bool
    drifted_by: str
    abandoned: bool
    rewritten_as: str
    not_in_current_branch: bool
    code_gone: bool  # whether half or more of its files are gone from HEAD, in a smart search
    gone_files: list[str]
    unconfirmed: bool  # an agent recorded it, and no person has confirmed it
    would_replace: list[str]  # the ids of the records that it replaces once it is confirmed
    retired_by: str  # the id of the retirement
    retired_because: str
    release: str | None  # of a commit: the first tag that shipped it
    pr: int | None  # of a commit: the pull request that merged it
    pr_url: str
    conflict: bool
    conflicts_with: list[str]  # the ids of the other sides
    to_settle: str  # a command that settles the conflict
    chain: list[ChainLink]  # what led to the event and what followed it, oldest first
    repo: str  # its repository, in a search of several
    shortened: bool  # whether a token budget cut its text
