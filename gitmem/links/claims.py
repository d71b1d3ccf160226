"""Which edit wrote each line that a commit adds.

An edit must precede the commit, and each of its lines is spent on the first commit that takes it.
So a person who writes the same line again later is not mistaken for the agent.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from gitmem.base.event import Event
from gitmem.base.lines import hash_of_line, normalized_lines
from gitmem.contract import fields
from gitmem.git import patches, reach
from gitmem.git.patches import FilePatch, Patch
from gitmem.git.repo import GitError, Repo
from gitmem.index.snapshot import Snapshot
from gitmem.links.align import Run, Source, align, length
from gitmem.links.candidates import DISTINCTIVE, FOREIGN, OWN, STRONG, Candidate, Finder
from gitmem.privacy.redact import Redactor
from gitmem.vql.conditions import Match, Period

_MAX_EARLIER = 100  # commits that are asked whether they took an edit's lines


class Claim(NamedTuple):
    edit: Event
    sure: bool


class _Match(NamedTuple):
    candidate: Candidate
    run: Run
    sure: bool
    landed: bool  # at least half of the edit is in this commit or an earlier one


class Matcher:
    def __init__(self, repo: Repo, redactor: Redactor, snapshot: Snapshot) -> None:
        self._repo, self._redactor, self._snapshot = repo, redactor, snapshot
        self._finder = Finder(repo, snapshot)

    def claims(self, patch: Patch, file: FilePatch) -> dict[int, Claim]:
        """By the line's number in the commit."""
        numbers, text = self._text(file)
        if not text:
            return {}
        hashes = set(map(hash_of_line, text))
        candidates = self._finder.likeliest(patch, file, hashes)
        matches = self._matches(patch, file, text, candidates)
        settled = {line for match in matches if match.sure for line in match.run.lines}
        if len(settled) < len(text) and (others := self._finder.others(patch, file, hashes)):
            matches = self._matches(patch, file, text, candidates + others)
        found = {
            numbers[line]: Claim(
                candidate.edit.event, sure and not candidate.edit.event.data.get("uncertain")
            )
            for candidate, run, sure, _ in matches
            for line in run.lines
        }
        return found | dict(_layout_claims(file, set(numbers), found))

    def _matches(
        self, patch: Patch, file: FilePatch, text: list[bytes], candidates: list[Candidate]
    ) -> list[_Match]:
        spent = {c.edit.seq: _places(c) for c in candidates}
        matches = _match_edits(patch, text, candidates, spent)
        if self._may_be_spent(patch, file, matches):
            return _match_edits(patch, text, self._replay(patch, file, candidates, spent), spent)
        return matches

    def _text(self, file: FilePatch) -> tuple[list[int], list[bytes]]:
        """The added lines that say something, masked as the edit's were."""
        mask = self._redactor.text
        masked = normalized_lines(mask("\n".join(line.text for line in file.added)))
        if len(masked) != len(file.added):  # a secret of several lines has become one
            masked = [normalized_lines(mask(line.text))[0] for line in file.added]
        numbers = [line.number for line, said in zip(file.added, masked, strict=True) if said]
        return numbers, list(filter(None, masked))

    def _may_be_spent(self, patch: Patch, file: FilePatch, matches: list[_Match]) -> bool:
        """Whether another commit has touched the file since an edit, by the index alone."""
        if not matches or not patch.parents:
            return False
        edits = [match.candidate.edit for match in matches]
        since = Period(min(edit.seconds for edit in edits) * 1000, patch.time * 1000 + 999)
        files = Match(fields.FILE, *{file.path, *(edit.path for edit in edits)})
        others = Match(fields.KIND, "commit") & files & since & ~Match(fields.ORIGIN, patch.commit)
        return self._snapshot.count(self._snapshot.query(others)) > 0

    def _replay(
        self, patch: Patch, file: FilePatch, candidates: list[Candidate], spent: dict[int, set[int]]
    ) -> list[Candidate]:
        """Spend what the commit's ancestors took. Gives the edits that this could be done for."""
        repo = self._repo
        paths = {file.path, *(c.edit.path for c in candidates if _is_plain(c.edit.path))}
        oldest = max(0, min(candidate.edit.seconds for candidate in candidates))
        try:
            earlier = reach.touching(repo, patch.parents, paths, since=oldest, limit=_MAX_EARLIER)
            history = patches.of_commits(repo, earlier[::-1], paths)
        except GitError:  # a partial clone
            return candidates
        if len(history) == _MAX_EARLIER:
            candidates = [c for c in candidates if c.edit.seconds >= history[0].time]
        for step in history:
            arrival = self._finder.arrival(step.commit) or 0
            ready = [c for c in candidates if (c.edit.seconds, c.edit.seq) < (step.time, arrival)]
            for changed in step.files if ready else ():
                ours = changed.path == file.path
                near = [
                    candidate._replace(relation=OWN)
                    for candidate in ready
                    if candidate.edit.path in (changed.old_path, changed.path)
                    or (ours and candidate.relation < FOREIGN)
                ]
                text = self._text(changed)[1] if near else []
                for match in _match_edits(step, text, near, spent):
                    for piece in match.run.pieces:
                        spent[match.candidate.edit.seq].update(piece.theirs)
        return candidates


