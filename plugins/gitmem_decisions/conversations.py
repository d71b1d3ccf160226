"""Decisions inferred from conversations. They stay in this clone until a person accepts them."""

import re
from collections.abc import Iterator

from gitmem import Event, event_id
from gitmem_decisions import prose, wording
from gitmem_decisions.cues import PLAN_ACCEPTED, RULE_CUES
from gitmem_decisions.events import decision, texts, title_key
from gitmem_decisions.prose import Choice

_MAX_EACH = 5
_MAX_WHY = 1000
_MAX_TYPED = 2000  # characters; a longer prompt is mostly pasted, so not the person's own rule
_MAX_ANSWER = 100

_HEADING = re.compile(r"^(#{1,3}) +(.{1,300})$", re.MULTILINE)
_PLAN_WORDS = re.compile(
    r"^(?:(?:implementation )?plan\b ?[:—–-]? ?|[A-Z]{2,8}-\d+(?: \+ [A-Z]{2,8}-\d+)?: )+"
    r"|(?: implementation)? plan$| implementation$",
    re.I,
)
_ROUTINE = re.compile(
    r"\b(?:fix\w*|bugs?|tests?|review|investigate|debug|address|rebase|docs?|documentation|"
    r"don't|doesn't|never|fails?)\b|\.md\b|^(?:context|summary|overview|goals?|problem|steps?)$",
    re.I,
)
_IMPERATIVE = re.compile(
    r"(?:add|use|move|replace|remove|drop|keep|store|switch|change|make|split|merge|migrate|"
    r"simplify|consolidate|extract|rename|invert|track|cache|support|refactor|introduce|adopt|"
    r"implement|include|configure|preserve|inline(?= `)|unify|"
    r"run|build|create|enable|disable|allow|show|update|deprecate|rewrite)\b",
    re.I,
)
_REASONS = ("context", "why", "problem", "motivation", "rationale", "goal", "summary")

_RULE = re.compile(
    r"(?:^|[,:;—-] |\b(?:that|and|but|remember|repo|project|here) )"
    r"(?P<rule>we (?:should |must )?(?:always|never) (?!\w+ed |\w+ (?:it|this|that)\b)"
    r"(?!get|got|see|saw|had|have|hit|seem|end|know|did|ran|made|reach|found|wrote)\w+ .+)"
    r"|^(?:please )?(?P<order>(?:always|never) "
    r"(?:use|run|keep|prefer|put|write|add|commit|push|store|call|edit|log) .+)"
    r"|^(?:from now on|going forward),? (?P<future>\w+ \w+ .+)"
    r"|^(?:(?:ok|okay|yes|no),? )?let'?s (?P<pick>(?:use|keep|go with) .+"
    r" (?:instead of|rather than|and not|over|because) .+)",
    re.I,
)
_BECAUSE = re.compile(r",? because |, since | — | - |; ")
# Questions about the next step of the work, and not about the product.
_PROCEDURAL = re.compile(
    r"\b(?:next|proceed|continue|ready|commit(?:ted)?\?|push\?|force-push|PRs?|plan|review|"
    r"clarify|anything else|any other|look (?:good|right))(?!\w)",
    re.I,
)
_NO_ANSWER = re.compile(r"(?:skip|other|cancel|not sure|i don't know|you decide)\b|.*[?\n]", re.I)


def decisions(said: Event) -> list[Event]:
    if said.data.get("subagent") or not (said.session and "agent" in said.data):
        return []
    found = {title_key(choice.title): choice for choice in _choices(said)}
    if not found:
        return []
    # What an agent said stays marked as the agent's, and what was imported as imported.
    kept = ("imported_from", "agent") if said.kind == "reply" else ("imported_from",)
    marks = {"inferred": True} | {key: said.data[key] for key in kept if key in said.data}
    made = {key: decision(*choice) for key, choice in list(found.items())[:_MAX_EACH]}
    return [
        event.replace(
            id=event_id("inferred in a conversation", key),
            author=said.author,
            session=said.session,
            branch=said.branch,
            data=event.data | marks,
        )
        for key, event in made.items()
    ]


def _choices(said: Event) -> Iterator[Choice]:
    if said.kind == "reply":
        yield from prose.choices(said.text, picked_only=True)
    elif said.kind == "contract" or said.text.startswith(PLAN_ACCEPTED):
        yield from _of_plan(said.text)
    elif isinstance(answers := said.data.get("answers"), list):
        yield from filter(None, map(_of_answer, answers))
    elif len(said.text) <= _MAX_TYPED:
        yield from prose.choices(said.text, picked_only=True)
        yield from _rules(said.text)


def _of_plan(plan: str) -> Iterator[Choice]:
    before, *parts = _HEADING.split("\n".join(plan.split("```")[::2]))
    if not parts or before.removeprefix(PLAN_ACCEPTED).strip():
        return
    sections = list(zip(parts[1::3], parts[2::3], strict=True))
    title = wording.as_title(_PLAN_WORDS.sub("", sections[0][0].strip()))
    reasons = [text for name, text in sections if name.strip().lower().startswith(_REASONS)]
    why = next((text for text in (*reasons, sections[0][1]) if text.strip()), "")
    if " " in title and len(title) <= wording.MAX_TITLE and not _ROUTINE.search(title):
        title = title if _IMPERATIVE.match(title) else f"Adopt the plan: {title}"
        yield Choice(title, why.strip()[:_MAX_WHY], [])
    yield from prose.choices(plan, picked_only=True)


def _of_answer(given: object) -> Choice | None:
    if not isinstance(given, dict):
        return None
    asked, answer = ("".join(texts(given.get(key))).strip() for key in ("question", "answer"))
    options = [_unmarked(option) for option in texts(given.get("options"))]
    question = next((s for s in prose.sentences(asked[:_MAX_WHY]) if s.endswith("?")), asked)
    picked = _BECAUSE.split(_unmarked(answer[:_MAX_WHY]), maxsplit=1)[0]
    if not (question and picked) or len(picked) > _MAX_ANSWER or len(question) > 2 * _MAX_ANSWER:
        return None
    if _PROCEDURAL.search(question) or _NO_ANSWER.match(answer):
        return None
    picked = _unmarked(answer) if _unmarked(answer) in options else picked
    others = [option for option in options if option != picked] if picked in options else []
    why = f"Asked: {asked}\nAnswered: {answer}"[:_MAX_WHY]
    picked = re.sub(r"^(?:neither|none)\W+", "", picked, flags=re.I)
    is_whole = _IMPERATIVE.match(picked) or re.match(r"(?:yes|no)\b", picked, re.I)
    title = wording.as_title(picked) if is_whole else f"Choose {picked}"
    return Choice(f"{title} ({question})", why, others)


def _unmarked(option: str) -> str:
    return option.removesuffix("(Recommended)").strip()


def _rules(prompt: str) -> Iterator[Choice]:
    lower = prompt.lower()
    if not any(cue in lower for cue in RULE_CUES):
        return
    for paragraph in prose.paragraphs(prompt):
        for sentence in prose.sentences(paragraph):
            if not sentence.endswith("?") and (found := _RULE.search(sentence)):
                rule = next(words for words in found.groups() if words)
                title = wording.as_title(_BECAUSE.split(rule, maxsplit=1)[0].rstrip("!"))
                if wording.stands_alone(title) and "option" not in title.lower():
                    yield Choice(title, sentence, [])
