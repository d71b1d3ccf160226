"""Checking each link from a commit to a search result, and mending what can be mended."""

import glob
import os
import shutil
from collections.abc import Callable, Iterable, Iterator

from gitmem import times, trouble
from gitmem.capture.refresh import Refresher
from gitmem.errors import GitmemError
from gitmem.event import id_of_line
from gitmem.git import hooks
from gitmem.index.parts import Parts
from gitmem.index.vectors import files as vectors
from gitmem.log.verify import repair, verify
from gitmem.upkeep import checksums
from gitmem.upkeep.agent_checks import check_agents
from gitmem.upkeep.finding import Finding
from gitmem.upkeep.hook_checks import check_hooks

_RECENT = 7 * times.DAY


def examine(parts: Parts, refresher: Refresher) -> list[Finding]:
    checks: dict[str, Callable[[], Iterable[Finding]]] = {
        "settings": lambda: _settings(parts),
        "hooks": lambda: check_hooks(parts.repo),
        "agents": lambda: check_agents(parts),
        "log": lambda: _log(parts),
        "index": lambda: _index(parts, refresher),
        "plugins": lambda: _plugins(parts),
        "background": lambda: _background(parts),
    }
    findings: list[Finding] = []
    for name, check in checks.items():
        try:
            findings += check()
        except (GitmemError, OSError) as error:
            findings.append(Finding(name, "problem", str(error)))
    return findings


def mend(parts: Parts, refresher: Refresher) -> Iterator[Finding]:
    store = parts.repo.store
    if not os.path.isdir(store.root):
        return
    if damage := repair(store):
        parts.log.close()
        yield Finding("log", "note", f"set {len(damage)} damaged stretches aside in damaged/")
    with refresher.writing(rebuild=True):  # also reads any lost commit from git again
        yield Finding("index", "note", "rebuilt from the log")
    if folders := _stray_vectors(parts):
        with vectors.locked(store):
            for folder in folders:
                shutil.rmtree(folder)
        yield Finding(
            "vectors", "note", "deleted, as they did not fit the log", "run `git mem embed`"
        )
    if hooks.installed(store) and any(f.level == "problem" for f in check_hooks(parts.repo)):
        hooks.install(parts.repo)
        yield Finding("hooks", "note", "installed again")
    trouble.clear(store)


def _stray_vectors(parts: Parts) -> list[str]:
    """The folders of vectors in which a key names another event than the log has at that line."""
    folders = []
    for path in glob.glob(glob.escape(parts.repo.store.path("derived", "vectors")) + "/*/keys"):
        with open(path, "rb") as file:
            content = file.read()
        keys = vectors.KEY.iter_unpack(content[: len(content) - len(content) % vectors.KEY.size])
        used = sorted((seq, id.hex()) for seq, id, _ in keys if id != vectors.NO_ID)
        if any(seq < 0 or id_of_line(parts.log.get(seq) or b"") != id for seq, id in used):
            folders.append(os.path.dirname(path))
    return folders


def _settings(parts: Parts) -> Iterator[Finding]:
    config = parts.settings()
    notes = []
    for scope, path in config.paths.items():
        for key in config.file(scope):
            if key not in config.settings:
                notes.append(f"{path} sets {key}, which is not a setting")
            elif scope == "committed" and not config.settings[key].committed:
                notes.append(f"{path} may not set {key}, so that is ignored")
            else:
                config.lookup(key)
    parts.redactor.text("an invalid pattern raises here")
    yield from (Finding("settings", "note", note) for note in notes)
    if not notes:
        yield Finding("settings", "ok", "valid")


def _log(parts: Parts) -> Iterator[Finding]:
    report = verify(parts.repo.store)
    for damage in report.damage[:10]:
        message = f"{damage.segment}, byte {damage.offset}: {damage.reason}"
        yield Finding("log", "problem", message, "run `git mem doctor --fix`")
    if not report.damage:
        yield Finding("log", "ok", f"{report.events:,} events, every checksum right")


def _index(parts: Parts, refresher: Refresher) -> Iterator[Finding]:
    if _stray_vectors(parts):
        yield Finding("vectors", "problem", "some do not fit the log", "run `git mem doctor --fix`")
    if names := checksums.damaged(parts.repo.store):
        yield Finding("index", "problem", f"{names[0]} is damaged", "run `git mem index`")
        return
    with refresher.current() as snapshot:
        for name, why in snapshot.ledger.failures.items():
            message = f"the plugin {name} failed on some events, in {why}"
            yield Finding(
                "index", "problem", message, "mend or remove it, then run `git mem index`"
            )
        yield Finding("index", "ok", f"up to date, with {snapshot.searcher.num_docs:,} events")


def _plugins(parts: Parts) -> Iterator[Finding]:
    described = parts.plugins.describe()
    for plugin in described:
        if plugin["error"]:
            message = f"{plugin['name']} failed in {plugin['error']}"
            advice = f"mend it, or run `git mem config plugins.disabled {plugin['name']}`"
            yield Finding("plugins", "problem", message, advice)
    loaded = [plugin["name"] for plugin in described if plugin["state"] == "loaded"]
    yield Finding("plugins", "ok", ", ".join(loaded) or "none")


def _background(parts: Parts) -> Iterator[Finding]:
    since = times.to_iso(times.now() - _RECENT)
    for line in [line for line in trouble.recent(parts.repo.store) if line >= since][-5:]:
        yield Finding("background", "note", line, "`git mem doctor --fix` clears these")
