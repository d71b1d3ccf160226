"""Reading the settings files. Each may set only the keys that it is trusted with."""

from __future__ import annotations

import os

from gitmem.base import guards
from gitmem.base.cache import Cache
from gitmem.base.errors import GitmemError, UsageError, warn
from gitmem.base.event import event_id
from gitmem.base.settings import SETTINGS, Setting, checked
from gitmem.base.store import Store
from gitmem.base.text import decode

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

MAX_FILE_BYTES = 1 << 20
_COMMITTED = ".gitmem.toml"


class Config:
    """The settings of one worktree, read once."""

    def __init__(self, root: str | None, store_root: str) -> None:
        home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
        self.paths = {"user": os.path.join(home, "gitmem", "config.toml")}
        if root:
            self.paths["committed"] = os.path.join(root, _COMMITTED)
        self.paths["clone"] = os.path.join(store_root, "config.toml")
        self.settings = {setting.key: setting for setting in SETTINGS}
        self._files: dict[str, dict[str, object]] = {}
        self._store = Store(store_root)
        self._root, self._common_dir = root, os.path.dirname(store_root)
        self._excluded_elsewhere: list[str] | None = None

    def declare(self, settings: Iterable[Setting]) -> None:
        for setting in settings:
            self.settings.setdefault(setting.key, setting)

    def setting(self, key: str) -> Setting:
        if found := self.settings.get(normal_key(key)):
            return found
        from difflib import get_close_matches

        typed = normal_key(key)
        near = [known for known in self.settings if typed in known.split(".")]
        near = near or get_close_matches(typed, self.settings, 1)
        advice = f"did you mean {' or '.join(near)}?" if near else "`git mem config` lists them"
        raise UsageError(f"there is no setting {key!r}; {advice}")

    def __getitem__(self, key: str) -> Any:
        return self.lookup(key)[0]

    def lookup(self, key: str) -> tuple[Any, str]:
        """A setting's value, and the scope that last set it."""
        setting = self.setting(key)
        value: Any = setting.default
        origin = "default"
        for scope, path in self.paths.items():
            if setting.key in guards.KEYS:
                self._check_guard(scope, setting.key)
            if setting.key not in (values := self.file(scope)):
                continue
            if scope == "committed" and not setting.committed:
                warn(f"{path} may not set {setting.key}; ignored. Set it with `git mem config`")
                continue
            try:
                given = checked(setting, values[setting.key])
            except ValueError as error:
                raise GitmemError(f"{path}: {error}") from None
            value = list(dict.fromkeys(value + given)) if isinstance(given, list) else given
            origin = scope
        if setting.key == guards.EXCLUDE and (more := self._exclusions_of_other_trees()):
            value = sorted({*value, *more})
            origin = "committed" if origin == "default" else origin
        return value, origin

    def listed(self, scope: str, key: str) -> list[str]:
        """The items that one file gives a list."""
        return _texts(self.file(scope).get(key)) if scope in self.paths else []

    def _check_guard(self, scope: str, key: str) -> None:
        path = self.paths[scope]
        unknown = (name for name in self.file(scope) if name not in self.settings)
        if name := next((name for name in unknown if guards.meant_by(name) == key), None):
            warn(f"{path}: there is no setting {name[:60]!r}; did you mean {key}?")
        for item in self.listed(scope, key):
            if doubt := guards.doubt(key, item):
                warn(f"{path}: {item[:60]!r} in {key} {doubt}")
                break

    def _exclusions_of_other_trees(self) -> list[str]:
        """All work trees write to one log, and a branch may be older than an exclusion."""
        if self._excluded_elsewhere is None:
            self._excluded_elsewhere = []
            for root in guards.work_trees(self._common_dir):
                try:
                    values = {} if root == self._root else _load(os.path.join(root, _COMMITTED))
                except (GitmemError, OSError) as error:
                    warn(f"the exclusions of another work tree are unknown: {error}")
                    continue
                self._excluded_elsewhere += _texts(values.get(guards.EXCLUDE))
        return self._excluded_elsewhere

    def file(self, scope: str) -> dict[str, object]:
        """What one file says, by dotted key."""
        if scope not in self._files:
            path = self.paths[scope]
            # The user's own file is not copied into a store, which a group may share.
            self._files[scope] = _load(path, None if scope == "user" else self._store)
        return self._files[scope]

    def reload(self) -> None:
        self._files.clear()
        self._excluded_elsewhere = None


def normal_key(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def read_text(path: str) -> str:
    """A settings file's text, however it was saved; empty if there is no such file."""
    return _as_text(path, _read(path))


def _read(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        raw = file.read(MAX_FILE_BYTES + 1)
    if len(raw) > MAX_FILE_BYTES:
        raise GitmemError(f"{path} is over the limit of {MAX_FILE_BYTES:,} bytes for settings")
    return raw


def _as_text(path: str, raw: bytes) -> str:
    text = decode(raw)
    if "\ufffd" in text:  # a guess could garble a pattern that guards a secret
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        raise GitmemError(f"{path} is not UTF-8 (line {line}); save it as UTF-8")
    return text


def _texts(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]


def _load(path: str, store: Store | None = None) -> dict[str, object]:
    """With a store, the values are cached there, since the parser takes a hook long to load."""
    if not (raw := _read(path)):
        return {}
    if not (store and os.path.isdir(store.path("derived"))):
        return _parse(path, raw)
    cache: Cache[dict[str, object]] = Cache(store, f"settings-{event_id(path)}.json")
    if (values := cache.load(key := event_id(raw.hex()))) is None:
        values = _parse(path, raw)
        if all(map(_is_plain, values.values())):
            cache.save(values, key)
    return values


def _is_plain(value: object) -> bool:
    items = value if isinstance(value, list) else [value]
    return all(isinstance(item, str | int | float) for item in items)


def _parse(path: str, raw: bytes) -> dict[str, object]:
    import tomli

    try:
        return _flatten(tomli.loads(_as_text(path, raw)), "")
    except (ValueError, RecursionError) as error:  # also of a number with too many digits
        raise GitmemError(f"{path} is not valid TOML: {error}") from None


def _flatten(table: dict[str, object], prefix: str) -> dict[str, object]:
    flat = {}
    for name, value in table.items():
        key = prefix + normal_key(name)
        flat.update(_flatten(value, key + ".") if isinstance(value, dict) else {key: value})
    return flat
