"""The failures in a command's output. Tools are known by their words, as scripts hide their names.

A reader runs only if a plain search says that it may find something.
"""

import re
from collections.abc import Iterator

from gitmem_errors.readers import (
    closing,
    compilers,
    dotnet,
    go,
    javascript,
    jvm,
    python,
    ruby,
    rust,
    task_runners,
    terraform,
)
from gitmem_errors.readers.failure import EXCERPT_LINES, Failure, Reader, distinct

_PASSED = (
    r"^[= ]*\d+ passed\b.* in [\d.]+s|^All checks passed!|^Success: no issues found"
    r"|^test result: ok\. [1-9]|^ +Finished .* target\(s\).*\s*\Z|^[#ℹ] fail 0$|^Ran [1-9].*\n\nOK"
    r"|^ *Tests:? +(?:\d+ \w+, )*\d+ passed|^ok +\t(?!.*no tests to run)|^0 issues\.$"
    r"|^\d+ files? already formatted|^ +[1-9]\d* passing \(|^(?:\[INFO\] )?BUILD SUCCESS"
    r"|^[1-9]\d* examples?, 0 failures|^Passed! +-|^Build succeeded|^Test Run Successful"
    r"|^Success! The configuration"
)
_FAILED = (
    r"\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|^ ?FAIL|^error\b|^[#ℹ] fail [1-9]"
    r"|^make.*\*\*\*|^npm (?:ERR|err)|^Would reformat|^Interrupted|KeyboardInterrupt|^Failed!"
    r"|BUILD FAIL|ERROR task failed|ELIFECYCLE|^error Command failed|^(?:ERROR|Error):|^panic: "
)
# From the surest sign of a line that says what went wrong, to the least sure.
_ALARMS = (
    r"^CONFLICT |^! \[|^(?:✗|✘|❌)",
    r"(?i)^(?:\S+: )?(?:fatal|error|panic)\b|^FAIL(?:ED)?:|\w(?:Error|Exception): |\tfail\t",
    r"(?i)\b(?:errors?|fatal|fail(?:ed|s|ure)?|exception|cannot|can't|could not|denied|not found"
    r"|no such|refused|invalid|unknown|unable|missing|illegal|unrecognized)\b",
)
_CLOSING_LINES = 6
_HARMLESS = (
    r"✓|✔|√|ok\b|PASS|--- PASS|=== |hint:|\? +\t|FAIL$|[\W_]*$|.*\b0 (?:errors|fail)"
    r"|>? *\d+ ?\|"  # a quoted line of code
)


def _other_diagnostics(lines: list[str]) -> Iterator[Failure]:
    own_reader = (".go", ".java")
    return (found for found in compilers.diagnostics(lines) if not found.place.endswith(own_reader))


_Readers = tuple[tuple[tuple[str, ...], Reader], ...]
_TESTS: _Readers = (
    (("FAILED ", "ERROR ", "\nE "), python.pytest),
    (("FAIL: ", "ERROR: "), python.unittest),
    (("--- FAIL",), go.tests),
    (("panicked at", " stdout ----"), rust.panics),
    (("● ",), javascript.jest),
    ((" FAIL ",), javascript.vitest),
    (("Failure/Error:",), ruby.rspec),
    (("not ok ",), javascript.node_tap),
    (("test at ",), javascript.node_spec),
    ((" failing", "Context.<anonymous>"), javascript.mocha),
    (("<<< ", "[ERROR] Tests run"), jvm.maven),
    ((" FAILED",), jvm.gradle),
    (("Failed ", "failed "), dotnet.tests),
)
_DIAGNOSTICS: _Readers = (
    ((".go:",), go.diagnostics),
    ((".java:", ".kt"), jvm.diagnostics),
    (("  error  ", "too many warnings"), javascript.eslint),
    ((" line ",), terraform.diagnostics),
    (("unformatted: ", "Would reformat: "), python.unformatted),
    ((":",), _other_diagnostics),
)
_CRASHES: _Readers = ((('File "',), python.tracebacks), (("at ",), javascript.stacks))


def failures(lines: list[str]) -> list[Failure]:
    """The failing tests and the diagnostics; or if there are none, the uncaught exceptions."""
    lines = [go.without_json(line) for line in task_runners.without_labels(_without_halves(lines))]
    tests = _read(_TESTS[:1], lines)
    if tests:  # what pytest captured from a test may be any tool's output
        return distinct(tests + _read(_DIAGNOSTICS, _before_pytest(lines)))
    return distinct(_read(_TESTS[1:] + _DIAGNOSTICS, lines) or _read(_CRASHES, lines))


def _without_halves(lines: list[str]) -> list[str]:
    """An agent cuts long output in the middle of a line, whose rest may read as anything."""
    cuts = (at for at, line in enumerate(lines) if line.endswith(" characters truncated] ..."))
    halves = {at + 2 for at in cuts}
    return [line for at, line in enumerate(lines) if at not in halves]


def _read(readers: _Readers, lines: list[str]) -> list[Failure]:
    text = "\n".join(lines)
    chosen = [read for signs, read in readers if any(sign in text for sign in signs)]
    return [failure for read in chosen for failure in distinct(read(lines))]


def _before_pytest(lines: list[str]) -> list[str]:
    for at, line in enumerate(lines):
        if line.startswith("=") and line.lstrip("=").startswith((" FAILURES =", " ERRORS =")):
            return lines[:at]
    return []


def says_passed(lines: list[str]) -> bool:
    text = "\n".join(task_runners.without_labels(lines))
    return bool(re.search(_PASSED, text, re.M)) and not re.search(_FAILED, text, re.M)


def says_failed(lines: list[str]) -> bool:
    return any(re.match(closing.FAILED, line) for line in lines[-_CLOSING_LINES:])


def unrecognised(lines: list[str], program: str, command: str, *, is_cut: bool) -> Failure:
    """Any other failure goes by its alarming lines, or its last ones, or else by its command."""
    plain = task_runners.without_labels(lines)
    shown = [line.strip() for line in task_runners.without_own_words(closing.without_advice(plain))]
    said = [line for line in shown[-200:] if not re.match(_HARMLESS, line)]
    excerpt = lines[-EXCERPT_LINES:]
    if not said:
        return Failure(
            "", f"{command} failed", (command,), "", excerpt, vague=is_cut or any(excerpt)
        )
    alarming = [line for line in said if any(re.search(sign, line) for sign in _ALARMS)]
    surest = (line for pattern in _ALARMS for line in alarming if re.search(pattern, line))
    headline = next(surest, said[-2] if len(said) > 1 and said[-2].endswith(":") else said[-1])
    telling = list(dict.fromkeys([*alarming[:3], headline])) if alarming else said[-2:]
    # What it announces tells it from others.
    if headline.endswith(":") and not headline.endswith("denied:"):
        announced = said[said.index(headline) + 1 :][:1]
        headline = " ".join([headline, *announced])
        telling += [line for line in announced if line not in telling]
    names_its_source = program in headline or re.match(r"\(eval\):|\w*sh: ", headline)
    title = headline if names_its_source else f"{program.strip()}: {headline}"
    vague = all(re.match(closing.ONLY_A_COUNT, line) for line in telling)
    if (vague or is_cut) and not any(re.search(sign, headline) for sign in _ALARMS[:2]):
        title = closing.summary(plain) or title
    return Failure("", title, (program, *telling), "", excerpt, vague=vague or is_cut)
