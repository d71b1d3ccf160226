"""The brief from which an agent can pick up a conversation's work. Stored text is only quoted."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from gitmem.answers import quoting
from gitmem.answers.conversations import meaning, passages, prompts
from gitmem.answers.conversations.progress import Progress
from gitmem.base import times, tokens
from gitmem.base.event import Event
from gitmem.capture.agents.values import records, string
from gitmem.contract.authorship import person_name
from gitmem.index.snapshot import Snapshot

MAX_TOKENS = 800

_LEAST = 12  # tokens; a shorter quotation says nothing
_RECENT_TASKS = 3  # before the latest
_CONSTRAINTS = 5
_QUOTED = 160  # characters of a question, a command or its output
_FILE_STATES = {
    "uncommitted": "Edited, and not committed",
    "committed": "Edited, and in a commit since",
    "unseen": "Edited, but git shows no such change here",
}


class _Part(NamedTuple):
    """One line. `weight` is its claim on the budget when not everything fits."""

    label: str
    text: str
    weight: float
    keeps_end: bool = False  # the request or the verdict often comes last


def brief(snapshot: Snapshot, progress: Progress, budget: int) -> list[str]:
    heading = f"Where the work stopped, in {_about(progress)}:"
    room = budget - tokens.estimate(heading + "\n")
    requests = list(_requests(snapshot, progress))
    state = list(_state(progress, " ".join(part.text for part in requests)))

    def with_rules(rules: list[str]) -> list[str]:
        parts = [*requests, _Part("Constraints and corrections", " / ".join(rules), 3), *state]
        return _fitted([part for part in parts if part.text.strip()], room)

    # Those that a request shows even when room is kept for them all need no repeating.
    crowded = with_rules(_constraints(progress, ""))
    shown = " ".join(line for line in crowded if not line.startswith("- Constraints"))
    return [heading, *with_rules(_constraints(progress, shown))]


def unfinished(progress: Progress, budget: int) -> list[str]:
    """Two lines for a start: the task, and what is left of it."""
    task = progress.tasks[-1] if progress.tasks else progress.plan
    began = _began(progress)
    asked = [_request(event) for event in dict.fromkeys(filter(None, [began, task]))]
    most = max(_LEAST, min(50, budget // 8))
    first = ", then ".join(quoting.quoted(text, most) for text in asked) or "no recorded task"
    if rules := _constraints(progress, first):
        first += f", with {quoting.quoted(' / '.join(rules), most // 2 + 6)}"
    left = []
    if items := progress.open_items:
        left.append(f"to do {quoting.quoted('; '.join(item['text'] for item in items), most)}")
    elif progress.remains:
        left.append(f"its last reply said {quoting.quoted(progress.remains, most)}")
    if files := progress.files_that_are("uncommitted"):
        left.append(f"not committed {quoting.quoted(_paths(files), most)}")
    if not left:
        left.append("no reply is on record" if progress.is_unanswered() else "a plan, and no edit")
    name = quoting.plain(progress.session, 40).removesuffix("…")
    return [
        f"Unfinished on this branch, from {_about(progress)}: {first}",
        f"Left: {'; '.join(left)}. `git mem resume {name}` gives the whole brief.",
    ]


def _about(progress: Progress) -> str:
    name = f"conversation {quoting.plain(progress.session, 16)}"
    if not (last := progress.last_turn):
        return name
    person = person_name(last.author)
    facts = [person, last.data.get("agent"), last.branch and f"on {last.branch}"]
    if source := last.data.get("imported_from"):
        facts.append(f"imported from {source}")
    if "shared_from" in last.data:
        facts.append("shared by a teammate")
    words = [quoting.plain(fact, 12) for fact in facts if fact and isinstance(fact, str)]
    return f"{name} ({', '.join([*words, times.age(last.time)])})"


def _began(progress: Progress) -> Event | None:
    """The request that led to the first of the edits that are not committed, or else the first."""
    waiting = progress.files_that_are("uncommitted")
    first = next((edit for edit in progress.edits if edit.files[0] in waiting), None)
    before = [task for task in progress.tasks if first and task.time < first.time]
    if before and progress.files_that_are("committed"):
        return before[-1]
    return progress.tasks[0] if progress.tasks else None


def _requests(snapshot: Snapshot, progress: Progress) -> Iterator[_Part]:
    tasks = progress.tasks
    repeats = {_request(task): task for task in tasks}  # each stands for its last time
    tasks = [task for task in tasks if repeats[_request(task)] is task]
    shown = list(dict.fromkeys([*tasks[:1], *tasks[-_RECENT_TASKS - 1 :]]))
    for task in shown:
        label = "Then asked" if task is not tasks[0] else "First asked"
        if task is tasks[-1]:
            label = "Last asked" if len(tasks) > 1 else "Asked"
            if prompts.refers_back(task.text):
                yield _proposal(snapshot, progress, task, 2)
        weight = 5 if task is tasks[-1] else 2.5 if task is tasks[0] else 1.5
        yield _Part(label, _request(task), weight, keeps_end=True)
    after = progress.prompts[progress.prompts.index(tasks[-1]) + 1 :] if tasks else progress.prompts
    after = [p for p in after if "answers" in p.data or not prompts.is_manners(p.text)]
    answers = [
        p
        for p in after
        if "answers" in p.data or not (prompts.says_continue(p.text) or prompts.is_chore(p.text))
    ]
    for prompt in after:
        if prompt in answers[-2:] and "answers" in prompt.data:
            yield _Part("Answered", _with_questions(prompt), 3)
        elif prompt in answers[-2:]:
            yield _proposal(snapshot, progress, prompt, 3 if prompt is answers[-1] else 1)
            yield _Part("Answered", prompt.text, 3)
        elif prompt is after[-1]:
            yield _Part("Then said", prompt.text, 2)


def _with_questions(prompt: Event) -> str:
    """Each answer to a question tool, after its question."""
    pairs = (
        f"{quoting.shortened(string(given, 'question'), _QUOTED)} → {string(given, 'answer')}"
        for given in records(prompt.data["answers"])
    )
    return " / ".join(pairs) or prompt.text


def _proposal(snapshot: Snapshot, progress: Progress, prompt: Event, weight: float) -> _Part:
    said = [event for event in meaning.context_of(snapshot, prompt) if event.kind == "reply"]
    if not said:  # the index may not have the prompt yet
        said = [reply for reply in progress.replies if reply.time <= prompt.time][-1:]
    offered = passages.proposal("\n".join(reply.text for reply in said), prompt.text)
    return _Part("The agent said", offered, weight, keeps_end=True)


def _state(progress: Progress, shown: str) -> Iterator[_Part]:
    if plan := progress.plan:
        moved_on = sum(task.time > plan.time for task in progress.tasks) > _RECENT_TASKS
        outline = passages.outline(prompts.plan_in(plan.text) or plan.text)
        yield _Part("An earlier plan" if moved_on else "Plan", outline, 0.7 if moved_on else 3)
    done = [item for item in progress.todo_list if item["status"] == "done"]
    begun = [item for item in progress.open_items if item["status"] == "started"]
    waiting = [item for item in progress.open_items if item not in begun]
    yield _Part("In progress", "; ".join(item["text"] for item in begun), 4)
    yield _Part("Still to do", "; ".join(item["text"] for item in waiting), 4)
    yield _Part("Ticked off", "; ".join(item["text"] for item in done), 0.7)
    if reply := progress.reply:
        is_old = bool(progress.tasks) and reply.time < progress.tasks[-1].time
        label = "Last reply" if reply is progress.replies[-1] else "An earlier reply"
        label = "The reply before that request" if is_old else label
        if remains := passages.remains(reply.text, or_next=True):
            yield _Part(f"{label}, on what remains", remains, 3)
        elif (prose := passages.prose(reply.text)) not in shown:
            yield _Part(label, prose, 2, keeps_end=True)
    for state, label in _FILE_STATES.items():
        weight = 3 if state == "uncommitted" else 1
        yield _Part(label, _paths(progress.files_that_are(state)), weight)
    if check := progress.check:
        yield _Part(f"Last check ({_verdict(check, progress)})", _run(check), 1.2, keeps_end=True)


def _request(event: Event) -> str:
    if event.kind != "prompt":
        return passages.outline(event.text)
    if prompts.plan_in(event.text):
        return f"Implement the following plan: {prompts.title(event.text)}"
    return event.text


def _constraints(progress: Progress, shown: str) -> list[str]:
    """Those that are not shown already. The newest is first, as it may overrule an earlier one."""
    found = (rule for prompt in progress.prompts[::-1] for rule in prompts.constraints(prompt.text))
    unseen = (rule for rule in dict.fromkeys(found) if quoting.plain(rule, 300) not in shown)
    return list(islice(unseen, _CONSTRAINTS))


def _verdict(check: Event, progress: Progress) -> str:
    status = check.data.get("exit")
    if not isinstance(status, int) or (not status and "|" in check.title):
        verdict = "status unknown"  # a pipe has the status of its last command
    else:
        verdict = f"failed, status {status}" if status else "passed"
    is_old = progress.edits and progress.edits[-1].time > check.time
    return f"{verdict}; files were edited after it" if is_old else verdict


def _run(check: Event) -> str:
    ending = " ".join(check.text.strip().splitlines()[-2:])
    if len(ending) > _QUOTED:
        ending = "…" + ending[-_QUOTED:]
    return f"{quoting.shortened(check.title, _QUOTED)} → {ending}" if ending else check.title


def _paths(paths: list[str]) -> str:
    """Past a few, the files of one folder share its name."""
    if len(paths) <= 4:
        return ", ".join(paths)
    folders: dict[str, list[str]] = {}
    for path in paths:
        folder, slash, name = path.rpartition("/")
        folders.setdefault(folder + slash, []).append(name)
    listed = (
        f"{folder}{{{', '.join(names)}}}" if folder and names[1:] else folder + ", ".join(names)
        for folder, names in folders.items()
    )
    return f"{len(paths)} files: {', '.join(listed)}"


def _fitted(parts: list[_Part], room: int) -> list[str]:
    """The parts that need least go first, so that what they leave is shared by the others."""

    def line(part: _Part, most: int) -> str:
        return f"- {part.label}: {quoting.quoted(part.text, most, keep_end=part.keeps_end)}"

    def frame(part: _Part) -> int:
        return tokens.estimate(f"- {part.label}: “”\n") + quoting.ELLIPSIS_TOKENS

    while parts and sum(frame(part) + _LEAST for part in parts) > room:
        parts.remove(min(parts, key=lambda part: part.weight))
    spare = room - sum(frame(part) + _LEAST for part in parts)
    weights, lines = sum(part.weight for part in parts), {}
    for at, part in sorted(enumerate(parts), key=lambda pair: len(pair[1].text) / pair[1].weight):
        lines[at] = line(part, _LEAST + int(spare * part.weight / weights))
        spare -= tokens.estimate(lines[at] + "\n") - frame(part) - _LEAST
        weights -= part.weight
    return [lines[at] for at in sorted(lines)]
