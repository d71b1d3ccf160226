"""Working out the first release that holds each commit."""

from gitmem.git import reach, tags, twins
from gitmem.git.repo import Repo
from gitmem.git.tags import Tag
from gitmem.shipping import versions
from gitmem.shipping.tables import ReleaseSource, ReleaseTable, key


def update(repo: Repo, table: ReleaseTable) -> None:
    """A new release costs a walk of its own commits. Any other change of tags starts anew."""
    final, pre = versions.releases(tags.read(repo))
    source: ReleaseSource = {
        "final": {tag.name: tag.commit for tag in final},
        "pre": {tag.name: tag.commit for tag in pre},
        "cuts": sorted(reach.shallow_commits(repo)),
    }
    last = table.source()
    if last == source:
        return
    done = final[: len(last["final"])] if last and _only_grew(table, last, source) else []
    rest = final[len(done) :]
    graph = reach.walk(repo, {tag.commit for tag in rest + pre}, {tag.commit for tag in done})
    names = {tag.name for tag in done}
    if done:  # where clocks were wrong, git's walk can include what it was told to leave out
        graph = {c: parents for c, parents in graph.items() if table.get(key(c)) not in names}
    is_unbroken = _last_holds_all(graph, done[-1:] + rest)
    found = _claim(graph, rest)
    found |= _claim(graph, pre)
    if not is_unbroken:
        found |= _before_rewrite(repo, table, final, done, found)
    table.update({key(commit): name for commit, name in found.items()}, source, anew=not done)


def _last_holds_all(graph: dict[str, list[str]], ordered: list[Tag]) -> bool:
    """If so, no rewrite lies between these releases, and git need not be asked for twins."""
    if len(ordered) < 2:
        return True
    newest = ordered[-1].commit
    held = {newest}.union(*(graph[commit] for commit in _reached(graph, newest)))
    return all(tag.commit in held for tag in ordered)


def _before_rewrite(
    repo: Repo, table: ReleaseTable, final: list[Tag], done: list[Tag], found: dict[str, str]
) -> dict[str, str]:
    """The releases of the commits that had shipped already, under another id."""
    position = {tag.name: number for number, tag in enumerate(final)}
    *older, newest = (tag.commit for tag in final)
    earlier = {}
    for commit, originals in twins.originals(repo, older, newest, [tag.commit for tag in done]):
        if commit in found:
            names = (found.get(each) or table.get(key(each)) for each in (commit, *originals))
            earlier[commit] = min(
                filter(None, names), key=lambda name: position.get(name, len(final))
            )
    return earlier


def _only_grew(table: ReleaseTable, last: ReleaseSource, now: ReleaseSource) -> bool:
    added = [commit for name, commit in now["final"].items() if name not in last["final"]]
    return (
        last["cuts"] == now["cuts"]
        and _starts_with(now["final"], last["final"])
        and _starts_with(now["pre"], last["pre"])
        and not any(table.get(key(commit)) in last["final"] for commit in added)
    )


def _starts_with(whole: dict[str, str], start: dict[str, str]) -> bool:
    return list(whole.items())[: len(start)] == list(start.items())


def _claim(graph: dict[str, list[str]], ordered: list[Tag]) -> dict[str, str]:
    """Each tag in turn takes out of the graph the commits that it reaches."""
    found: dict[str, str] = {}
    position = {tag: number for number, tag in enumerate(ordered)}
    tag_at = {tag.commit: tag for tag in reversed(ordered)}
    waiting = ordered[::-1]
    while waiting:
        tag = waiting[-1]
        commits = _reached(graph, tag.commit)
        # A release that this one holds came before it, whatever the dates say.
        if held := [tag_at[c] for c in commits if c in tag_at and c != tag.commit]:
            waiting += sorted(held, key=position.__getitem__, reverse=True)
            continue
        waiting.pop()
        for commit in commits:
            found[commit] = tag.name
            del graph[commit]
    return found


def _reached(graph: dict[str, list[str]], tip: str) -> set[str]:
    found, pending = set[str](), [tip]
    while pending:
        if (commit := pending.pop()) in graph and commit not in found:
            found.add(commit)
            pending += graph[commit]
    return found
