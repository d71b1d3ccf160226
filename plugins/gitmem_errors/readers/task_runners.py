"""What make, npm, mise, turbo and their like add to the output of the tools that they run."""

import re
from collections import Counter

_LABEL = r"\[[a-z\d][\w:./@-]*\](?: |$)|[\w.-]+-\d+ +\|(?: |$)|#\d+ \d+\.\d+(?: |$)"
_TURBO_LABEL = r"[@\w/-]+:[a-z][\w:-]*:(?: |$)"
_PNPM_LABEL = r"[\w./@-]+ (?:test|lint|build|check|typecheck)[\w:-]*:(?: |$)"
_CI_LABEL = r"[^\t]+\t[^\t]+\t\ufeff?(?=\d{4}-\d\d-\d\dT)"
_CI_TIME = r"^\d{4}-\d\d-\d\dT[\d:.]+Z(?: |$)"
_OWN_WORDS = (
    r"g?make(?:\[\d+\])?: (?:\*\*\* (?:\[|Waiting)|Entering|Leaving|Target .* not remade)"
    r"|npm (?:ERR!|error)(?:$| (?:code|path|command|errno|workspace|location|Lifecycle|A complete))"
    r"|ERROR task failed|Finished in [\d.]+\w+$|[$>] \S|error Command failed with| *ELIFECYCLE"
    r"|info Visit https|error: [Rr]ecipe .* failed|task: |exit status \d+$|Exit code \d+$"
)


def without_labels(lines: list[str]) -> list[str]:
    """The lines without the task's name in front, and those of one task together."""
    ends, patterns = lines[:9] + lines[-9:], []
    if any(line.startswith(("[", "#")) or "|" in line or "\t" in line for line in lines):
        patterns += [_LABEL, _CI_LABEL]
    if any(map(_is_turbos_own, ends)):
        patterns.append(_TURBO_LABEL)
    if any(line.startswith("Scope: ") or "ERR_PNPM" in line for line in ends):
        patterns.append(_PNPM_LABEL)
    if not (pattern := "|".join(patterns)):
        return lines
    labels = [found[0] if (found := re.match(pattern, line)) else "" for line in lines]
    if not any(labels):
        return lines
    names = [re.sub(r" [\d.]+$", "", label.strip()) for label in labels]
    counts, tasks = Counter(names), dict[str, list[str]]()
    for line, label, name in zip(lines, labels, names, strict=True):
        rest = re.sub(_CI_TIME, "", line[len(label) :]) if "\t" in label else line[len(label) :]
        # A task that labels only its start and its end prints the rest without a label.
        tasks.setdefault(name if counts[name] > 2 else "", []).append(rest)
    return [line for task in tasks.values() for line in task]


def _is_turbos_own(line: str) -> bool:
    is_count = "Tasks: " in line and bool(re.match(r" *Tasks: +\d", line))
    return is_count or line.startswith("• Packages in scope")


def without_own_words(lines: list[str]) -> list[str]:
    """A runner's report is the same whatever failed."""
    return [line for line in lines if not re.match(_OWN_WORDS, line)]


def echoed(lines: list[str]) -> dict[str, str]:
    """The commands that a runner said it would run, each with its task's name if that was given."""
    found = (re.fullmatch(r"(?:\[([\w:.-]+)\] \$|>) ([^@…]+)", line) for line in lines[:2000])
    return {match[2]: match[1] or "" for match in found if match}


def failed_commands(lines: list[str]) -> list[str]:
    """Where mise names the one task that failed: the commands that run just that task."""
    reports = [line for line in lines if line.endswith("] ERROR task failed")]
    found = (re.fullmatch(r"\[([\w:.-]+)\] ERROR task failed", line) for line in reports)
    tasks = {match[1] for match in found if match}
    if len(tasks) != 1:
        return []
    task = tasks.pop()
    inner = [command for command, name in echoed(lines).items() if name == task]
    return [f"mise run {task}", *inner[-1:]]
