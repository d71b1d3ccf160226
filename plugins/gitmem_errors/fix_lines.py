"""The few lines that fixed an error, from its commit or from an agent's edits."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from gitmem import GitmemError, Memory, decode
from gitmem_errors.fixes import Fix, parents_of

_MAX_FILES = 3
_MAX_LINES = 6
_MAX_WIDTH = 120
_MAX_BYTES = 100_000
_MAX_COMPARED = 200  # lines, once the common start and end are set aside


def quote(memory: Memory, fix: Fix) -> str:
    """Nothing for a large fix: any few of its lines would be a guess."""
    if len(fix.files) > _MAX_FILES:
        return ""
    changes = {
        path: _edited(fix, path) if fix.edits else _committed(memory, fix, path)
        for path in fix.files
        if not memory.is_private(path)
    }
    if sum(map(len, changes.values())) > _MAX_LINES:
        return ""
    return "; ".join(f"{path}: {' '.join(lines)}" for path, lines in changes.items() if lines)


def _edited(fix: Fix, path: str) -> list[str]:
    """An edit's text is the lines that it added, masked when it was stored."""
    texts = [edit.text for edit in fix.edits if edit.files == [path]]
    return list(dict.fromkeys(_shown("+", "\n".join(texts).splitlines())))


def _committed(memory: Memory, fix: Fix, path: str) -> list[str]:
    parents = parents_of(fix.commit) if fix.commit else []
    if not fix.commit_id or len(parents) != 1:
        return []
    try:
        versions = [memory.read(commit, path) or b"" for commit in (parents[0], fix.commit_id)]
    except GitmemError:  # this clone lacks the commit
        return []
    if any(len(content) > _MAX_BYTES or b"\0" in content for content in versions):
        return []
    # Whole files are masked, since a key's lines are not recognised one by one.
    old, new = (memory.mask(decode(content)).splitlines() for content in versions)
    for end in (0, -1):
        while old and new and old[end] == new[end]:
            del old[end], new[end]
    if max(len(old), len(new)) > _MAX_COMPARED:
        return []
    lines: list[str] = []
    changes = SequenceMatcher(None, old, new).get_opcodes()
    for change, old_start, old_end, new_start, new_end in changes:
        if change != "equal":
            lines += [*_shown("-", old[old_start:old_end]), *_shown("+", new[new_start:new_end])]
    return lines


def _shown(sign: str, lines: list[str]) -> Iterator[str]:
    for line in filter(None, map(str.strip, lines)):
        yield f"{sign}`{line[:_MAX_WIDTH]}{'…' if len(line) > _MAX_WIDTH else ''}`"
