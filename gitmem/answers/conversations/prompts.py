"""What a prompt does, judged by its words: it sets a task, agrees, says to go on, or is manners."""

from gitmem.base import lazy_re as re

_READ = 400  # characters; a longer prompt says something of its own
_WORD = r"\d+\.\d+|[^\W_]+|👍"
_PLAN_OPENING = "Implement the following plan:"  # how Claude Code restarts with an accepted plan
_FROM_CLIENTS = (
    "Operation stopped by hook", "Stop hook feedback", "This session is being continued",
    "/compact", "/clear",
)  # fmt: skip


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_YES = _set(
    "yes y yeah yep yup ya sure agreed agree approved lgtm correct exactly absolutely "
    "ja oui si sí sim да はい 네 예 응 好 好的 是 👍"
)
_ASSENT = _set("ok okay k fine good great cool perfect right sounds looks alright ahead 좋아")
_GO_ON = _set(
    "continue resume proceed going finish carry left stopped were remaining remains "
    "weiter continuer continúa continuar продолжай 계속 계속해 계속해줘 이어서 続けて 续 继续"
)
_MANNERS = _set(
    "thanks thank thx ty cheers bye goodbye night hi hello hey morning stopping stop today "
    "tonight tomorrow done enough nice awesome later pause break day wrap 고마워 감사합니다"
)
_CHORES = _set("commit push pr draft open create raise branch message changes new nice far stage")
_POINTERS = _set(
    "it that this them those these both all option options first second third last former latter "
    "one two three four five plan"
)
_FILLER = _set(
    "a an the and then now so to for of in on up with from at as is are was be i we you us me my "
    "our your let lets s d ll m re do go can could would please pls just also too here there "
    "again very much lot have has make work well call see job"
)
_BACK = _set(
    "where what whats did off pick keep back get yesterday yesterdays earlier previous last time "
    "task session conversation working started doing rest todo list next"
)
_QUESTIONS = _set("why how what where which who when is are does did")
_OBJECTIONS = _set("no not don dont never stop")

_SENTENCE_END = r"(?<=[.!?;])\s+|\n+"
# Phrases, since compiling a pattern for them would slow the hook at every start.
_RULES = (
    "do not", "don t", "dont", "never", "must", "should not", "shouldn t", "always", "instead",
    "make sure", "avoid", "no need", "be careful", "rather than", "without changing",
    "without touching", "without breaking", "without adding", "without using", "only use",
    "only change", "only touch", "only edit", "no new",
)  # fmt: skip
_NO_RULES = tuple(
    f"t {verb}"
    for verb in ("know", "think", "see", "understand", "recall", "remember", "get", "have")
)
_RULE_OPENINGS = _set("no nope wait actually stop keep leave constraint constraints")
# "This always returns 0" reports something, unlike "This must never return 0".
_DESCRIBING = _set("this that these the it")
_WISHING = _set("must should shouldn need needs has have i we you let please sure")
_PASTED = (">", "+  ", "+\t", "$ ", "❯", "│", "⎿")


def is_manners(text: str) -> bool:
    """A greeting, thanks or goodbye, or something that the client wrote."""
    if text.startswith(_FROM_CLIENTS):
        return True
    words = _words(text)
    return _only(words, _MANNERS, _ASSENT | _POINTERS | _BACK) and not {"do", "go"} & set(words)


def says_continue(text: str) -> bool:
    """Whether it asks to go on with earlier work, and names no other."""
    words = _words(text)
    said = " ".join(words)
    if any(phrase in said for phrase in ("we left off", "you left off", "i left off")):
        return True
    if said.endswith(("go on", "working on", "we doing")):
        words.append("continue")
    return _only(words, _GO_ON, _BACK | _YES | _ASSENT | _MANNERS | _POINTERS)


def agrees(text: str) -> bool:
    """Whether it says yes or picks an option, and so means little without what it answers."""
    words = _words(text)
    if not words or len(words) > 25 or is_manners(text):
        return False
    if words[0] in _YES or says_continue(text) or re.match(r"[A-Ea-e]\)|\d\b(?!\.\d)", text):
        return True
    if (
        words[:2] == ["do", "we"]
        or words[0] in _QUESTIONS
        or _OBJECTIONS.intersection(words)
        or is_chore(text)
    ):
        return False
    pointers = [w for w in words if w in _POINTERS or w in _ASSENT or _is_option(w)]
    own = [w for w in words if w not in pointers and w not in _FILLER and w not in _YES]
    return len(own) <= (2 if picks(text) else 1) and (bool(pointers) or not own)