def _match_edits(
    patch: Patch, text: list[bytes], candidates: list[Candidate], spent: dict[int, set[int]]
) -> list[_Match]:
    def preference(candidate: Candidate) -> tuple[int, ...]:
        """The latest edit before the commit was first written; a rebase keeps that date."""
        edit = candidate.edit
        return candidate.relation, edit.seconds > patch.author_time, -edit.seconds, -edit.seq

    ranked = sorted(candidates, key=preference)
    matches = _share_out(text, ranked, spent)
    # An edit that barely matches may have been thrown away, so one that landed goes first.
    landed = {match.candidate.edit.seq for match in matches if match.landed}
    if landed and (unproven := {match.candidate.edit.seq for match in matches} - landed):
        matches = _share_out(text, sorted(ranked, key=lambda c: c.edit.seq in unproven), spent)
    # A short line that the commit adds in several places could be any of them.
    copies = Counter(text)
    return [
        match
        for match in matches
        if match.sure or any(copies[text[n]] == 1 for n in match.run.lines)
    ]


def _share_out(
    text: list[bytes], ranked: list[Candidate], spent: dict[int, set[int]]
) -> list[_Match]:
    sources = [Source(c.edit.hashes, spent[c.edit.seq]) for c in ranked]
    runs = align(text, sources) if text and sources else []
    placed = Counter[int]()
    for run in runs:
        placed[run.source] += run.weight
    weights = {source: _weights(sources[source]) for source in placed}
    matches = []
    for run in runs:
        (whole, taken), here = weights[run.source], placed[run.source]
        strong, several = run.weight >= STRONG, len(run.pieces) > 1
        if ranked[run.source].relation == FOREIGN:
            sure = several and run.weight >= 1.5 * STRONG
            likely = strong and several
        else:
            sure = 2 * here >= whole > 1 or (strong and (several or 2 * (here + taken) >= whole))
            likely = run.weight >= DISTINCTIVE
        if likely or sure:
            matches.append(
                _Match(ranked[run.source], run, sure, sure and 2 * (here + taken) >= whole)
            )
    return matches


def _weights(source: Source) -> tuple[int, int]:
    """Of all of an edit's lines, and of those that earlier commits took."""
    lengths = list(map(length, source.hashes))
    return sum(lengths), sum(lengths[place] for place in source.spent)


def _places(candidate: Candidate) -> set[int]:
    hashes = candidate.edit.hashes if candidate.still_there else ()
    return {place for place, line_hash in enumerate(hashes) if line_hash in candidate.still_there}


def _layout_claims(
    file: FilePatch, hashed: set[int], found: dict[int, Claim]
) -> Iterator[tuple[int, Claim]]:
    """A blank line or a lone parenthesis has no hash, so it goes with the lines around it."""
    for _, hunk in groupby(file.added, lambda line: line.hunk):
        runs = [list(run) for _, run in groupby(hunk, lambda line: line.number in hashed)]
        for n, run in enumerate(runs):
            if run[0].number not in hashed:
                above = [found.get(other[-1].number) for other in runs[max(n - 1, 0) : n]]
                below = [found.get(other[0].number) for other in runs[n + 1 : n + 2]]
                around = above + below
                for line in run:
                    closes = above and line.text.strip().startswith(")")
                    if around and around[0] and (closes or around[0] == around[-1]):
                        yield line.number, around[0]


def _is_plain(path: str) -> bool:
    """Whether git takes it for a file in the repository. An imported event may name anything."""
    return "\0" not in path and not {"", ".."} & set(path.split("/"))
