"""The errors that follow from a run."""

from gitmem import Event, ShellStep, event_id
from gitmem_errors import checks, former, history, ownership
from gitmem_errors.noise import lines_of
from gitmem_errors.outcome import outcome_of
from gitmem_errors.readers import task_runners
from gitmem_errors.readers.failure import PRINT_RELATIVE_PATHS, Failure, folder_of
from gitmem_errors.recorded import command_of, output_of, status_of, words_of
from gitmem_errors.scope import located

_MAX_TITLE = 200
_MAX_EXCERPT = 2000
_MAX_COMMAND = 2000
_PRINT_WHOLE_PATHS = ("python", "unittest", "node", "eslint", "javac")


def errors_of(run: Event, root: str) -> list[Event]:
    steps, failures, _ = outcome_of(run, root)
    if not failures:
        return []
    failures = [_placed(failure, steps, root) for failure in failures]
    about: dict[str, object] = {"command": command_of(run)[:_MAX_COMMAND], "exit": status_of(run)}
    about |= {name: run.data[name] for name in ("cwd", "agent") if name in run.data}
    about["reading"] = history.READING
    if all(step.casual for step in steps):
        about["casual"] = True
    lines, main = lines_of(output_of(run, root)), checks.main_steps(steps)
    if tasks := task_runners.failed_commands(lines):
        about["tasks"] = tasks
    is_check = run.kind == "check" or ownership.runs_a_check(steps)
    formers = former.fingerprints(
        failures, lines, main[-1].program, words_of(main), quoting="casual" in about
    )
    errors, ids = [], set[str]()
    for failure, earlier in zip(failures, formers, strict=True):
        data = {"fingerprint": failure.fingerprint, "tool": failure.tool, "place": failure.place}
        more: dict[str, object] = {"package": failure.package} if failure.package else {}
        if others := [name for name in earlier if name.fingerprint != failure.fingerprint]:
            more["former"] = [name.fingerprint for name in others]
            more["same_as"] = [name.fingerprint for name in others if name.exact]
        if failure.vague:
            more["vague"] = True
        if not ownership.is_own(failure, steps, is_check, status_of(run)):
            more["incidental"] = True
        # Under the id that it had, it replaces the error that an earlier release logged.
        names = [*(name.fingerprint for name in earlier), failure.fingerprint]
        name = next((name for name in names if name not in ids), failure.fingerprint)
        ids.add(name)
        errors.append(
            Event(
                "error",
                failure.title[:_MAX_TITLE],
                "\n".join(failure.excerpt).strip("\n")[-_MAX_EXCERPT:],
                id=event_id("error", run.id, name),
                time=run.time,
                author=run.author,
                files=_files(failure, steps, root),
                commit=run.commit,
                session=run.session,
                branch=run.branch,
                data=data | about | more,
            )
        )
    return errors


def _placed(failure: Failure, steps: list[ShellStep], root: str) -> Failure:
    """With its folder counted from the root, so that it is the same wherever the tool was run."""
    if failure.tool not in PRINT_RELATIVE_PATHS or not failure.place:
        return failure
    folder = checks.culprits(steps, failure.tool)[0].folder
    file = located(failure.place.partition("::")[0], folder, root)
    if file.startswith(("/", "..")):
        return failure
    return failure._replace(folder=folder_of(failure.tool, file))


def _files(failure: Failure, steps: list[ShellStep], root: str) -> list[str]:
    if failure.tool == "go" and not failure.place.endswith(".go"):  # a test's name
        return []
    from_root = failure.tool in _PRINT_WHOLE_PATHS
    folder = "." if from_root else checks.culprits(steps, failure.tool)[0].folder
    path = located(failure.place.partition("::")[0], folder, root)
    return [path] if failure.place and path != "." and not path.startswith(("/", "..", "<")) else []
