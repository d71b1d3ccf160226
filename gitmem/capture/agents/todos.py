"""The to-do list in a call of an agent's planning tool."""

from __future__ import annotations

from gitmem.capture.agents.values import record, records, string

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from gitmem.contract.agents import JsonObject

    Item = dict[str, str]  # `id`, `text` and `status`; a change has only what it changes

TAG = "todo"
MARKS = {"pending": "[ ]", "started": "[>]", "done": "[x]", "dropped": "[-]"}

_MAX_ITEMS = 100
_MAX_TEXT = 8000
# Without underscores or capitals, in which agents differ.
_LIST_TOOLS = ("todowrite", "writetodos", "updateplan", "updatetodo", "managetodolist", "todo")
_ITEM_TOOLS = ("taskcreate", "taskupdate")
_STATUSES = {
    "inprogress": "started", ">": "started", "~": "started",
    "completed": "done", "done": "done", "x": "done",
    "cancelled": "dropped", "canceled": "dropped", "deleted": "dropped", "-": "dropped",
}  # fmt: skip
_SQL_TEXT = r"'(?:[^']|'')*+'"


def in_call(tool: str, input: object) -> tuple[list[Item], bool] | None:
    """The items that a call sets, and whether they are the whole list. None for any other call."""
    name = _plain(tool)
    if name in _ITEM_TOOLS:
        item = _item(record(input))
        return ([item], False) if item else None
    if name == "sql":  # Copilot keeps its list in a table
        items = _in_sql(string(record(input), "query")[:_MAX_TEXT])
        return (items[:_MAX_ITEMS], False) if items else None
    if name not in _LIST_TOOLS:
        return None
    given = record(input)
    for key in ("todos", "plan", "todoList"):
        if isinstance(value := given.get(key), list | str):
            items = _in_text(value) if isinstance(value, str) else list(map(_item, records(value)))
            return items[:_MAX_ITEMS], not given.get("merge")
    return None


def line(item: Item) -> str:
    words = item.get("text") or f"item {item.get('id', '?')}"
    return f"{MARKS[item.get('status', 'pending')]} {words}"


def _item(given: JsonObject) -> Item:
    id, status = given.get("taskId", given.get("id")), string(given, "status")
    text = string(given, "content", "step", "subject", "title")
    if "taskId" not in given:  # there, it is the long form of a subject that stays
        text = text or string(given, "description")
    item = {
        "id": str(id) if isinstance(id, str | int) else "",
        "text": text[:_MAX_TEXT],
        "status": status and _status(status),
    }
    return {key: value for key, value in item.items() if value}


def _in_text(text: str) -> list[Item]:
    """A list written as `- [x] words` or `1. [in_progress] words`."""
    items = []
    for row in text[:_MAX_TEXT].splitlines():
        row = row.lstrip(" \t-*.)0123456789")
        mark, closed, words = row[1:].partition("]")
        if row.startswith("[") and closed and words.strip():
            items.append({"text": words.strip(), "status": _status(mark)})
    return items


def _in_sql(query: str) -> list[Item]:
    if "todos" not in query:
        return []
    import re

    def unquoted(value: str) -> str:
        return value.strip().removeprefix("'").removesuffix("'").replace("''", "'")

    items = []
    for statement in re.findall(rf"(?:{_SQL_TEXT}|[^;'])++", query):
        if added := re.match(r"(?is)\s*insert\b[a-z ]*into todos\s*\(([^)]*)\)(.*)", statement):
            columns = [column.strip().lower() for column in added[1].split(",")]
            for row in re.findall(rf"\(((?:{_SQL_TEXT}|[^'()])*+)\)", added[2]):
                values = map(unquoted, re.findall(rf"(?:{_SQL_TEXT}|[^,'])++", row))
                items.append(_item(dict(zip(columns, values, strict=False))))
        elif re.match(r"(?i)\s*update todos\b", statement):
            status = re.search(r"(?i)\bstatus\s*=\s*'(\w+)'", statement)
            ids = re.search(r"(?is)\bwhere id\s*(?:=|in)(.*)", statement)
            if status and ids:
                for id in re.findall(_SQL_TEXT, ids[1]):
                    items.append({"id": unquoted(id), "status": _status(status[1])})
    return items


def _status(word: str) -> str:
    return _STATUSES.get(word.strip()) or _STATUSES.get(_plain(word), "pending")


def _plain(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")
