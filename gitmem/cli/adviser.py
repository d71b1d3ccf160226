"""Getting a hook's advice with as little loaded as will do."""

from __future__ import annotations

from gitmem.answers.advice import prepared
from gitmem.capture.agents.session_state import SessionState

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Callable

    from gitmem.answers.advice.delivered import Offer
    from gitmem.answers.advice.gate import Passed
    from gitmem.answers.advice.prepared import Prepared
    from gitmem.answers.advice.quiet_files import QuietFiles
    from gitmem.base.config import Config
    from gitmem.contract.plugin_types import Moment
    from gitmem.git.repo import Repo


class Adviser:
    """`wake_later` is called if the worker should run once the hook has answered."""

    def __init__(self, repo: Repo, config: Config, wake_later: Callable[[], None]) -> None:
        self._repo, self._config, self._wake_later = repo, config, wake_later

    def offer(self, moment: Moment, *, is_new: bool) -> Offer | None:
        """`is_new` says that the conversation resumes nothing."""
        ready = None if moment.name == "error" else prepared.load(self._repo, self._config)
        if not ready:
            return self._work_out(moment)
        if moment.name == "start":
            return self._at_start(moment, ready) if is_new else self._work_out(moment)
        if moment.name == "prompt":
            return self._at_prompt(moment, ready)
        return self._at_edit(moment, ready)

    def _at_start(self, moment: Moment, ready: Prepared) -> Offer | None:
        start = None if moment.text else ready["start"]
        if start and (found := prepared.start_offer(self._repo, self._config, moment, start)):
            SessionState(self._repo.store, moment.session).clear_start()
            return found
        return self._work_out(moment)

    def _at_prompt(self, moment: Moment, ready: Prepared) -> Offer | None:
        from gitmem.answers.conversations.prompts import says_continue

        if SessionState(self._repo.store, moment.session).owes_start():
            return self._work_out(moment)
        passed = prepared.passing_the_gate(self._repo, moment, ready)
        if passed == [] and not says_continue(moment.text):
            return None
        return self._work_out(moment, passed=passed)

    def _at_edit(self, moment: Moment, ready: Prepared) -> Offer | None:
        from gitmem.answers.advice.quiet_files import QuietFiles

        quiet = QuietFiles(self._repo, self._config, ready["index"])
        return None if quiet.has_all(moment.files) else self._work_out(moment, quiet=quiet)

    def _work_out(
        self, moment: Moment, *, passed: Passed | None = None, quiet: QuietFiles | None = None
    ) -> Offer | None:
        from gitmem.answers.advice.offer import has_advice_on, offer
        from gitmem.memory import Memory
        from gitmem.workspace.workspace import Workspace

        with Memory(workspace := Workspace(self._repo)):
            indexed = workspace.use_stale_index()
            if not indexed or moment.name == "start":
                self._wake_later()
            if not indexed:
                return None
            found = offer(workspace, moment, passed)
            if quiet and not found:
                quiet.learn(moment.files[:1], lambda path: has_advice_on(workspace, path))
            return found
