"""What failed and what passed, where the exit status alone does not say."""

import re
from functools import lru_cache
from itertools import pairwise

from gitmem import ShellStep
from gitmem_errors import checks, former, output, ownership
from gitmem_errors.noise import lines_of
from gitmem_errors.recorded import Outcome, exited_well, steps_of, words_of

_STOPPED = (129, 130, 141, 143)  # by a hang-up, Ctrl-C, a closed pipe or a request to end
_GIT_QUESTIONS = ("diff", "grep", "check-ignore", "merge-base", "config", "show-ref", "rev-parse")
_KNOWN_TOOLS = (
    "python", "node", "pytest", "ruff", "mypy", "tsc", "cargo", "gcc", "make", "npm", "go",
)  # fmt: skip
_FILTERS = ("grep", "egrep", "rg", "sed", "awk")
_KEEP_THE_END = ("tail", "tee", "cat")


@lru_cache(maxsize=2)  # an event is indexed and then derived from
def read(command: str, folder: str, status: int | None, is_check: bool, text: str) -> Outcome:
    steps = steps_of(command, folder)
    main = checks.main_steps(steps)
    vouched = [step for step in steps if step.vouched]
    if exited_well(steps, status):  # but some package had no tests to run
        return Outcome(steps, [], vouched if output.says_passed(lines_of(text)) else [])
    # Another program's output, such as a log's, may only be quoting a failure.
    reports_failures = is_check or any(checks.program(step) in _KNOWN_TOOLS for step in main)
    reports_failures = reports_failures or ownership.runs_a_check(main)
    passed = vouched if status == 0 else []
    if not steps or not (status or reports_failures):
        return Outcome(steps, [], passed)
    lines = lines_of(text)
    if not status and len(main) == 1 and output.says_passed(lines) and not output.failures(lines):
        return Outcome(steps, [], [*vouched, *main] if _shows_its_end(steps, main[0]) else vouched)
    quoting = all(step.casual for step in steps)
    if found := [] if quoting else output.failures(lines):
        return Outcome(steps, found, passed or _before(steps, found[0].tool))
    if status:
        stopped = status in _STOPPED or "[Request interrupted by user" in text
        failed = not stopped and not _only_an_answer(steps, status, lines)
    else:
        failed = output.says_failed(lines)
    if failed:
        is_cut = _is_cut(steps, lines)
        failure = output.unrecognised(lines, main[-1].program, words_of(main), is_cut=is_cut)
        return Outcome(steps, [failure], passed)
    return Outcome(steps, [], passed)


def _is_cut(steps: list[ShellStep], lines: list[str]) -> bool:
    """Whether a filter may have dropped the lines that tell this failure from another."""
    for before, step in pairwise(steps):
        if before.piped and step.program in _FILTERS:
            return True
        if before.piped and step.program in ("head", "tail"):
            count = re.search(r"\d{1,9}", " ".join(step.arguments))
            if len(lines) >= (int(count[0]) if count else 10):
                return True
    return False


def _shows_its_end(steps: list[ShellStep], check: ShellStep) -> bool:
    """Whether the check's closing line is in the output, as `head` and `grep` may drop it."""
    others = [step for step in steps if step is not check]
    if any(step.program == "cat" and step.arguments for step in others):
        return False
    after = steps[steps.index(check) + 1 :]
    return all(step.program in (*_KEEP_THE_END, "echo", "true") for step in after)


def _before(steps: list[ShellStep], tool: str) -> list[ShellStep]:
    """In `ruff check && pytest`, a failing test shows that the first step passed."""
    blamed = checks.culprits(steps, tool)
    if len(blamed) > 1 or checks.program(blamed[0]) != tool:
        return []
    earlier = steps[: steps.index(blamed[0])]
    return [step for step in earlier if step.vouched and step.program in ("ruff", "mypy", "tsc")]


def _only_an_answer(steps: list[ShellStep], status: int, lines: list[str]) -> bool:
    """Whether the status is the "no" of a program like grep. Through xargs, that is 123."""
    deciding = [step for step in steps if step.vouched] or steps[-1:]
    asking = [step for step in deciding if _asks(step)]
    others = [step for step in deciding if not step.casual]
    return status in (1, 123) and bool(asking) and not (others and former.alarms(lines))


def _asks(step: ShellStep) -> bool:
    if step.program == "git":
        return any(word in _GIT_QUESTIONS for word in step.arguments[:3])
    return step.program in checks.ASKING
