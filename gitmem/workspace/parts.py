"""The parts of one repository's memory. Each opens when it is first used."""

from __future__ import annotations

import importlib
import zlib
from functools import cached_property

from gitmem.base.cache import stamp
from gitmem.base.config import Config
from gitmem.base.event import Event
from gitmem.base.settings import Setting
from gitmem.contract.plugin_types import Kind
from gitmem.git.reach import Reach
from gitmem.git.repo import Repo
from gitmem.index import documents
from gitmem.index.folder import IndexFolder
from gitmem.index.kinds import Kinds
from gitmem.log.log import Log
from gitmem.plugins import discovery
from gitmem.plugins.manager import Plugins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.contract.memory import MemoryView
    from gitmem.git.objects import Objects
    from gitmem.privacy.redact import Redactor


class OpenParts:
    def __init__(self, repo: Repo, base: str | None = None) -> None:
        self.repo = repo
        self.base = base or repo.root or repo.git_dir  # the folder that the user's paths start from
        self.config = Config(repo.root, repo.store.root)
        self.log = Log(repo.store)
        self.reach = Reach(repo)
        self._memory: MemoryView | None = None
        self._stamp = self._settings_stamp()

    def hand_to_plugins(self, memory: MemoryView) -> None:
        """Name the facade that plugins get. Only they can call it from here."""
        self._memory = memory

    @cached_property
    def plugins(self) -> Plugins:
        return Plugins(self.repo.store, self.config["plugins.disabled"], self._memory)

    def settings(self) -> Config:
        """The config, once it knows the plugins' settings too."""
        self.config.declare(self.plugins.collect("gitmem_settings", Setting))
        return self.config

    @cached_property
    def kinds(self) -> Kinds:
        return Kinds(self.plugins.collect("gitmem_kinds", Kind))

    @cached_property
    def redactor(self) -> Redactor:
        from gitmem.plugins.masking import redactor_for

        return redactor_for(self.repo, self.config)

    @cached_property
    def objects(self) -> Objects:
        from gitmem.git.objects import Objects

        return Objects(self.repo)

    @cached_property
    def folder(self) -> IndexFolder:
        """Another schema, set of plugins, or value of a setting that reindexes needs another."""
        config = self.settings()
        shaping = (setting for setting in config.settings.values() if setting.reindexes)
        changed = [(s.key, value) for s in shaping if (value := config[s.key]) != s.default]
        suffix = f"-{zlib.crc32(ascii(changed).encode()):08x}" if changed else ""
        name = f"index-{documents.VERSION}-{self.plugins.signature()}{suffix}"
        return IndexFolder(self.repo.store, name, self.log, self.reach)

    def prepare(self, event: Event) -> tuple[Event, bytes]:
        """The event as it would be stored, and its line for the log."""
        from gitmem.log.intake import prepare

        return prepare(event, self.redactor)

    def path(self, path: str) -> str:
        """A user's path, from the root."""
        return self.repo.relative(path, self.base)

    def close(self) -> None:
        self.log.close()
        self.repo.store.give_back()
        if "objects" in vars(self):
            vars(self).pop("objects").close()

    def _reopen_if_changed(self) -> bool:
        """Notice changed settings or plugins, as a long-lived process must. True if any have."""
        before, self._stamp = self._stamp, self._settings_stamp()
        if before == self._stamp:
            return False
        importlib.invalidate_caches()
        self.config.reload()
        for name in ("plugins", "kinds", "redactor", "folder"):
            vars(self).pop(name, None)
        return True

    def _settings_stamp(self) -> list[str]:
        return [*discovery.environment(), *map(stamp, self.config.paths.values())]
