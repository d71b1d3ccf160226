"""Merging gitmem's entries into the text of a settings file, and removing them.

An entry is gitmem's if its key is `gitmem`, or if it is an item of a list that runs gitmem's hook.
Each function raises ValueError for a text that it cannot safely change.
"""

import json
from collections.abc import Collection, Iterator
from typing import Any

import tomli
import tomlkit

from gitmem.capture.agents.wiring import jsontext
from gitmem.capture.agents.wiring.jsontext import Node

OURS = "gitmem"
HOOK_MARK = " -m gitmem agent "

Table = dict[str, Any]


def read(text: str, toml: bool, comments: bool) -> Table:
    if toml:
        return tomli.loads(text.lstrip("\ufeff"))
    value = jsontext.parse(text, comments).value if text.strip("\ufeff \t\r\n") else {}
    if not isinstance(value, dict):
        raise ValueError("it does not hold a JSON object")
    return value


def holds(value: object, wanted: object) -> bool:
    """Whether all that is wanted is there, whatever else is."""
    if isinstance(wanted, dict):
        return isinstance(value, dict) and all(holds(value.get(k), v) for k, v in wanted.items())
    if isinstance(wanted, list):
        return isinstance(value, list) and all(any(holds(a, b) for a in value) for b in wanted)
    return value == wanted or (value is not None and not isinstance(wanted, str))


def places(value: Table, wanted: Table, path: str = "") -> Iterator[str]:
    """The keys on the way to our entries that are there already, and so are the user's."""
    for key in wanted.keys() & value.keys() - {OURS}:
        yield f"{path}/{key}"
        if isinstance(value[key], dict) and isinstance(wanted[key], dict):
            yield from places(value[key], wanted[key], f"{path}/{key}")


def add_json(text: str, wanted: Table, comments: bool) -> str:
    if not text.strip("\ufeff \t\r\n"):
        text = "{}\n"
    while missing := _missing(jsontext.parse(text, comments), wanted):
        text = jsontext.add(text, *missing)
    return text


def remove_json(text: str, wanted: Table, comments: bool, theirs: Collection[str]) -> str:
    """Also removes what then is empty, unless it is one of `theirs`, as `places` gave them."""
    if not read(text, False, comments):
        return text
    while spare := _spare(jsontext.parse(text, comments), wanted, theirs, ""):
        text = jsontext.remove(text, *spare)
    return text


def add_toml(text: str, wanted: Table) -> str:
    merged = text + _block(text, wanted)
    tomli.loads(merged.lstrip("\ufeff"))  # an inline table, for one, cannot be added to
    return merged


def remove_toml(text: str, wanted: Table) -> str:
    ((table, _),) = wanted.items()
    found = read(text, True, False).get(table)
    if not (isinstance(found, dict) and OURS in found):
        return text
    if isinstance(found[OURS], dict):
        block = _block(text, {table: {OURS: found[OURS]}})
        for exact in (block, block.lstrip()):
            if text.count(exact) == 1:
                return text.replace(exact, "")
    document: Any = tomlkit.parse(text.lstrip("\ufeff"))
    del document[table][OURS]
    return tomlkit.dumps(document)


def _block(text: str, wanted: Table) -> str:
    ((table, entries),) = wanted.items()
    lines = [f"{key} = {json.dumps(v, ensure_ascii=False)}" for key, v in entries[OURS].items()]
    newline = "\r\n" if "\r\n" in text else "\n"
    return newline * bool(text) + newline.join([f"[{table}.{OURS}]", *lines, ""])


def _missing(node: Node, wanted: Any) -> tuple[Node, str | None, object] | None:
    """The first thing to add, and where."""
    if type(node.value) is not type(wanted):
        kind = "a list" if isinstance(wanted, list) else "an object"
        raise ValueError(f"{node.key or 'the whole'} is not {kind}")
    if isinstance(wanted, list):
        return next(((node, None, w) for w in wanted if not holds(node.value, [w])), None)
    for key, value in wanted.items():
        if not (child := node.child(key)):
            return node, key, value
        if key != OURS and isinstance(value, dict | list) and (found := _missing(child, value)):
            return found
    return None


def _spare(node: Node, wanted: Any, theirs: Collection[str], path: str) -> tuple[Node, Node] | None:
    """The first thing to remove, and its parent."""
    if isinstance(node.value, list):
        return _spare_hook(node)
    for key, value in wanted.items() if isinstance(wanted, dict) else ():
        if not (child := node.child(key)):
            continue
        if key == OURS or (child.value in ({}, []) and f"{path}/{key}" not in theirs):
            return node, child
        if found := _spare(child, value, theirs, f"{path}/{key}"):
            return found
    alone = len(node.children) == 1 and f"/{node.children[0].key}" not in theirs
    if not path and alone and type(wanted.get(node.children[0].key)) is int:  # a format's version
        return node, node.children[0]
    return None


def _spare_hook(hooks: Node) -> tuple[Node, Node] | None:
    for item in hooks.children:
        group = item.child("hooks")
        ours = [hook for hook in (group.children if group else [item]) if _is_ours(hook)]
        if ours:
            return (group, ours[0]) if group and len(group.children) > 1 else (hooks, item)
    return None


def _is_ours(hook: Node) -> bool:
    return any(isinstance(node.value, str) and HOOK_MARK in node.value for node in hook.children)
