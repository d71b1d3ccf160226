"""go test, the Go compiler, go vet and golangci-lint."""

import re
from collections.abc import Iterator
from posixpath import normpath

from gitmem_errors.readers.failure import EXCERPT_LINES, Failure, diagnostic, failed_test

_LOGGED = r"\s+(\w[\w.-]*\.go):\d+:(?: (.*))?$"
# Go prints what a test logs and what fails it alike, so the words must tell them apart.
_COMPLAINTS = (
    r"(?i)\b(?:expected|want|wanted|got|should|must|mismatch|unexpected)\b",
    r"(?i)\b(?:fail\w*|error|not|no|missing|cannot|timed out)\b",
    r"",
)
_ROUTINE = r"\b(?:INFO|DEBUG)\b|(?i:\b(?:got|as) expected\b)"


def without_json(line: str) -> str:
    """What a line of `go test -json` stands for."""
    if not line.startswith(('{"Time":', '{"ImportPath":')):
        return line
    import json  # the hook at a failure has no other use for it

    try:
        return str(json.loads(line).get("Output", "")).rstrip()
    except (ValueError, RecursionError):  # it was cut
        return ""


def tests(lines: list[str]) -> Iterator[Failure]:
    """Plain output follows the line that says FAIL, and verbose output comes before it."""
    printed: dict[str, list[str]] = {}
    failed: list[str] = []
    current = ""
    for line in lines:
        if found := re.match(r"=== (?:RUN|CONT|NAME|PAUSE) +(\S+)", line):
            current = found[1]
        elif found := re.match(r"\s*--- (FAIL|PASS|SKIP): (\S+)", line):
            current = found[2]
            if found[1] == "FAIL":
                failed.append(current)
                # `| tail` may have cut the line that said whose output this was.
                printed.setdefault(current, printed.get("", []) if len(failed) == 1 else [])
            printed.pop("", None)
        elif found := re.match(r"(?:FAIL|ok) *\t(\S+)", line):
            yield from _failures(failed, printed, found[1])
            printed, failed, current = {}, [], ""
        else:
            printed.setdefault(current, []).append(line)
    yield from _failures(failed, printed, "")


def _failures(failed: list[str], printed: dict[str, list[str]], package: str) -> Iterator[Failure]:
    parents = {name[:at] for name in failed for at, char in enumerate(name) if char == "/"}
    for name in failed:
        if name not in parents:
            body = printed[name]
            file, message, at = _complaint(body)
            failure = failed_test("go", name, file, message, body[max(0, at - 5) :])
            yield failure._replace(place=name, package=package)


def _complaint(body: list[str]) -> tuple[str, str, int]:
    """The file and the message that most likely failed the test, and where they are."""
    logged = []
    for at, line in enumerate(body):
        if line.startswith(("panic: ", "fatal error: ", "WARNING: DATA RACE")):
            return "", re.sub(r" \[recovered.*", "", line), at
        if found := re.match(_LOGGED, line):
            following = body[at + 1 : at + EXCERPT_LINES]
            if not found[2] and (message := _testify(following)):
                return found[1], message, at
            message = found[2] or "".join(following[:1])
            if message.endswith(":") and following and not re.match(_LOGGED, following[0]):
                message += following[0]
            if not re.search(_ROUTINE, message[:160]):
                logged.append((found[1], message, at))
    for words in _COMPLAINTS:
        for file, message, at in reversed(logged):
            if re.search(words, message[:160]):
                return file, message, at
    return "", "", 0


def _testify(lines: list[str]) -> str:
    """Its report is a table, whose rows `Error` and `Messages` say what went wrong."""
    rows: dict[str, list[str]] = {}
    label = ""
    for line in lines:
        if not (found := re.match(r" *\t([\w ]+:)? *\t(.*)", line)):
            if line.strip():
                break
            continue
        label = found[1] or label
        rows.setdefault(label, []).append(found[2].strip())
    return " ".join(rows.get("Error:", [])[:3] + rows.get("Messages:", [])[:1])


def diagnostics(lines: list[str]) -> Iterator[Failure]:
    for at, line in enumerate(lines):
        found = re.match(r"(?:vet: )?(\S+\.go):\d+(?::\d+)?: (?!: #|too many errors)(.+)", line)
        if found:
            message = found[2].removesuffix(" (typecheck)")  # the compiler's, through the linter
            if message.endswith(")") and message.count(")") > message.count("("):
                message = message[:-1]  # it quotes those of an imported package in brackets
            yield diagnostic("go", normpath(found[1]), message, lines[at : at + 4])
