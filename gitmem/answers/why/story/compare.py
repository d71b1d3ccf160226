"""What a commit did to some lines of a file, and where they stood before it."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from gitmem.answers.why.moves import moves
from gitmem.answers.why.story.annotations import without_types
from gitmem.answers.why.story.renames import Renames, may_be_renamed, tokens
from gitmem.answers.why.story.wrapping import rewrapped
from gitmem.base.lines import normalized_lines
from gitmem.git.patches import FilePatch, Line, Patch

MOVED, REFORMATTED, RENAMED, TYPES = "moved", "reformatted", "renamed", "types"

_SAYS_NEW_SYNTAX = re.compile(r"(?i)pyupgrade|f-?strings?\b|\breformat|\bgofumpt|\bprettier\b")

_NEAR = 4  # lines, from a moved one to one that changed as it moved
_MAX_CANDIDATES = 60
_ALIKE = 0.5
_BLOCK = 8  # new lines in a range, for which other files are searched


class Place(NamedTuple):
    path: str
    line: int


class Change(NamedTuple):
    """`how` is None if the lines' meaning changed. `removed` are the lines that they replaced."""

    how: str | None
    added: list[Line]
    removed: list[Line]
    earlier: set[Place]


class Shift:
    """The lines that a patch left alone."""

    def __init__(self, file: FilePatch, lines: set[int]) -> None:
        self.lines = lines
        self.added = [line for line in file.added if line.number in lines]
        added = [line.number for line in file.added]
        # A line's rank is its number among the lines that both sides have.
        ranks = {n - bisect_left(added, n) for n in lines - set(added)}
        following = [line.number - count for count, line in enumerate(file.removed)]
        self.kept = {Place(file.old_path, rank + bisect_right(following, rank)) for rank in ranks}
        partly = {line.hunk for line in file.added if line.number not in lines}
        self.removed_inside = [
            line
            for line, rank in zip(file.removed, following, strict=True)
            if rank in ranks and rank - 1 in ranks and line.hunk not in partly
        ]

    @property
    def touched(self) -> bool:
        return bool(self.added or self.removed_inside)


class _Match(NamedTuple):
    path: str
    line: Line
    how: str | None


