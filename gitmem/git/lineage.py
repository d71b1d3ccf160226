"""A file's versions, through renames, merges, deletions and re-creations.

The commits are walked once, and the path is looked up in each one's tree while the walk runs.
That misses no side branch, as `git log -- PATH` does, and reads each tree once, where
`git log --follow` reads it twice. Renames are looked for only where a name appears or goes.
"""

from __future__ import annotations

import contextlib
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from gitmem.git.objects import is_partial
from gitmem.git.repo import GitError, Repo, decode_path, encode_path

_DIFF = ("diff-tree", "--stdin", "-r", "-z", "--raw", "--no-abbrev", "--ignore-submodules=none")
_EMPTY_TREES = {
    40: b"4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    64: b"6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}


class Version(NamedTuple):
    """A commit that gave the file new content or a new name, or deleted it."""

    commit: str
    path: str
    change: str  # added, modified, renamed or deleted
    blob: str | None
    old_blob: str | None
    old_path: str | None = None  # before a rename
    merge: bool = False


class Lineage:
    """The files of the history that some revisions reach.

    A submodule's commits are not objects of this repository, so `submodule` must say that the
    path is one.
    """

    def __init__(self, repo: Repo, revisions: Sequence[str], *, submodule: bool = False) -> None:
        self._repo = repo
        self._revisions = revisions
        self._trees_only = submodule or is_partial(repo)
        self._parents: dict[bytes, list[bytes]] = {}
        self._trees: dict[bytes, bytes] = {}
        self.was_folder = False  # whether a path that was looked up is a folder in some commit

    def versions(self, path: str) -> list[Version]:
        """Newest first, and never a commit before its child."""
        blobs, renames = self._trace(path)
        found: dict[bytes, Version] = {}
        for name, held in blobs.items():
            for commit in self._changes(held):
                version = self._version(commit, name, blobs, renames)
                if version and (commit not in found or found[commit].blob is None):
                    found[commit] = version  # a rename, rather than the end of its old name
        return [found[commit] for commit in self._children_first() if commit in found]

    def other_names(self, path: str, commit: str) -> list[str]:
        """The earlier or later names by which that commit may know the file."""
        blobs, _ = self._trace(path)
        before = self._ancestors([commit.encode()])
        # An old name that was free by then may have gone to another file.
        earlier = [
            name
            for name, held in blobs.items()
            if self._still_named(name, held, commit.encode(), before)
        ]
        later = [path]
        for name in later:
            held = blobs[path] if name == path else self._look_up(name, list(before))
            ends = [each for each in self._changes(held) if each in before and not held[each]]
            for _, _, old, new in self._renames(ends):
                if old == name and new not in later:
                    later.append(new)
        return [name for name in dict.fromkeys(earlier + later[::-1]) if name != path]

    def _still_named(
        self, name: str, held: dict[bytes, bytes], commit: bytes, before: set[bytes]
    ) -> bool:
        """Whether the file's hold on a name reaches this commit, on a branch of any kind."""
        if commit in held:
            return True
        unseen = self._look_up(name, [each for each in before if each not in held])
        return all(unseen.values())

    def _trace(
        self, path: str
    ) -> tuple[dict[str, dict[bytes, bytes]], dict[tuple[bytes, str], tuple[bytes, str]]]:
        """The file's blob (b"" for none) by name and commit, and where each rename came from."""
        blobs = {path: self._look_up(path, self._walk())}
        renames: dict[tuple[bytes, str], tuple[bytes, str]] = {}
        pending = [(path, blobs[path])]
        while pending:
            name, fresh = pending.pop()
            held = blobs[name]
            births = [
                commit
                for commit in self._changes(fresh, held)
                if held[commit] and not any(held[parent] for parent in self._parents[commit])
            ]
            sources: dict[str, list[bytes]] = {}
            for commit, parent, old, new in self._renames(births):
                if new == name:
                    renames.setdefault((commit, name), (parent, old))
                    sources.setdefault(old, []).append(parent)
            for old, starts in sources.items():
                known = blobs.setdefault(old, {})
                reached = self._ancestors(starts + self._side_branches(old, blobs))
                unseen = (each for each in self._trees if each in reached and each not in known)
                fresh = self._look_up(old, unseen)
                known.update(fresh)
                pending.append((old, fresh))
        return blobs, renames

    def _side_branches(self, old: str, blobs: dict[str, dict[bytes, bytes]]) -> list[bytes]:
        """The tips of branches that still used the old name when they were merged."""
        present = {commit for held in blobs.values() for commit, blob in held.items() if blob}
        edges = [
            (commit, parent)
            for commit in present
            if len(self._parents[commit]) > 1
            for parent in self._parents[commit]
            if parent not in present
        ]
        held = self._look_up(old, list(set(chain.from_iterable(edges))))
        return [parent for merge, parent in edges if held[parent] and not held[merge]]

    def _changes(
        self, commits: dict[bytes, bytes], held: dict[bytes, bytes] | None = None
    ) -> Iterator[bytes]:
        """The commits whose blob is that of none of their parents."""
        held = held or commits
        for commit, blob in commits.items():
            parents = self._parents[commit]
            for parent in parents:
                if held[parent] == blob:
                    break
            else:
                if blob or parents:
                    yield commit

    def _version(
        self,
        commit: bytes,
        name: str,
        blobs: dict[str, dict[bytes, bytes]],
        renames: dict[tuple[bytes, str], tuple[bytes, str]],
    ) -> Version | None:
        parents, held = self._parents[commit], blobs[name]
        blob, merge = held[commit], len(parents) > 1
        old_path = None
        if (commit, name) in renames:
            parent, old_path = renames[commit, name]
            change, old = "renamed", blobs[old_path][parent]
        else:
            olds = [
                held[parent] or next(filter(None, (h.get(parent) for h in blobs.values())), b"")
                for parent in parents
            ]
            if not any(held[parent] for parent in parents):
                change, old = "added", b""
            elif blob and blob in olds:  # a merge took it whole from under another name
                return None
            else:
                change, old = "modified" if blob else "deleted", next(filter(None, olds))
        ids = blob.decode() or None, old.decode() or None
        return Version(commit.decode(), name, change, *ids, old_path, merge)

    def _ancestors(self, starts: list[bytes]) -> set[bytes]:
        seen, stack = set(starts), list(starts)
        while stack:
            for parent in self._parents[stack.pop()]:
                if parent not in seen:
                    seen.add(parent)
                    stack.append(parent)
        return seen

    def _children_first(self) -> Iterator[bytes]:
        """The walk's order, which is by date, mended where equal or skewed dates upset it."""
        children = Counter(chain.from_iterable(self._parents.values()))
        early = set()
        for commit in self._parents:
            if children.get(commit):
                early.add(commit)
                continue
            ready = [commit]
            for each in ready:
                yield each
                for parent in self._parents[each]:
                    children[parent] -= 1
                    if parent in early and not children[parent]:
                        ready.append(parent)

    def _walk(self) -> Iterator[bytes]:
        """Each commit, as soon as git finds it."""
        options = ("--no-commit-header", "--encoding=UTF-8", "--format=%H %T %P")
        with tempfile.TemporaryFile() as errors:
            arguments = ("rev-list", *options, *self._revisions, "--")
            with self._repo.spawn(*arguments, stderr=errors) as process:
                assert process.stdout
                for line in process.stdout:
                    commit, tree, *parents = line.split()
                    self._trees[commit], self._parents[commit] = tree, parents
                    yield commit
            if process.returncode:
                errors.seek(0)
                raise GitError(f"git rev-list failed: {decode_path(errors.read()).strip()}")

    def _look_up(self, path: str, commits: Iterable[bytes]) -> dict[bytes, bytes]:
        """The blob at this path in each commit, or b"" where there is no such file."""
        asked: list[bytes] = []

        def trees() -> Iterator[bytes]:
            for commit in commits:
                asked.append(commit)
                yield self._trees[commit]

        # cat-file is the quicker, but it reads lines, and names only objects that are here.
        plain = not self._trees_only and path.isprintable()
        found = (self._by_cat_file if plain else self._by_diff_tree)(path, trees())
        return dict(zip(asked, found, strict=True))

    def _by_cat_file(self, path: str, trees: Iterator[bytes]) -> list[bytes]:
        suffix = b":" + encode_path(path) + b"\n"
        arguments = ("cat-file", "--buffer", "--batch-check=%(objectname)")
        lines = self._feed(arguments, (tree + suffix for tree in trees)).splitlines()
        ids = b"".join(line + b"\n" for line in set(lines) if b" " not in line)
        kinds = self._repo.git(
            *arguments[:2], "--batch-check=%(objectname) %(objecttype)", input=ids
        )
        self.was_folder |= b" tree\n" in kinds
        files = set(re.findall(rb"(\w+) blob\n", kinds))
        return [line if line in files else b"" for line in lines]

    def _by_diff_tree(self, path: str, trees: Iterator[bytes]) -> list[bytes]:
        pairs = (b"%s %s\n" % (_EMPTY_TREES[len(tree)], tree) for tree in trees)
        output = self._feed((*_DIFF, "--no-renames", "--", path), pairs)
        wanted, found = encode_path(path), []
        for row in re.finditer(rb"\w+ \w+\n|:\d+ \d+ \w+ (\w+) A\0([^\0]+)\0", output):
            if row[1] is None:
                found.append(b"")
            elif row[2] == wanted:
                found[-1] = row[1]
            else:
                self.was_folder = True
        return found

    def _renames(self, commits: list[bytes]) -> Iterator[tuple[bytes, bytes, str, str]]:
        """Each rename that these commits made: commit, parent, old name and new name."""
        for commit in commits:
            for parent in self._parents[commit]:
                pair = commit + b" " + parent + b"\n"
                options = (*_DIFF, "--no-commit-id", "--diff-filter=R", "-l2000")
                try:
                    output = self._repo.git(*options, "-M", input=pair)
                except GitError:  # the blobs are not here, so only their ids can be compared
                    output = self._repo.git(*options, "-M100%", input=pair)
                fields = decode_path(output).split("\0")
                for old, new in zip(fields[1::3], fields[2::3], strict=True):
                    yield commit, parent, old, new

    def _feed(self, arguments: tuple[str, ...], lines: Iterable[bytes]) -> bytes:
        """Run git on input that is still arriving. It writes to files, so it never blocks."""
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            process = self._repo.spawn(*arguments, stdout=output, stderr=errors)
            with contextlib.suppress(BrokenPipeError), process:
                assert process.stdin
                process.stdin.writelines(lines)
            output.seek(0)
            errors.seek(0)
            if process.wait():
                raise GitError(f"git {arguments[0]} failed: {decode_path(errors.read()).strip()}")
            return output.read()
