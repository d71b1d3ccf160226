"""`gitmem agent NAME [EVENT]`: an agent's hook. It prints one JSON object and exits 0, always."""

from __future__ import annotations

import os
import time

from gitmem.base import lean_json

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import NoReturn

    from gitmem.base.config import Config
    from gitmem.contract.agents import Adapter, Call, JsonObject
    from gitmem.contract.plugin_types import Moment
    from gitmem.git.repo import Repo

_NEW_CONVERSATION = ("startup", "new", "clear")  # as agents name a start that resumes nothing
_INPUT_TIMEOUT_S = 2.0  # for an agent that never closes the hook's input


def main(arguments: list[str]) -> None:
    hook = _Hook(arguments[0].lower(), "".join(arguments[1:2]))
    try:
        hook.run()
    except BaseException as error:
        hook.complain(error)
    hook.finish()


class _Hook:
    def __init__(self, name: str, event: str) -> None:
        self._began = time.monotonic()
        self._name, self._event = name, event
        self._repo: Repo | None = None
        self._idle: Mapping[str, object] = {}
        self._answered = self._should_wake = self._is_new = False
        # Whatever a plugin or a library prints must not reach the agent.
        self._output = os.dup(1)
        for fd in (1,) if os.environ.get("GITMEM_DEBUG") else (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), fd)

    def run(self) -> None:
        import warnings

        from gitmem.capture.agents import adapters, values

        warnings.showwarning = lambda message, *_, **__: self.complain(str(message))
        raw = _read_input(values.MAX_BYTES)
        enabled = os.environ.get("GITMEM_DISABLE", "") in ("", "0")
        if not raw.strip():
            return
        try:
            payload = values.parse(raw)
        except ValueError:
            self._repo = _find_repo({}) if enabled else None
            raise
        self._repo = _find_repo(payload) if enabled else None
        repo = self._repo
        if "gitmem_probe" in payload:
            from gitmem.capture.agents import probe

            self._idle = probe.answer(repo, self._name)
            return
        store, config = (repo.store, _config(repo)) if repo else (None, None)
        disabled = adapters.disabled_plugins(config) if config else []
        agent, adapter = self._name, adapters.load(store, self._name, disabled)
        if hasattr(adapter, "sender") and (sender := adapter.sender(payload)):
            agent, adapter = sender, adapters.load(store, sender, disabled)
        if call := adapter.hear(payload, self._event):
            # Even a hook that is off must give this, or some agents refuse the tool.
            self._idle = call.get("idle", {})
            if repo and config and not adapters.disabled_by(store, agent, disabled):
                self._handle(repo, config, agent, adapter, call)

    def complain(self, problem: BaseException | str) -> None:
        if isinstance(problem, BaseException):
            from gitmem.base.errors import show_traceback

            show_traceback(problem)
        if self._repo:
            from gitmem.log import error_log

            error_log.record(self._repo.store, f"{self._name} hook", problem)

    def finish(self) -> NoReturn:
        try:
            self._print(self._idle)
            if self._should_wake and self._repo:
                from gitmem.capture.worker import wake_worker

                wake_worker(self._repo)
        except BaseException as error:
            self.complain(error)
        os._exit(0)

    def _handle(self, repo: Repo, config: Config, agent: str, adapter: Adapter, call: Call) -> None:
        from gitmem.git import identity

        if call.get("steps"):
            identity.ask_ahead(repo)
        from gitmem.answers.advice import moments
        from gitmem.capture.agents import edit_trees
        from gitmem.capture.agents.live import Capture
        from gitmem.capture.agents.tool_names import ToolNames

        call = ToolNames(repo.store, adapter, agent).translate_call(call)
        if (tree := edit_trees.about_to_change(repo, call)) is not repo:
            call["cwd"] = os.path.join(repo.root or "", call.get("cwd") or "")
            repo, config = tree, _config(tree)
        capture = Capture(repo, config, agent, call)
        events = capture.store(self._name + call.get("route", ""))
        self._should_wake = moments.needs_indexing(call, events)
        self._is_new = any(e.kind == "session" and e.text in _NEW_CONVERSATION for e in events)
        if call.get("compacted"):
            capture.state.note_compaction(call["compacted"])
        if agent != self._name and _is_wired(repo, agent):
            return  # its own hook answers
        if moment := moments.to_answer(call, capture, events, config):
            self._answer(repo, adapter, call, moment, config)

    def _answer(
        self, repo: Repo, adapter: Adapter, call: Call, moment: Moment, config: Config
    ) -> None:
        import _signal as signal  # type: ignore[import-not-found]  # `signal` adds only enums

        from gitmem.cli.adviser import Adviser
        from gitmem.plugins.masking import redactor_for

        millis, instead = config["offer.deadline_ms"], _instead_of_brief(moment)

        def give_up(*_: object) -> None:
            self.complain(f"no answer at the {moment.name}: offer.deadline_ms ({millis}) ran out")
            try:
                if instead:
                    self._print(adapter.answer(call, instead, False))
            finally:
                self.finish()

        if (left := self._began + millis / 1000 - time.monotonic()) <= 0:
            give_up()
        adviser = Adviser(repo, config, self._wake_later)
        signal.signal(signal.SIGALRM, give_up)
        signal.setitimer(signal.ITIMER_REAL, left)
        try:
            offer = adviser.offer(moment, is_new=self._is_new)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
        if offer and offer.text:
            answer = adapter.answer(call, offer.text, offer.deny)
            if hasattr(adapter, "notice") and config["offer.notice"] and not offer.deny:
                answer = {**answer, **adapter.notice(offer.notice)}
            self._print(answer)
            offer.delivered(redactor_for(repo, config))

    def _wake_later(self) -> None:
        self._should_wake = True

    def _print(self, answer: Mapping[str, object]) -> None:
        if not self._answered:
            try:
                line = lean_json.dumps(answer).encode() + b"\n"
            except (TypeError, ValueError) as error:  # the adapter's mistake
                self.complain(error)
                line = b"{}\n"
            self._answered = True
            with open(self._output, "wb") as output:
                output.write(line)