class Comparison:
    """One file's patch. The commit's subject and other patches are read only if needed."""

    def __init__(
        self, file: FilePatch, subject: Callable[[], str], all_files: Callable[[], list[FilePatch]]
    ) -> None:
        self._file, self._subject, self._all_files = file, subject, all_files
        self._hunks: dict[int, tuple[list[Line], list[Line]]] = defaultdict(lambda: ([], []))
        for side, lines in enumerate((file.removed, file.added)):
            for line in lines:
                self._hunks[line.hunk][side].append(line)
        self._taken: set[Place] = set()
        self._renames: Renames | None = None
        self._matches: dict[int, _Match] = {}
        self._removed: dict[tuple[str, int], Line] = {}

    def change(self, shift: Shift) -> Change:
        file, lines = self._file, shift.added
        self._match_moved([file])
        new = [line for line in lines if line.number not in self._matches and self._key(line)]
        if new and (not shift.kept or len(new) >= _BLOCK):
            others = [other for other in self._all_files() if other.path != file.path]
            self._match_moved([file, *(other for other in others if other.removed)])
        meaning_changed = False
        for line in lines:
            match = self._matches.get(line.number)
            if not match and (match := self._most_alike(line, meaning_changed)):
                self._accept(line, match)
            if self._key(line) and not (match and match.how):
                meaning_changed = True
        matches = [self._matches[line.number] for line in lines if line.number in self._matches]
        earlier = {Place(match.path, match.line.number) for match in matches}
        lost = self._lost(shift, earlier)
        if not meaning_changed and len(shift.lines) > 1:
            meaning_changed = self._drops_code(lost, earlier)
        sources = (old for old in file.removed if (file.old_path, old.number) in earlier)
        removed = sorted({*lost, *sources, *self._overwritten(shift)})
        earlier |= {Place(file.old_path, line.number) for line in removed}
        if meaning_changed or not (earlier or shift.kept):
            return Change(None, lines, removed, earlier)
        kinds = {match.how for match in matches}
        if any(_key(line.text) and not self._key(line) for line in lines):
            kinds.add(TYPES)
        how = next((kind for kind in (RENAMED, TYPES, MOVED) if kind in kinds), REFORMATTED)
        return Change(how, lines, removed, earlier)

    def _accept(self, line: Line, match: _Match) -> None:
        self._matches.setdefault(line.number, match)
        self._taken.add(Place(match.path, match.line.number))

    def _key(self, line: Line) -> bytes:
        return _key(without_types(self._file.path, line.text))

    def _types(self, line: Line) -> Counter[int]:
        """The characters of its annotations."""
        return Counter(_key(line.text)) - Counter(self._key(line))

    def _match_moved(self, files: list[FilePatch]) -> None:
        """Match the lines that are the same but for layout, types and place."""
        if not any(file.removed for file in files):
            return
        self._removed = {(f.old_path, line.number): line for f in files for line in f.removed}
        bare = [_bare(file, with_added=file is self._file) for file in files]
        added = {line.number: line for line in self._file.added}
        found = moves(Patch("", [], 0, 0, bare), bare[0], formatter=False)
        for number, (path, old_number) in found.items():
            old, new = self._removed[path, old_number], added[number]
            if not self._key(new):
                continue
            if path != self._file.old_path or old.hunk != new.hunk:
                how = MOVED
            elif self._types(old) != self._types(new) and _key(new.text) not in _key(old.text):
                how = TYPES
            else:
                how = REFORMATTED
            self._accept(new, _Match(path, old, how))

    def _most_alike(self, line: Line, meaning_changed: bool) -> _Match | None:
        """The line that this one was made from. Once a meaning changed, no rename is sought."""
        removed, added = self._hunks[line.hunk]
        if len(removed) <= _MAX_CANDIDATES and (source := rewrapped(line, removed, added)):
            return _Match(self._file.old_path, source, REFORMATTED)
        if not (candidates := self._candidates(line)):
            return None
        text = without_types(self._file.path, line.text)
        matcher = SequenceMatcher(None, b=tokens(text), autojunk=False)
        best, most = None, _ALIKE
        for place in candidates:
            matcher.set_seq1(tokens(without_types(place.path, self._removed[place].text)))
            if matcher.quick_ratio() > most and (ratio := matcher.ratio()) > most:
                best, most = place, ratio
        if best is None:
            if len(candidates) > 1:
                return None
            best = candidates[0]
        old = self._removed[best]
        before, how = without_types(best.path, old.text), None
        if tokens(before) == tokens(text):
            how = TYPES if self._types(old) != self._types(line) else REFORMATTED
        elif not meaning_changed and may_be_renamed(before, text):
            self._renames = self._renames or Renames(self._subject(), self._all_files())
            how = RENAMED if self._renames.explain(before, text) else None
        elif not meaning_changed and _no_new_words(before, text):
            how = REFORMATTED if _SAYS_NEW_SYNTAX.search(self._subject()) else None
        return _Match(best.path, old, how) if how or most > _ALIKE else None

    def _candidates(self, line: Line) -> list[Place]:
        """The unmatched lines that its hunk removed, and those beside its neighbours' sources."""
        file = self._file
        removed, added = self._hunks[line.hunk]
        row = min(line.number - added[0].number, len(removed))
        near = removed[max(row - _MAX_CANDIDATES, 0) : row + _MAX_CANDIDATES]
        near.sort(key=lambda old: abs(old.number - removed[0].number - row))
        places = []
        for distance in sorted(range(-_NEAR, _NEAR + 1), key=abs):
            if (match := self._matches.get(line.number + distance)) and match.how:
                places.append(Place(match.path, match.line.number - distance))
        places += [Place(file.old_path, old.number) for old in near[:_MAX_CANDIDATES]]
        return [p for p in dict.fromkeys(places) if p in self._removed and p not in self._taken]

    def _lost(self, shift: Shift, earlier: set[Place]) -> list[Line]:
        """The removed lines that stood among the lines asked about."""
        lost = set(shift.removed_inside)
        for hunk in {line.hunk for line in shift.added}:
            removed, added = self._hunks[hunk]
            matched = [
                n for n, old in enumerate(removed) if (self._file.old_path, old.number) in earlier
            ]
            if matched:
                from_start = {added[0].number - 1, added[0].number} <= shift.lines
                to_end = {added[-1].number, added[-1].number + 1} <= shift.lines
                lost.update(
                    removed[0 if from_start else matched[0] : None if to_end else matched[-1] + 1]
                )
        return sorted(lost)

    def _overwritten(self, shift: Shift) -> Iterator[Line]:
        """All that a hunk removed, if all that it added is asked about and is no shorter."""
        for hunk in {line.hunk for line in shift.added}:
            removed, added = self._hunks[hunk]
            if len(removed) <= len(added) and all(line.number in shift.lines for line in added):
                yield from removed

    def _drops_code(self, removed: Iterable[Line], earlier: set[Place]) -> bool:
        lost = [line for line in removed if (self._file.old_path, line.number) not in earlier]
        added = b"".join(map(self._key, self._file.added)) if lost else b""
        return any(self._key(line) not in added for line in lost)


def _key(text: str) -> bytes:
    return normalized_lines(text)[0]


def _no_new_words(old: str, new: str) -> bool:
    return set(re.findall(r"\w+", new)) <= {"f", *re.findall(r"\w+", old)}


def _bare(file: FilePatch, *, with_added: bool) -> FilePatch:
    def stripped(path: str, lines: list[Line]) -> list[Line]:
        return [Line(number, without_types(path, text), hunk) for number, text, hunk in lines]

    added = stripped(file.path, file.added) if with_added else []
    return FilePatch(file.old_path, file.path, stripped(file.old_path, file.removed), added)
