"""Where this repository's prompts were copied to, so that `forget` can follow them."""

from __future__ import annotations

import json
import os

from gitmem.base.files import read_if_present

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Collection

    from gitmem.base.store import Store
    from gitmem.git.repo import Repo

_FILE = "copies"  # a line is `[prompt's id, copy's id, the other repository's folder]`


def note(store: Store, prompt: str, copy: str, to: Repo) -> None:
    # A linked worktree may be removed, so the main one is named.
    folder = to.common_dir.removesuffix("/.git") if to.common_dir.endswith("/.git") else to.root
    line = json.dumps([prompt, copy, folder]).encode()
    if line not in read_if_present(store.path(_FILE)):
        with open(store.open(store.path(_FILE), os.O_WRONLY | os.O_APPEND), "wb") as file:
            file.write(b"\n" + line)


def of(store: Store, prompts: Collection[str]) -> dict[str, list[str]]:
    """The ids of these prompts' copies, by the folder of each repository that got any."""
    found: dict[str, list[str]] = {}
    for line in read_if_present(store.path(_FILE)).splitlines():
        try:
            prompt, copy, folder = json.loads(line)
        except ValueError:  # half written
            continue
        if prompt in prompts:
            found.setdefault(folder, []).append(copy)
    return found
