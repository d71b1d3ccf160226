"""What a tool call does, told from its name and input. Agents name the same few tools variously."""

from __future__ import annotations

from gitmem.capture.agents.values import record, records, string

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    Changes = dict[str, list[tuple[str, str]]]

_SHELLS = frozenset((
    "bash", "powershell", "shell", "shell_command", "exec_command", "run_shell_command",
    "run_terminal_cmd",
))  # fmt: skip
_EDITORS = frozenset((
    "write", "edit", "multiedit", "notebookedit", "write_file", "replace", "strreplace", "create",
    "delete", "str_replace_editor",
))  # fmt: skip
_PATCHERS = frozenset(("apply_patch", "applypatch", "patch"))
_OWN_TOOLS = ("mcp__gitmem__", "mcp_gitmem_", "gitmem_", "gitmem-", "gitmem.")

_FILE = ("file_path", "filePath", "path", "absolute_path", "notebook_path", "target_file")
_OTHER_PATHS = ("dir_path", "paths", "file_paths", "include", "glob")
_SUBJECT = ("pattern", "query", "search_term", "url", "description", "skill", "name")
_OLD = ("old_string", "oldString", "old_str")
_NEW = ("new_string", "newString", "new_str", "content", "contents", "file_text", "new_source")
_PATCH_HEADS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ")


def is_own(tool: str, input: object) -> bool:
    """Whether this calls gitmem's MCP server or skill, whose answers are memory already."""
    skill = string(record(input), "skill", "name") if "skill" in tool.lower() else ""
    return tool.lower().startswith(_OWN_TOOLS) or skill.startswith("gitmem")


def command(tool: str, input: object) -> str:
    """The shell command that a call runs, if it is one."""
    if tool.lower() not in _SHELLS:
        return ""
    argv = record(input).get("command")
    if isinstance(argv, list):
        words = [str(word) for word in argv]
        return words[2] if words[1:2] in (["-lc"], ["-c"]) and words[2:] else " ".join(words)
    return string(record(input), "command", "cmd").strip()


def folder(input: object) -> str:
    """Where a shell call asks to be run."""
    return string(record(input), "workdir", "dir_path", "directory", "working_directory", "cwd")


def changes(tool: str, input: object) -> Changes:
    """For each file that a call edits, the old and the new text of each change."""
    name, given = tool.lower(), record(input)
    patch = string(given, "command", "patchText", "input", "patch") if given else input
    if name in _PATCHERS or name in _EDITORS or command(tool, input).startswith("apply_patch"):
        patch = command(tool, input) or patch
        if isinstance(patch, str) and "*** Begin Patch" in patch:
            return _patched(patch)
    path = string(given, *_FILE)
    if name not in _EDITORS or not path or given.get("command") == "view":
        return {}
    edits = records(given.get("edits")) or [given]
    return {path: [(string(edit, *_OLD), string(edit, *_NEW)) for edit in edits]}


def sides(lines: list[str]) -> tuple[str, str]:
    """The old and the new text of a diff's lines."""
    old = [line[1:] for line in lines if line.startswith((" ", "-"))]
    new = [line[1:] for line in lines if line.startswith((" ", "+"))]
    return "\n".join(old), "\n".join(new)


def paths(input: object) -> list[str]:
    """The files, folders and patterns that a call names."""
    given = record(input)
    values = [given.get(key) for key in (*_FILE, *_OTHER_PATHS)]
    listed = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [item for item in listed if isinstance(item, str) and item]


def subject(input: object) -> str:
    """What a call that is neither a command nor an edit is about, beside its paths."""
    return string(record(input), *_SUBJECT)


def _patched(patch: str) -> Changes:
    files: dict[str, list[str]] = {}
    path = ""
    for line in patch.replace("\r\n", "\n").split("\n"):
        if line.startswith(_PATCH_HEADS):
            files.setdefault(path := line.partition(": ")[2].strip(), [])
        elif line.startswith("*** Move to: ") and path:
            moved, files[path] = files[path], []
            files[path := line.partition(": ")[2].strip()] = moved
        elif path:
            files[path].append(line)
    return {path: [sides(lines)] for path, lines in files.items()}
