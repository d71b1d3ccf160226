"""Which commit last changed a line, by the git program: libgit2's blame can be silently wrong."""

import os
from collections.abc import Collection, Iterator
from typing import NamedTuple

from gitmem.base.errors import warn
from gitmem.base.text import decode, decode_exactly
from gitmem.git.objects import Missing, is_partial
from gitmem.git.patches import WORK_TREE, unquoted
from gitmem.git.reach import is_full_id
from gitmem.git.repo import GitError, Repo

IGNORE_FILE = ".git-blame-ignore-revs"

_MAX_RANGES = 200
_MAX_VERSIONS = 50  # of a file, looked for in a partial clone


class Origin(NamedTuple):
    """Where a line stood in the commit that changed it last, and the file's name before that."""

    commit: str
    path: str
    line: int
    old_path: str
    cut: bool = False  # a partial clone could look no further, so the line may be older


def blame(
    repo: Repo, commit: str, path: str, lines: Collection[int], *, skip: bool = False
) -> dict[int, Origin]:
    """The origins of these lines of a file in a commit. With `skip`, git looks past that commit."""
    # Git would die of a configured ignore file that is missing or malformed.
    options = ["--incremental", "--root", "--no-textconv", "--no-ignore-revs-file", *_ranges(lines)]
    if skip:
        options.append(f"--ignore-rev={commit}")
    if commit != WORK_TREE:
        options.append(commit)
    cuts: set[str] = set()
    try:
        output = repo.git("blame", *options, "--", path)
    except GitError:
        if not is_partial(repo):
            raise
        output, cuts = _as_far_as_fetched(repo, commit or "HEAD", path, options)
    found = {
        line: origin._replace(cut=origin.commit in cuts)
        for line, origin in _parse(decode_exactly(output))
        if line in lines
    }
    if len(found) < len(lines):
        raise GitError(f"git keeps fewer lines of {path} than it shows, as a filter like LFS does")
    return found


def ignored_commits(repo: Repo) -> set[str]:
    """The commits, such as a formatter's passes, that the team has asked blame to look past."""
    configured = repo.text("config", "-z", "--type=path", "--get-all", "blame.ignoreRevsFile")
    found = set()
    for name in dict.fromkeys([IGNORE_FILE, *filter(None, (configured or "").split("\0"))]):
        entries = [row.partition("#")[0].strip().lower() for row in _read(repo, name).splitlines()]
        bad = []
        for entry in filter(None, entries):
            is_hex = len(entry) >= 7 and not entry.strip("0123456789abcdef")
            if is_full_id(entry):
                found.add(entry)
            elif is_hex and (commit := repo.resolve(entry)):
                found.add(commit)
            else:
                bad.append(entries.index(entry) + 1)
        if bad:
            warn(f"line {bad[0]} of {name} is not a commit's id, so it is skipped")
    return found


def _as_far_as_fetched(
    repo: Repo, commit: str, path: str, options: list[str]
) -> tuple[bytes, set[str]]:
    """Blame along first parents while the file's versions are here; and the commits that end it."""
    limits = ("--first-parent", f"--max-count={_MAX_VERSIONS}")
    try:
        listing = repo.git("rev-list", *limits, commit, "--", path).decode()
        cuts, last = set(), commit
        for last in listing.split():
            if repo.text("rev-parse", "-q", "--verify", f"{last}^2"):
                cuts.add(last)  # a merge stands for its branch
            if repo.text("cat-file", "-e", f"{last}^:{path}") is None:
                break
        output = repo.git("blame", "--first-parent", *options, f"^{last}", "--", path)
    except GitError:
        raise Missing(
            f"this partial clone lacks older versions of {path}, and gitmem fetches nothing; "
            "`git blame` on that file gets them"
        ) from None
    return output, {*cuts, last}


def _read(repo: Repo, name: str) -> str:
    path = os.path.join(repo.work_tree or repo.git_dir, name)
    if not os.path.isfile(path):
        return "" if repo.work_tree else (repo.text("cat-file", "blob", f"HEAD:{name}") or "")
    try:
        with open(path, "rb") as file:
            raw = file.read()
    except OSError as error:
        warn(f"{name} cannot be read: {error.strerror}")
        return ""
    return decode(raw, name)


def _ranges(lines: Collection[int]) -> list[str]:
    spans: list[list[int]] = []
    for line in sorted(lines):
        if spans and (spans[-1][1] == line - 1 or len(spans) == _MAX_RANGES):
            spans[-1][1] = line
        else:
            spans.append([line, line])
    return [f"-L{first},{last}" for first, last in spans]


def _parse(output: str) -> Iterator[tuple[int, Origin]]:
    rows = iter(output.split("\n"))
    for header in filter(None, rows):
        commit, *numbers = header.split()
        then, now, count = map(int, numbers)
        old_path = ""
        while not (row := next(rows)).startswith("filename "):
            if row.startswith("previous "):
                old_path = unquoted(row.split(" ", 2)[2])
        commit, path = commit if commit.strip("0") else WORK_TREE, unquoted(row.partition(" ")[2])
        for step in range(count):
            yield now + step, Origin(commit, path, then + step, old_path or path)
