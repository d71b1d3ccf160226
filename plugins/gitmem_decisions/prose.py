"""Choices that running English states with their reason, as in "X rather than Y, because Z"."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from gitmem_decisions import wording

_MIN_TITLE_WORDS = 5
_MIN_REASON_WORDS = 5
_MIN_BODY_WORDS = 15
_MAX_PARAGRAPH = 3000  # characters; a longer one is pasted output
_MAX_SENTENCE = 600  # the patterns that can backtrack never see more
_MAX_CUES = 200  # paragraphs of one text that are read closely

# Nearly every text and paragraph leaves at these, which cost far less than a pattern.
_CUES = (
    "rather", "instead", "deliberately", "intentionally", "on purpose", "by design", "chose",
    "decided", "opted", "prefer", "and rejected", "not taken", "declined", "went with", ", not ",
    "because", ", since ",
)  # fmt: skip
_ITEM = re.compile(r"\n[ \t]{0,8}(?:[*•-]|\d{1,2}[.)]) ")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<! vs\.) ")
_ASIDE = re.compile(r" \([^()]*\)")
_CODE = re.compile(r"`[^`]*`|\"[^\"]*\"")
_OPENING = re.compile(
    r"(?:(?:also|so|now|and|but|however|instead|therefore|finally|note that),? )+", re.I
)
_LABEL = re.compile(r"(?:[\w/.#-]+ ){0,2}[\w/.#-]+: ")

_PICKED = re.compile(
    r"(?:(?:I|we)(?:'ve| have)? )?(?:deliberately |intentionally )?"
    r"(?P<verb>chose|decided (?:to|on|against|not to)|opted (?:to|for)|went with) ",
    re.I,
)
_DECLINED = re.compile(r"(?:not taken|declined): ", re.I)
_VERB_TODAY = {
    "chose to": "", "decided to": "", "opted to": "", "chose not to": "do not ",
    "decided not to": "do not ", "decided against": "decided against ",
}  # fmt: skip
_PICKED_CONTRAST = re.compile(r",? (?:rather than|instead of|over) ")
_EXPLAINED = re.compile(
    r": | — | -- |, (?:so|which) | so (?=that |the |a |an |it |they |we |no )"
    r"|,? (?=(?:to avoid|to prevent|to keep|avoiding|keeping|eliminating) )| since (?=no |the |it )"
)

_WENT_WRONG = re.compile(r"\b(?:was|were|failed|never \w+ed|\w+ed the)\b")
# The next sentence is taken for the reason only if it argues.
_EXPLAINS = re.compile(
    r"\b(?:because|since|so|would|otherwise|cannot|can't|avoids?|keeps|means|lets|allows)\b", re.I
)


class Choice(NamedTuple):
    title: str
    why: str
    rejected: list[str]


def choices(text: str, *, picked_only: bool = False) -> Iterator[Choice]:
    """`picked_only` asks for a word such as "chose": talk about code is full of other contrasts."""
    if not has_cue(text):
        return
    cued = [paragraph for paragraph in paragraphs(text) if has_cue(paragraph)]
    for paragraph in cued[:_MAX_CUES]:
        for sentence, following in pairwise([*sentences(paragraph), ""]):
            if has_cue(sentence) and (choice := _choice(sentence, following, picked_only)):
                yield choice


def headline(subject: str, body: str) -> Choice | None:
    """The choice of a subject such as "Use X instead of Y", if a body gives the reason."""
    if not wording.is_chosen_subject(subject):
        return None
    told = (" ".join(sentences(paragraph)) for paragraph in paragraphs(body))
    why = next((words for words in told if len(words.split()) >= _MIN_BODY_WORDS), "")
    title = wording.as_title(subject)
    if not why or wording.tells_of_a_fault(why) or not wording.stands_alone(title):
        return None
    return Choice(title, why, wording.CONTRAST.split(title)[1:2])


def paragraphs(text: str) -> Iterator[str]:
    """Each paragraph or item of a list, but for code, tables and quotations."""
    for part in text.replace("\r\n", "\n").split("```")[::2]:
        for block in part.split("\n\n"):
            for paragraph in _ITEM.split("\n" + block):
                is_prose = not paragraph.lstrip().startswith((">", "|", "$ "))
                if is_prose and len(paragraph) <= _MAX_PARAGRAPH:
                    yield paragraph


def sentences(paragraph: str) -> list[str]:
    lines = (line for line in paragraph.split("\n") if not line.startswith("##"))
    plain = " ".join(" ".join(lines).replace("**", "").split())
    return [each if len(each) <= _MAX_SENTENCE else "" for each in _SENTENCE_END.split(plain)]


def has_cue(text: str) -> bool:
    lower = text.lower()
    return any(cue in lower for cue in _CUES)


def _choice(sentence: str, following: str, picked_only: bool) -> Choice | None:
    if wording.MENDS.match(sentence):
        return None
    words = _ASIDE.sub("", sentence)
    if declined := _DECLINED.match(words):
        words = f"decided against {words[declined.end() :]}"
    for opening in (_LABEL, _OPENING):
        if found := opening.match(words):
            words = words[found.end() :]
    picked = _PICKED.match(words)
    if picked_only and not picked:
        return None
    # Punctuation inside quotes or code joins no clauses.
    hidden = _CODE.sub(lambda code: "x" * len(code[0]), words)
    because = wording.BECAUSE.search(hidden)
    joints = [joint for joint in (because, _EXPLAINED.search(hidden)) if joint]
    joint = min(joints, key=lambda each: each.start(), default=None)
    if joint:
        stated, reason = words[: joint.start()], words[joint.end() :]
    elif _EXPLAINS.search(following) or (following and wording.ON_PURPOSE.search(words)):
        stated, reason, sentence = words, following, f"{sentence} {following}"
    else:
        return None
    if len(reason.split()) < _MIN_REASON_WORDS or ";" in hidden[: len(stated)]:
        return None
    if _WENT_WRONG.search(reason) and joint and "so" in joint[0]:
        return None
    if picked:
        stated = _as_of_today(stated)
        if not picked_only and wording.NO_CHOICE.search(stated):
            return None
    elif not wording.is_choice(stated, joint[0] if joint else ""):
        return None
    title = wording.as_title(stated)
    if not wording.stands_alone(title) or (not picked and len(title.split()) < _MIN_TITLE_WORDS):
        return None
    other = (_PICKED_CONTRAST if picked else wording.CONTRAST).split(title, maxsplit=1)[1:]
    return Choice(title, sentence, other)


def _as_of_today(stated: str) -> str:
    """From "I chose X over Y", the title "choose X over Y"."""
    if not (picked := _PICKED.match(stated)):
        return ""
    verb, rest = picked["verb"].lower(), stated[picked.end() :]
    for particle in ("to", "not to"):
        if verb == "chose" and rest.startswith(particle + " "):
            verb, rest = f"chose {particle}", rest[len(particle) + 1 :]
    return _VERB_TODAY.get(verb, "choose ") + rest
