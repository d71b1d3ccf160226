"""Leaving the content of private files out of commands, their output, edits and anchors."""

from __future__ import annotations

import os

from gitmem.base import lazy_re as re
from gitmem.base.event import strings
from gitmem.privacy.files import WITHHELD

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Callable

    from gitmem.base.event import Event
    from gitmem.privacy.commands import Command
    from gitmem.privacy.files import PrivateFiles

_SHORTENED = " …"
_RAN = "I ran the following shell command:\n```sh\n"
_PRODUCED = "\n```\n\nThis produced the following result:\n```\n"
_PATH_KEYS = ("path", "file", "file_path", "filePath", "filename")
_CONTENT_KEYS = (
    "input", "tool_input", "output", "tool_response", "result", "stdout", "stderr", "content",
    "diff", "patch", "old_string", "new_string",
)  # fmt: skip
_COLOUR = r"\x1b\[[0-9;?]{0,40}[A-Za-z]"


def private_names(
    files: PrivateFiles, command: Command, folders: list[str], *, on_disk: bool
) -> list[str]:
    """The private files that a command names. `on_disk` also follows links and wildcards."""
    if on_disk:
        found = [n for n in command.names() if any(files.covers(n, start) for start in folders)]
    else:
        found = files.named_in(command.names(), folders)
    if "<<" in command.line:  # a script in a here-document may open one too
        found += files.named_in(command.names(in_documents=True), folders)
    if found and files.named_in(["any"], folders):
        # In a private folder every word passes for a private file, also one that is being written.
        paths = {name: [os.path.join(start, name) for start in folders] for name in found}
        existing = [name for name in found if on_disk and any(map(os.path.exists, paths[name]))]
        return existing or ["."]
    return found


def shortened(
    command: Command, private: list[str], *, declared: bool = False
) -> tuple[str, list[str]]:
    """The command cut down to its programs and private files, and those files.

    The rest may hold what it writes to them, or looks for in them. A `declared` check is
    named by its own program, so that two scripts run after `source .env` stay two checks.
    """
    from gitmem.privacy.commands import is_bare

    names = list(filter(is_bare, private))
    programs = command.checks(declared=declared)
    if not (declared and programs):
        programs.insert(0, command.first_program())
    kept = list(filter(None, dict.fromkeys([*programs, *names])))
    return " ".join(kept) + ("" if kept == command.line.split() else _SHORTENED), names


def plain(output: str) -> str:
    """Output without its colours, which could split a secret or hide a file's name."""
    if "\x1b" in output:
        output = re.sub(_COLOUR, "", output)
    return output.replace("\r\n", "\n")


def from_event(files: PrivateFiles, event: Event, mask: Callable[[str], str], live: bool) -> Event:
    """The event itself if it quotes no private file, or else a copy that does not."""
    if "anchors" in event.data:
        event = _from_anchors(files, event)
    is_pasted = event.kind not in ("tool", "check") and "command" not in event.data
    if "\x1b" in event.title or (is_pasted and "\x1b" in event.text):
        text = _uncoloured(event.text, mask) if is_pasted else event.text
        event = _changed(event, title=_uncoloured(event.title, mask), text=text)
    if isinstance(line := event.data.get("command"), str):
        event = _from_run(files, event, line, mask, live)
        return _without_content(event) if event.text == WITHHELD else event
    if event.kind == "prompt" and _RAN in event.text:
        return _from_prompt(files, event, mask, live)
    if event.kind not in ("edit", "tool", "check"):
        return event
    paths = [*event.files, *strings(event.data.get("mentions")), *_paths_in(event.data)]
    if files.may_be_named_in(" ".join(paths)) and files.named_in(paths, [files.root]):
        return _without_content(event)
    return event if event.kind == "edit" else _from_output(files, event, [files.root], mask)


def _uncoloured(text: str, mask: Callable[[str], str]) -> str:
    """Masked and without its colours, if it has something to hide."""
    if "\x1b" not in text:
        return text
    masked = mask(bare := plain(text))
    return text if masked == bare else masked


