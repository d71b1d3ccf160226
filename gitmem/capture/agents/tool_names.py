"""Translating an agent's own names for tools and their inputs into those that `tools` knows."""

from __future__ import annotations

from gitmem.capture.agents.tools import DeclaredInput
from gitmem.capture.agents.values import record, records, string
from gitmem.plugins import discovery

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from gitmem.base.store import Store
    from gitmem.contract.agents import Adapter, Call, JsonObject, Step, Tool, ToolUse

BUILT_IN_MCP_TOOLS = (
    "search",
    "show",
    "history",
    "why",
    "who",
    "summary",
    "core",
    "context",
    "note",
    "confirm",
    "sessions",
    "resume",
    "retire",
    "review",
)
_UNNAMED_SERVER = "MCP:"  # how Cursor starts the name of any MCP server's tool
_USUAL_KEYS = {
    "command": "command", "folder": "workdir", "path": "file_path", "old": "old_string",
    "new": "new_string", "patch": "patchText",
}  # fmt: skip


class ToolNames:
    def __init__(self, store: Store, adapter: Adapter, agent: str) -> None:
        self._store = store
        self._declared: dict[str, Tool] = {}
        if hasattr(adapter, "TOOLS"):
            from gitmem.capture.agents import manifests

            declared = manifests.tools_of(adapter, agent)
            self._declared = {name.lower(): tool for name, tool in declared.items()}

    def translate_call(self, call: Call) -> Call:
        steps = [step for step in call.get("steps") or () if isinstance(step, dict)]
        call = call | {"steps": [self.translate_step(step) for step in steps]}
        if before := call.get("before"):
            call["before"] = self._translate(string(before, "tool"), before.get("input"))
        return call

    def translate_step(self, step: Step) -> Step:
        if step["kind"] != "tool":
            return step
        use = self._translate(string(step, "tool"), step.get("input"))
        return step | {"tool": use["tool"], "input": use["input"]}

    def _translate(self, name: str, input: object) -> ToolUse:
        if tool := self._declared.get(name.lower()):
            input = DeclaredInput(tool["kind"], _with_usual_keys(tool, input))
        elif name.startswith(_UNNAMED_SERVER):
            bare = name.removeprefix(_UNNAMED_SERVER)
            if bare in BUILT_IN_MCP_TOOLS or "gitmem" in bare or bare in self._plugin_tools():
                name = f"mcp__gitmem__{bare}"
        return {"tool": name, "input": input}

    def _plugin_tools(self) -> list[str]:
        return discovery.cached(self._store, "mcp-tools.json", self._ask_plugins)

    def _ask_plugins(self) -> list[str]:
        from gitmem.plugins.manager import Plugins

        answers = Plugins(self._store).each(
            "gitmem_tools", lambda tools: [t.__name__ for t in tools]
        )
        return [name for names in answers for name in names]


def _with_usual_keys(tool: Tool, input: object) -> JsonObject:
    given = record(input)
    if not given and isinstance(input, str):  # a bare command or patch
        return {"command": input} if tool["kind"] in ("shell", "patcher") else {}
    renamed = dict(given)
    for field, usual in _USUAL_KEYS.items():
        if (key := string(tool, field)) in given:
            renamed[usual] = given[key]
    if edits := records(given.get("edits")):
        renamed["edits"] = [_with_usual_keys(tool, edit | {"edits": None}) for edit in edits]
    return renamed
