"""The redactor that every path into the log uses."""

from __future__ import annotations

import os
from functools import partial

from gitmem.base import guards
from gitmem.base.cache import Cache, stamp
from gitmem.base.errors import GitmemError, warn
from gitmem.base.version import __version__
from gitmem.plugins import discovery
from gitmem.privacy.files import PrivateFiles
from gitmem.privacy.patterns import Pattern
from gitmem.privacy.redact import Redactor

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from gitmem.base.config import Config
    from gitmem.base.store import Store
    from gitmem.git.repo import Repo

_MAX_NAMED = 5


def redactor_for(repo: Repo, config: Config) -> Redactor:
    """Raises GitmemError if the settings or plugins that guard privacy cannot be read."""
    excluded = config[guards.EXCLUDE]
    files = PrivateFiles(repo.root or repo.git_dir, excluded)
    plugin_patterns = partial(_plugin_patterns, repo.store, config["plugins.disabled"])
    sources = config[guards.PATTERNS]
    own = [*config.listed("user", guards.PATTERNS), *config.listed("clone", guards.PATTERNS)]
    for item in [*own, *excluded]:
        if guards.is_unread_list(item):
            raise GitmemError(
                f"the settings have {item[:200]!r} as one text, though it looks like a list; "
                f"set it again with `git mem config`"
            )
    committed = _fit(repo.store, config, [source for source in sources if source not in own])
    return Redactor(list(dict.fromkeys(own)), files, plugin_patterns, committed=committed)


def _fit(store: Store, config: Config, sources: list[str]) -> list[str]:
    """Those of the committed file's patterns that do no harm. The verdict is cached."""
    if not sources:
        return []
    cache: Cache[dict[str, str]] = Cache(store, "unfit-patterns")
    key = [__version__, sources]
    if (unfit := cache.load(key)) is None:
        from gitmem.privacy import vetting

        unfit = vetting.objections(sources)
        if os.path.isdir(store.root):
            cache.save(unfit, key)
    named = [f"{source[:60]!r} {why}" for source, why in list(unfit.items())[:_MAX_NAMED]]
    if len(unfit) > len(named):
        named.append(f"and {len(unfit) - len(named):,} more")
    if named:
        warn(f"{config.paths['committed']}: ignored in redact.patterns: {'; '.join(named)}")
    return [source for source in sources if source not in unfit]


def _plugin_patterns(store: Store, disabled: list[str]) -> list[Pattern]:
    """The rules are cached until a plugin is installed or edited, so a hook loads no plugin."""
    cache: Cache[dict[str, dict[str, str]]] = Cache(store, "masks")
    key = [discovery.environment(), disabled]
    found = cache.load(key)
    if found is None or any(stamp(path) != seen for path, seen in found["sources"].items()):
        from gitmem.plugins import mask_rules

        sources = mask_rules.source_files(store, disabled)
        # Noted before the plugins load, so that an edit made meanwhile is seen next time.
        stamps = {path: stamp(path) for paths in sources.values() for path in paths}
        found = {"sources": stamps, "labels": mask_rules.labels_by_pattern(store, sources)}
        if os.path.isdir(store.root):
            cache.save(found, key)
    return [Pattern(pattern, label) for pattern, label in found["labels"].items()]
