"""From an adapter's steps to events: paths made relative, secrets kept out, long text cut."""

from __future__ import annotations

import os

from gitmem.base import times
from gitmem.base.event import Event, event_id
from gitmem.base.lines import line_hashes
from gitmem.base.text import decode
from gitmem.capture.agents import OFFER_END, OFFER_START, shell_edits, tools
from gitmem.capture.agents.values import number, string
from gitmem.git import spelling
from gitmem.privacy import withhold
from gitmem.privacy.files import WITHHELD, PrivateFiles

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gitmem.capture.agents import questions, todos
    from gitmem.contract.agents import Step
    from gitmem.privacy.redact import Redactor

MAX_WORDS = 32_000  # characters of a prompt, reply or plan
MAX_OUTPUT = 8000  # of what a command prints
MAX_OTHER = 2000  # of a command itself, an edit, or another tool's result
MAX_HASHES = 5000
_MAX_MENTIONS = 50
_MAX_NAMES = 500
_MAX_TODO = 300
_MAX_LABEL = 300
_LARGEST_FILE = 2 << 20


class EventBuilder:
    """Makes events of what an agent did in the work tree at `root`.

    An event's `id` is a key that is the same whether a hook or a transcript reports the step.
    `live` says that the files are still as the step left them.
    """

    def __init__(
        self, agent: str, root: str, redactor: Redactor, excluded: Sequence[str], *, live: bool
    ) -> None:
        self._agent = agent
        self._root = root.rstrip("/")
        self.files = PrivateFiles(root, excluded)
        self._redactor = redactor.for_files(self.files)
        self._live = live

    def events(self, step: Step, written: list[shell_edits.Written] | None = None) -> list[Event]:
        """`written` is what a command was seen to write, if it was watched."""
        events = self._call(step, written) if step["kind"] == "tool" else self._words(step)
        for event in events:
            event.session = string(step, "session")[:200] or "unknown"
            event.id = event_id("agent", event.session, event.id, string(step, "call"))
            event.data["agent"] = self._agent
            if step.get("uncertain"):
                event.data["uncertain"] = True
            if step.get("subagent"):
                event.data["subagent"] = True
        return events

    def relative(self, path: str, folder: str) -> str | None:
        """A path from the root; None if it lies outside."""
        full = os.path.normpath(os.path.join(folder, path))
        if not full.startswith(self._root + "/"):
            try:
                full = os.path.realpath(full)
            except ValueError:  # no file has such a name
                return None
        if not full.startswith(self._root + "/"):
            return None
        return spelling.as_git_has(self._root, full[len(self._root) + 1 :])

    def _words(self, step: Step) -> list[Event]:
        if not (text := self._redactor.text(_without_offers(string(step, "text"))).strip()):
            return []
        key = step["kind"] + " " + "".join(text.split())
        return [Event(step["kind"], text=_cut(text, MAX_WORDS), id=key)]

    def _call(self, step: Step, written: list[shell_edits.Written] | None) -> list[Event]:
        folder = os.path.join(self._root, string(step, "cwd"))
        tool, input = string(step, "tool")[:200], step.get("input")
        if tools.is_own(tool, input):
            return []
        if changes := tools.changes(tool, input):
            return [self._edit(step, path, pairs, folder) for path, pairs in changes.items()]
        if command := tools.command(tool, input):
            return self._command(step, command, os.path.join(folder, tools.folder(input)), written)
        from gitmem.capture.agents import questions, todos

        if asked := questions.in_call(tool, input, string(step, "output")):
            return self._exchange(tool, asked)
        event = self._other(step, tools.paths(input), folder)
        if not step.get("failed") and (listed := todos.in_call(tool, input)):
            self._add_todos(event, *listed)
        return [event]

    def _exchange(self, tool: str, asked: list[questions.Question]) -> list[Event]:
        """The questions as the agent's reply, and the answers as the person's prompt."""
        text = _cut(self._clean("\n\n".join(one.as_asked() for one in asked)), MAX_WORDS)
        # It has the id that it had as a plain tool call, so that an import can replace that.
        question = Event("reply", text=text, id=f"tool {tool.lower()}", data={"asks": True})
        answers = [
            {
                "question": _cut(self._clean(one.text), MAX_OTHER),
                "answer": _cut(self._redactor.text(_without_offers(one.answer)), MAX_OUTPUT),
                "options": [self._clean(label)[:_MAX_LABEL] for label in one.options],
            }
            for one in asked
            if one.answer
        ]
        said = _cut("\n".join(str(one["answer"]) for one in answers), MAX_WORDS)
        answer = Event("prompt", text=said, id=f"answer {said}", data={"answers": answers})
        return [question, answer] if said.strip() else [question]

    def _add_todos(self, event: Event, items: list[todos.Item], whole: bool) -> None:
        from gitmem.capture.agents import todos

        items = [{key: self._clean(value)[:_MAX_TODO] for key, value in i.items()} for i in items]
        event.text, event.tags = "\n".join(map(todos.line, items)), [todos.TAG]
        event.data["todos" if whole else "todo_changes"] = items

    def _edit(self, step: Step, name: str, pairs: list[tuple[str, str]], folder: str) -> Event:
        path, tool = self.relative(name, folder), string(step, "tool")
        if path is None or step.get("failed"):
            return self._other(step | {"input": None, "output": ""}, [name], folder)
        event = Event("edit", f"Edit {path}", WITHHELD, id=f"edit {path}", files=[path])
        added: list[str] = []
        if not self.files.covers(name, folder):
            diff = step.get("diff")
            hunks = [tools.sides(diff)] if diff else self._whole(path, pairs)
            for old, new in hunks:
                added += _added(self._clean(old), self._clean(new))
            event.text = _cut("\n".join(added), MAX_OTHER)
        event.data = {"tool": tool, "lines": line_hashes("\n".join(added[:MAX_HASHES]))}
        return event

    def _whole(self, path: str, pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
        """The changes widened to whole lines, since only those can match a commit's."""
        if not self._live or not any(old for old, _ in pairs):
            return pairs
        content = _read(os.path.join(self._root, path))
        widened: list[tuple[str, str]] = []
        for old, new in pairs:
            at = content.find(new) if old and new and len(widened) < 100 else -1
            if at >= 0 and content.find(new, at + 1) < 0:
                end = at + len(new)
                before = content[content.rfind("\n", 0, at) + 1 : at]
                after = "" if new.endswith("\n") else content[end:].partition("\n")[0]
                old, new = before + old + after, before + new + after
            widened.append((old, new))
        return widened

    def _command(
        self, step: Step, command: str, folder: str, written: list[shell_edits.Written] | None
    ) -> list[Event]:
        from gitmem.privacy.commands import Command  # most calls of a hook have no command

        parsed = Command(command)
        checks = parsed.checks()
        folder = parsed.start_folder(folder) if self._live else folder
        if written is None:
            written = shell_edits.in_text(step, command, folder)
        folders, names = parsed.folders(folder), parsed.names()
        # `prepare` withholds the same, but here the command and its output are still whole.
        if private := withhold.private_names(self.files, parsed, folders, on_disk=True):
            command, names = withhold.shortened(parsed, private)
            output = WITHHELD
        elif parsed.runs_gitmem():
            output = ""
        elif parsed.prints_unnamed_files():
            output = WITHHELD
        else:
            output = self._output(step, folders, MAX_OUTPUT)
        command = _cut(self._clean(command), MAX_OTHER)
        edits = self._shell_edits(step, command, written, withheld=output == WITHHELD)
        if parsed.runs_gitmem() and not checks:
            return edits
        data = {
            "command": command,
            "exit": number(step.get("exit")),
            "mentions": self._mentions(names, folders),
        }
        if inside := self.relative(".", folder):
            data["cwd"] = inside
        kind = "check" if checks else "tool"
        return [*edits, Event(kind, command, output, id=f"$ {command}", data=data)]

    def _shell_edits(
        self, step: Step, command: str, written: list[shell_edits.Written], *, withheld: bool
    ) -> list[Event]:
        """`withheld` says that the command read private files, which it may have copied."""
        events = []
        for one in written:
            if (path := self.relative(one.path, self._root)) is None:
                continue
            event = self._edit(
                step | {"failed": False, "diff": None}, path, [("", one.text)], self._root
            )
            if withheld:
                event.text, event.data["lines"] = WITHHELD, []
            event.id += f" $ {command}"  # a transcript shows fewer of these than a hook sees
            event.data["shell"] = True
            if one.millis:  # the command may have gone on to commit it
                event.time = times.to_iso(one.millis // 1000 * 1000)
            events.append(event)
        return events

    def _other(self, step: Step, names: list[str], folder: str) -> Event:
        tool = string(step, "tool")[:200]
        paths = [path for name in names if (path := self.relative(name, folder))]
        about = [*paths] or names[:1]
        if any(self.files.covers(name, folder) for name in names):
            output = WITHHELD
        else:
            about.insert(0, tools.subject(step.get("input")))
            folders = [folder, *(os.path.join(folder, name) for name in names[:1])]
            output = self._output(step, folders, MAX_OTHER)
        subject = " ".join(self._clean(" ".join(about)).split())[:300]
        data = {"tool": tool, "mentions": paths[:_MAX_MENTIONS]}
        event = Event("tool", f"{tool} {subject}".strip(), output, data=data)
        event.id = f"tool {subject or tool.lower()}"
        if step.get("failed"):
            event.data["failed"] = True
        return event

    def _output(self, step: Step, folders: list[str], most: int) -> str:
        output = self.files.filter_output(withhold.plain(string(step, "output")), folders)
        return _cut(self._clean(output).replace(self._root + "/", "").strip("\n"), most)

    def _mentions(self, names: list[str], folders: list[str]) -> list[str]:
        """The files among a command's words: those that exist, or failing that, look like one."""
        found = []
        for name in names[:_MAX_NAMES]:
            if name.startswith(("-", "$", "~")) or "*" in name:
                continue
            there = [start for start in folders if _exists(os.path.join(start, name))]
            if there or ("/" in name and "." in name[-8:] and " " not in name):
                found.append(self.relative(name, (there or folders)[-1]))
        return list(dict.fromkeys(filter(None, found)))[:_MAX_MENTIONS]

    def _clean(self, text: str) -> str:
        return self._redactor.output(_without_offers(text))


def _without_offers(text: str) -> str:
    if OFFER_START not in text:
        return text
    first, *rest = text.split(OFFER_START)
    return first + "".join(part.partition(OFFER_END)[2] for part in rest)


def _cut(text: str, most: int) -> str:
    """The head and the tail, in whole lines where there are any. A run's verdict is at its end."""
    if len(text) <= most:
        return text
    head, tail = text[: most * 3 // 8], text[-(most * 5 // 8) :]
    head = head[:at] if (at := head.rfind("\n")) > len(head) // 2 else head
    tail = tail[at + 1 :] if 0 <= (at := tail.find("\n")) < len(tail) // 2 else tail
    return f"{head}\n[… {len(text) - len(head) - len(tail):,} characters left out …]\n{tail}"


def _added(old: str, new: str) -> list[str]:
    """The lines of the new text that the old one lacks."""
    spare: dict[str, int] = {}
    for line in old.split("\n"):
        spare[line.rstrip()] = spare.get(line.rstrip(), 0) + 1
    added = []
    for line in map(str.rstrip, new.split("\n")):
        if spare.get(line):
            spare[line] -= 1
        elif line:
            added.append(line)
    return added


def _exists(path: str) -> bool:
    return "\0" not in path and os.path.lexists(path)


def _read(path: str) -> str:
    try:
        if os.path.isfile(path) and os.path.getsize(path) <= _LARGEST_FILE:
            with open(path, "rb") as file:
                return decode(file.read()).replace("\r\n", "\n")
    except OSError:
        pass
    return ""
