"""This clone's place in the team: its name, its lock, and what it has pushed to whom."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NotRequired, TypedDict

from gitmem.base.errors import GitmemError
from gitmem.base.store import LockTimeout, Store
from gitmem.base.text import decode_exactly, encode_exactly
from gitmem.git.repo import Repo

_LOCK_TIMEOUT_S = 60.0


@contextmanager
def sync_lock(repo: Repo) -> Iterator[None]:
    """Keep this clone's syncs and forgets to one at a time."""
    repo.make_store()
    try:
        with repo.store.lock("sync", _LOCK_TIMEOUT_S):
            yield
    except LockTimeout:
        raise GitmemError(
            "another sync or forget is still running; wait for it, or end it"
        ) from None


def identity(store: Store) -> tuple[str, bool]:
    """The clone's name, and whether the store has been copied since. The caller holds the lock."""
    path = store.path("team", "name")
    if not os.path.exists(path):
        take_new_name(store)
    with open(path, "rb") as file:
        found = re.fullmatch(r"([0-9a-f]{16}) (\d+)\s*", decode_exactly(file.read()))
    if not found:
        raise GitmemError(f"{path} is damaged; delete it to publish under a new name")
    return found[1], int(found[2]) != os.stat(store.path("team")).st_ino


def take_new_name(store: Store) -> str:
    """Random, so that it says nothing of the user or the machine."""
    if before := _read(store, "name").split()[:1]:
        names = "".join(name + "\n" for name in [*former_names(store), *before])
        store.write(store.path("team", "former-names"), names.encode(), durable=True)
    name, home = os.urandom(8).hex(), os.stat(store.folder("team")).st_ino
    store.write(store.path("team", "name"), f"{name} {home}\n".encode(), durable=True)
    return name


def former_names(store: Store) -> list[str]:
    """The names that it had before it was copied, or restored from a backup."""
    return _read(store, "former-names").split()


def has_key(store: Store) -> bool:
    """False until it first seals a list. An older gitmem made no key."""
    return bool(_read(store, "key"))


def seal(store: Store, text: str) -> str:
    """A signature that only this store, and copies of it, can make."""
    import hmac

    if not (key := _read(store, "key")):
        key = os.urandom(16).hex()
        store.write(store.path("team", "key"), key.encode(), durable=True)
    return hmac.digest(encode_exactly(key), text.encode(), "sha256").hex()


def _read(store: Store, name: str) -> str:
    try:
        with open(store.path("team", name), "rb") as file:
            return decode_exactly(file.read())
    except FileNotFoundError:
        return ""


class Push(TypedDict):
    tip: str
    batches: int  # how many the tip holds
    withdrawn: int  # how many withdrawn ids it lists
    in_history: NotRequired[int]  # how many of those its history holds, as forcing was refused
    landed: NotRequired[bool]  # the remote is known to have taken it


class Pushes:
    """For each place that this clone publishes at, the last push and any that may have failed."""

    def __init__(self, store: Store) -> None:
        self._store, self._path = store, store.path("team", "pushes.json")
        self._places: dict[str, list[Push]] = {}
        try:
            with open(self._path, "rb") as file:
                self._places = dict(json.load(file))
        except (FileNotFoundError, ValueError, TypeError):
            pass  # the ref then looks changed, and is restored

    def at(self, place: str) -> list[Push]:
        return self._places.get(place, [])

    def tips(self, place: str) -> list[str]:
        return [push["tip"] for push in self.at(place)]

    def most_batches(self, *, besides: str) -> int:
        others = (pushes for place, pushes in self._places.items() if place != besides)
        return max((push["batches"] for pushes in others for push in pushes), default=0)

    def set(self, place: str, pushes: list[Push]) -> None:
        if pushes != self.at(place):
            self._places[place] = pushes
            self._store.write(self._path, json.dumps(self._places).encode(), durable=True)
