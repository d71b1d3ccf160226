"""The indexed values of runs and errors, from which `ErrorHistory` works out each status."""

from collections.abc import Iterator

from gitmem import Event, ShellStep
from gitmem_errors import checks, history
from gitmem_errors.noise import lines_of
from gitmem_errors.outcome import outcome_of
from gitmem_errors.readers import task_runners
from gitmem_errors.recorded import command_of, steps_of, text_in, texts_in

_RUNNERS_THAT_ECHO = ("mise", "npm")


def fields(event: Event, root: str) -> dict[str, list[str]]:
    if event.kind in ("check", "tool"):
        steps, _, passed = outcome_of(event, root)
        keys = checks.passed_keys(steps, passed, root) if passed else set()
        for inner in _passed_within(event, steps, passed):
            keys |= checks.passed_keys(inner, inner, root)
        return {
            "error.passed": [history.stamp(key, event) for key in keys],
            "error.head": ["noted"] if "head" in event.data else [],
        }
    key = history.fingerprint(event)
    found = {"error": [key]}
    if event.kind == history.FIX:
        settled = [f"{key} {history.millis(event.time)}"] if event.commit else ["no"]
        return found | {history.FIX: [history.stamp(key, event)], "error.committed": settled}
    if history.is_outdated(event):
        return found
    tool, place = text_in(event, "tool"), text_in(event, "place")
    needed = set[str]()
    for command in (text_in(event, "command"), *texts_in(event, "tasks")):
        steps = steps_of(command, text_in(event, "cwd"))
        needed |= checks.clearing_keys(steps, tool, place, root, text_in(event, "package"))
    formers, branch = texts_in(event, "former"), [event.branch or ""]
    return {
        "error": [key, *formers],
        "error.former": [f"{key} {old}" for old in formers],
        "error.same": [f"{key} {old}" for old in texts_in(event, "same_as")],
        "error.renamed": [f"{old} {key}" for old in formers],
        "error.seen": [history.stamp(key, event)],
        "error.check": [f"{key} {check}" for check in needed],
        "error.test": [place] if tool == "pytest" else [],
        "error.incidental" if history.is_incidental(event) else "error.branch": branch,
    }


def _passed_within(
    run: Event, steps: list[ShellStep], passed: list[ShellStep]
) -> Iterator[list[ShellStep]]:
    """The commands that a task runner said it ran, where the whole run passed."""
    main = checks.main_steps(steps)
    if set(main) <= set(passed) and any(checks.program(s) in _RUNNERS_THAT_ECHO for s in main):
        if len({step.folder for step in main}) > 1 or "workspace" in command_of(run):
            return
        for command, task in task_runners.echoed(lines_of(run.text)).items():
            for line in (command, f"mise run {task}") if task else (command,):
                yield [step for step in steps_of(line, main[0].folder) if step.vouched]