def _paths_in(data: dict[str, object]) -> list[str]:
    """The files that an imported event names as the agents' own tools do."""
    holders = [data, *(value for value in data.values() if isinstance(value, dict))]
    return [path for one in holders for key in _PATH_KEYS if isinstance(path := one.get(key), str)]


def _without_content(event: Event) -> Event:
    data = event.data | {key: WITHHELD for key in _CONTENT_KEYS if event.data.get(key)}
    if "lines" in data:
        data["lines"] = []
    return _changed(event, text=event.text and WITHHELD, data=data)


def _from_prompt(
    files: PrivateFiles, event: Event, mask: Callable[[str], str], live: bool
) -> Event:
    """Gemini puts a command that the user ran with `!`, and its output, into a prompt."""
    before, *runs = event.text.split(_RAN)
    for at, text in enumerate(runs):
        line, _, rest = text.partition(_PRODUCED)
        output, fence, after = rest.rpartition("\n```") if "\n```" in rest else (rest, "", "")
        run = event.replace(kind="tool", title="", text=output, data={"command": line})
        kept = _from_run(files, run, line, mask, live)
        if kept is not run:
            runs[at] = kept.data["command"] + _PRODUCED + kept.text + fence + after
    return _changed(event, text=_RAN.join([before, *runs]))


def _from_run(
    files: PrivateFiles, event: Event, line: str, mask: Callable[[str], str], live: bool
) -> Event:
    if event.text == WITHHELD and line.endswith(_SHORTENED):
        return event
    cwd = event.data.get("cwd")
    cwd = cwd if isinstance(cwd, str) else ""
    folders = [os.path.join(files.root, cwd)]
    # Parsing every command would slow a bulk import.
    suspect = files.may_be_named_in(f"{cwd} {line} {event.text}")
    if live or suspect or _may_print_unnamed_files(line):
        from gitmem.privacy.commands import Command

        command = Command(line)
        folders = command.folders(folders[0])
        if private := private_names(files, command, folders, on_disk=live):
            short = shortened(command, private, declared=event.kind == "check")[0]
            repeats_it = event.title and line.startswith(event.title)
            title = short if repeats_it else event.title.replace(line, short)
            return _changed(event, title=title, text=WITHHELD, data=event.data | {"command": short})
        if command.prints_unnamed_files():
            return _changed(event, text=event.text and WITHHELD)
    elif "\x1b" not in event.text:
        return event
    return _from_output(files, event, folders, mask)


def _may_print_unnamed_files(line: str) -> bool:
    """A quick test that rules out most lines before `Command.prints_unnamed_files`."""
    if "xargs" in line or "find" in line:
        return True
    if not ("grep" in line or "rg" in line):
        return False
    options = "".join([word for word in line.split() if "-" in word])
    return "h" in options or "I" in options or "no-filename" in options


def _from_output(
    files: PrivateFiles, event: Event, folders: list[str], mask: Callable[[str], str]
) -> Event:
    """Colours are dropped only from output that has something to hide."""
    text = plain(event.text)
    kept = files.filter_output(text, folders)
    if "\x1b" in event.text:
        kept = mask(kept)
    return event if kept == text else _changed(event, text=kept)


def _from_anchors(files: PrivateFiles, event: Event) -> Event:
    def unquoted(anchor: object) -> object:
        if not (isinstance(anchor, dict) and isinstance(path := anchor.get("path"), str)):
            return anchor
        if not (anchor.get("quote") and files.named_in([path], [files.root])):
            return anchor
        return {key: value for key, value in anchor.items() if key != "fingerprint"} | {"quote": ""}

    if not isinstance(anchors := event.data["anchors"], list):
        return event
    return _changed(event, data=event.data | {"anchors": list(map(unquoted, anchors))})


def _changed(event: Event, **changes: object) -> Event:
    same = all(getattr(event, field) == value for field, value in changes.items())
    return event if same else event.replace(**changes)