def _instead_of_brief(moment: Moment) -> str:
    """What to say if time runs out where a brief may be due, since the agent cannot wait for it."""
    from gitmem.capture.agents import OFFER_END, OFFER_START

    if moment.name == "prompt":
        from gitmem.answers.conversations.prompts import says_continue

        if not says_continue(moment.text):
            return ""
    elif (moment.name, moment.text) != ("start", "compact"):
        return ""
    which = moment.session if moment.name == "start" else ""
    command = f"git mem resume {which}" if which.replace("-", "").isalnum() else "git mem resume"
    pointer = f"There was no time to look up where the work stopped; `{command[:100]}` says."
    return f"{OFFER_START}\n{pointer}\n{OFFER_END}"


def _read_input(most: int) -> bytes:
    """All of the input; past the limit, the rest is drained so that the agent's write succeeds."""
    import select

    chunks, size = [], 0
    while size < 8 * most and select.select([0], [], [], _INPUT_TIMEOUT_S)[0]:
        if not (chunk := os.read(0, 1 << 20)):
            break
        if size <= most:
            chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)


def _find_repo(payload: JsonObject) -> Repo | None:
    """The repository that the agent is in, or else started in, if it already has a store."""
    from gitmem.base.errors import GitmemError
    from gitmem.base.event import strings
    from gitmem.git.repo import Repo

    project = os.environ.get("CLAUDE_PROJECT_DIR")
    folders = [payload.get("cwd"), *strings(payload.get("workspace_roots")), project, "."]
    uninitialised = None
    for folder in filter(None, strings(folders)):
        try:
            repo = Repo.find(folder)
        except (GitmemError, OSError, ValueError):
            continue
        if os.path.isdir(repo.store.path("hooks")):
            return repo
        if os.path.isdir(repo.store.root):
            uninitialised = uninitialised or repo
    return uninitialised


def _config(repo: Repo) -> Config:
    from gitmem.base.config import Config

    return Config(repo.root, repo.store.root)


def _is_wired(repo: Repo, agent: str) -> bool:
    from gitmem.capture.agents import wiring

    return agent in wiring.recorded(repo.store).get(repo.root or "", {})
