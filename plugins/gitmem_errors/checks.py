"""What makes two runs the same check.

A passing step gives a key for each thing that it checked. A failure lists keys too, and any one of
them clears it. So `pytest` clears what `pytest tests/a.py::x` found, but not the reverse.
"""

from collections.abc import Iterator, Sequence

from gitmem import ShellStep, event_id
from gitmem_errors import go_checks
from gitmem_errors.scope import Check, around, located


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# These answer a question with status 1.
ASKING = _set("grep egrep fgrep rg ag ack diff cmp test [ [[ which command type pgrep pkill lsof")
_TEST_RUNNERS = _set("pytest jest vitest mocha rspec")
_TAKE_PATHS = _TEST_RUNNERS | _set("ruff mypy pyright flake8 pylint eslint tsc gcc node")
_ALIASES = {
    "py.test": "pytest", "cc": "gcc", "nodejs": "node", "pnpm": "npm", "yarn": "npm",
    "mvnw": "mvn", "gradlew": "gradle",
}  # fmt: skip
_GO_TOOLS = ("go", "golangci-lint")
_BUILD_STAGES = {
    "mvn": ("compile", "test-compile", "test", "package", "verify", "install"),
    "gradle": ("compileJava", "test", "check", "build"),
}
# For each tool, the options that change how it runs or reports, but not what it finds.
_HARMLESS = {
    "go": _set("-json -failfast -cover -x"),
    "mvn": _set("-B --batch-mode -e -X -o -U -ntp --no-transfer-progress -fae clean"),
    "gradle": _set("--continue --info -i --stacktrace --no-daemon --rerun-tasks clean"),
    "dotnet": _set("--no-restore --nologo"),
    "make": _set("-s -k -B --no-print-directory"),
    "terraform": _set("-no-color"),
    "unittest": _set("-b -f --buffer --failfast"),
    "eslint": _set("--cache"),
}
_HARMLESS_WITH_VALUE = {
    "go": _set("-count -timeout -p -parallel -o -coverprofile -covermode -shuffle"),
    "golangci-lint": _set("--timeout --max-same-issues --max-issues-per-linter"),
    "gradle": _set("--console"),
    "dotnet": _set("-v --verbosity -l --logger"),
    "node": _set("--test-reporter"),
    "cargo": _set("--test-threads"),
    "rspec": _set("--format -f --seed --order"),
    "mocha": _set("-R"),
    "eslint": _set("--format -f"),
}
_SELECTING = _set(
    "-k -m -t -g -e --deselect --ignore --ignore-glob --grep --testNamePattern --shard"
    " --test-name-pattern --test --bin --example -p --package"
)
_NOT_RUNNING = _set("--co --collect-only --version -V --help -h --fixtures --listTests --markers")
_COSMETIC = _set(
    "-q -qq -v -vv -vvv --quiet --verbose --silent --pretty --no-color --no-cache --fix --offline"
    " --locked --noEmit --show-column-numbers --show-error-codes --nocapture --no-fail-fast --"
    " --workspace --all"
)
_COSMETIC_WITH_VALUE = _set("--output-format --message-format --color --cache-dir -j --jobs")
_RUNNER_VALUES = _set(
    "-p -n -c -o -W -r --tb --maxfail --timeout --durations --rootdir --cov --cov-report --config"
    " --junitxml --basetemp --reporter --color --log-level"
)
_VALUES = _set("--select --ignore --exclude --config --config-file --python-version -p --project")


def program(step: ShellStep) -> str:
    return _ALIASES.get(step.program, step.program)


def main_steps(steps: Sequence[ShellStep]) -> list[ShellStep]:
    """The steps that matter: all but helpers such as `echo` and `tail`."""
    return [step for step in steps if not step.casual] or list(steps)


def culprits(steps: Sequence[ShellStep], tool: str) -> list[ShellStep]:
    """The steps that may have printed a failure in this tool's format."""
    own = [step for step in steps if program(step) == tool]
    return own or main_steps(steps)


def passed_keys(steps: Sequence[ShellStep], passed: Sequence[ShellStep], root: str) -> set[str]:
    """The keys of a run in which some steps have passed."""
    keys = {_key([_check(step, root)]) for step in passed}
    for check in (_check(step, root) for step in passed):
        keys.update(_key([check._replace(paths=(path,))]) for path in check.paths)
        if check.name[0] == "go":
            keys.update(_key([part]) for part in go_checks.implied_by(check))
    if set(main := main_steps(steps)) <= set(passed):
        keys.add(_key([_check(step, root) for step in main]))
    return keys