def refers_back(text: str) -> bool:
    """Whether it agrees or picks, perhaps before asking for more."""
    opening = _first_sentence(text)
    return agrees(text) or (
        agrees(opening) and (bool(picks(opening)) or _words(opening)[0] in _YES)
    )


def picks(text: str) -> list[str]:
    """The numbers or letters of the options that it names."""
    words = _words(text)
    found = [word for word in words if _is_option(word)] + re.findall(r"\bA\)|(?<=ption )A\b", text)
    return [] if "all" in words else [option[:2].strip(")").lower() for option in found]


def is_chore(text: str) -> bool:
    """Whether it only asks to commit or push what is there."""
    words = _words(text)
    return bool({"commit", "push", "pr"} & set(words)) and _only(
        words, _CHORES, _POINTERS | _ASSENT | _YES | _MANNERS
    )


def sets_task(text: str) -> bool:
    return not (is_manners(text) or is_chore(text) or agrees(text))


def plan_in(text: str) -> str:
    """The plan, if the prompt is one that was accepted earlier and handed over whole."""
    return text.removeprefix(_PLAN_OPENING).strip() if text.startswith(_PLAN_OPENING) else ""


def constraints(text: str) -> list[str]:
    """The sentences that forbid, require or correct something."""
    if plan_in(text) or text.startswith(_FROM_CLIENTS):
        return []
    if len(text) > 1500:  # the middle is pasted, and someone else's words
        text = text.partition("\n\n")[0][:700] + "\n" + text.rpartition("\n\n")[2][-700:]
    lines = "\n".join(text.split("```")[::2]).splitlines()
    typed = "\n".join(line for line in lines if not _is_pasted(line.strip()))
    sentences = (part.strip(" -*\t") for part in re.split(_SENTENCE_END, typed))
    return [s for s in sentences if 8 < len(s) < 300 and s[-1] != "?" and _is_rule(s)]


def title(text: str) -> str:
    """What a prompt asks for, without its run-up."""
    if plan := plan_in(text):
        return re.sub(r"(?i)^[#\s]*(?:(?:implementation )?plan:\s*)?", "", plan).partition("\n")[0]
    run_up = (
        r"(?i)^(?:(?:hi|hey|ok|okay|so|now|please|let['’]?s|(?:can|could|would) (?:you|we)"
        r"|i(?: do)? want (?:you )?to|i['’]d like (?:you |us )?to|help me)[,!\s]+)+"
    )
    words = re.sub(run_up, "", " ".join(text[:_READ].split()))
    return re.sub(r"(?<=.{30}[.?!]) .*", "", words)


def has_phrase(text: str, phrases: tuple[str, ...]) -> bool:
    """Phrases are in lower case, with a space for any punctuation."""
    spaced = f" {' '.join(re.findall(_WORD, text.lower()))} "
    return any(f" {phrase} " in spaced for phrase in phrases)


def _is_pasted(line: str) -> bool:
    """Whether it is quoted, a diff's, set in columns, or a message that starts with its place."""
    name, _, rest = line.partition(":")
    is_placed = "." in name and " " not in name and rest.partition(":")[0].isdecimal()
    return is_placed or line.startswith(_PASTED) or "    " in line


def _is_rule(sentence: str) -> bool:
    words = _words(sentence)
    if _RULE_OPENINGS.intersection(words[:1]):
        return not says_continue(sentence)
    if _DESCRIBING.intersection(words[:1]) and _WISHING.isdisjoint(words):
        return False
    return has_phrase(sentence, _RULES) and not has_phrase(sentence, _NO_RULES)


def _first_sentence(text: str) -> str:
    return re.split(r"[.!?]\s|\n", text[:_READ], maxsplit=1)[0]


def _words(text: str) -> list[str]:
    if len(text) > _READ:
        return []
    words = [word.rstrip(",.?!") for word in text.lower().split()]
    return words if all(map(str.isalnum, words)) else re.findall(_WORD, text.lower())


def _only(words: list[str], needed: frozenset[str], allowed: frozenset[str]) -> bool:
    """Whether there is a needed word, and none that says anything else."""
    return not needed.isdisjoint(words) and all(
        word in needed or word in allowed or word in _FILLER for word in words
    )


def _is_option(word: str) -> bool:
    return word in ("b", "c") or (word.isdecimal() and len(word) <= 2)