def clearing_keys(
    steps: Sequence[ShellStep], tool: str, place: str, root: str, package: str = ""
) -> set[str]:
    """The keys that clear a failure. `place` is its file or test, as the tool printed it."""
    if not (blamed := culprits(steps, tool)):
        return set()
    checks = [_check(step, root) for step in blamed]
    keys = {_key(checks)}
    if len(checks) > 1:
        return keys
    if checks[0].name[0] in _GO_TOOLS:
        folder = blamed[0].folder
        file = located(place, folder, root) if place.endswith(".go") else ""
        test = place if tool == "go" and not file else ""
        return keys | {
            _key([check]) for check in go_checks.covering(checks[0], file, test, package)
        }
    if checks[0].name[0] in _BUILD_STAGES and tool == "javac":
        name, stages = checks[0].name, _BUILD_STAGES[checks[0].name[0]]
        later = stages[stages.index(name[-1]) :] if name[-1] in stages else ()
        keys.update(_key([Check((*name[:-1], stage), (), ())]) for stage in later)
    if checks[0].name[0] == "cargo" and checks[0].name[2:] in (("build",), ("check",)):
        folder = checks[0].name[1]  # the tests cannot pass unless the code compiles
        keys.add(_key([Check(("cargo", "test", folder), (), ())]))
        keys.add(_key([Check(("cargo", folder, "build"), (), ())]))
    step, check = blamed[0], checks[0]
    runner = program(step)
    if tool == "pytest" and runner != tool:  # behind `make test`, say
        runner, check = tool, Check((tool,), (), ())
    if _NOT_RUNNING.isdisjoint(check.selection):
        keys.add(_key([check := check._replace(selection=())]))
    if runner in _TAKE_PATHS and check.name[0] not in ("gcc", "node"):
        places = [located(place, step.folder, root)] if place else check.paths
        wider = [set(around(path)) for path in places] or [set()]
        keys.update(_key([check._replace(paths=(path,))]) for path in set.intersection(*wider))
    return keys


def _key(checks: Sequence[Check]) -> str:
    return event_id(checks)[:12]


def _check(step: ShellStep, root: str) -> Check:
    tool, folder = program(step), located(".", step.folder, root)
    words = list(_meaningful(tool, step.arguments))
    if tool == "npm" and words[:1] == ["run"]:
        words = words[1:]
    if tool in _GO_TOOLS and words[:1] in (["test"], ["build"], ["vet"], ["run"]):
        return go_checks.check_of(tool, words, step.folder, root)
    if tool == "cargo" and words[:1] == ["test"]:
        options = [word for word in words[1:] if word[:1] == "-" and not _selects(word)]
        selection = [word for word in words[1:] if word not in options]
        return Check((tool, "test", folder, *sorted(options)), (), tuple(selection))
    if tool not in _TAKE_PATHS:
        named = [located(w, step.folder, root) if w.startswith(("./", "/")) else w for w in words]
        return Check((tool, folder, *named), (), ())
    name = [tool]
    if tool in ("ruff", "vitest") and words[:1] in (["check"], ["format"], ["run"]):
        subcommand = words.pop(0)
        if tool == "ruff":
            name.append(subcommand)
    options = sorted(word for word in words if word[:1] == "-")
    paths = sorted(located(word, step.folder, root) for word in words if word[:1] != "-")
    if tool in _TEST_RUNNERS:  # their other options change how tests are run, not which
        narrowing = [word for word in options if _selects(word) or word in _NOT_RUNNING]
        return Check(tuple(name), tuple(paths or [folder]), tuple(narrowing))
    return Check((*name, *options), tuple(paths or [folder]), ())


def _selects(option: str) -> bool:
    return option.partition("=")[0] in _SELECTING or option[:2] in ("-k", "-m")


def _meaningful(tool: str, arguments: Sequence[str]) -> Iterator[str]:
    """The arguments that can change the result, each option joined with its value."""
    ignored, valued = _COSMETIC_WITH_VALUE, frozenset[str]()
    if tool in _TEST_RUNNERS:
        ignored, valued = ignored | _RUNNER_VALUES, _SELECTING
    elif tool == "cargo":
        valued = _SELECTING | {"--features"}
    elif tool in _TAKE_PATHS:
        ignored, valued = ignored | {"-o"}, _VALUES
    elif tool in _GO_TOOLS:
        valued = _set("-run -skip -tags --build-tags -ldflags -bench -c --config")
    if tool == "eslint":
        ignored -= {"--color"}
    ignored |= _HARMLESS_WITH_VALUE.get(tool, frozenset())
    harmless = (_COSMETIC | {"--color"} | _HARMLESS.get(tool, frozenset())) - ignored
    at = 0
    while at < len(arguments):
        word, at = arguments[at], at + 1
        takes_value = word in ignored or word in valued
        if takes_value and at < len(arguments) and arguments[at][:1] != "-":
            word, at = f"{word}={arguments[at]}", at + 1
        parallel = word[:2] == "-j" and word[2:].isdigit()
        if not (word in harmless or word.partition("=")[0] in ignored or parallel):
            yield word
