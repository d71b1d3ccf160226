"""The tools with which an agent asks the person something, and the answers in their results."""

from __future__ import annotations

from gitmem.capture.agents.values import record, records, string

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from gitmem.contract.agents import JsonObject

_TOOLS = frozenset((
    "askuserquestion", "ask_user_question", "askuser", "ask_user", "askquestion", "ask_question",
    "request_user_input", "question",
))  # fmt: skip
_MAX_QUESTIONS = 20
_MAX_OPTIONS = 20
_SAID = ("User responded:", "User selected:")
_INSTEAD = "To tell you how to proceed, the user said:"
_CLARIFY = "The user wants to clarify these questions."
_CLOSING = ". You can now continue"


class Question:
    """`options` has each label with its description. `answer` is empty if none was given."""

    def __init__(self, asked: JsonObject) -> None:
        self.text = string(asked, "question", "prompt", "message")
        self.options = _options(asked.get("options") or asked.get("choices"))
        self.answer = ""

    def as_asked(self) -> str:
        rows = [": ".join(filter(None, option)) for option in self.options.items()]
        return "\n- ".join([self.text, *rows])


def in_call(tool: str, input: object, output: str) -> list[Question]:
    """The questions that a call asks, with their answers. Empty for any other call."""
    if tool.lower() not in _TOOLS:
        return []
    given, result = record(input), record(output)
    questions = []
    for index, asked in enumerate((records(given.get("questions")) or [given])[:_MAX_QUESTIONS]):
        question = Question(asked)
        keys = (question.text, string(asked, "id"), str(index))
        question.answer = _in_object(result, keys) if result else _in_text(output, question.text)
        if question.answer and (asked.get("isSecret") or asked.get("is_secret")):
            question.answer = "[withheld: a secret answer]"
        if question.text:
            questions.append(question)
    if questions and (words := _for_all(output)):
        questions[-1].answer = words
    return questions


def _options(listed: object) -> dict[str, str]:
    found = {}
    for option in listed[:_MAX_OPTIONS] if isinstance(listed, list) else ():
        if isinstance(option, str):
            found[option] = ""
        elif label := string(record(option), "label"):
            found[label] = string(record(option), "description")
    return found


def _in_object(result: JsonObject, keys: tuple[str, ...]) -> str:
    """Claude Code keys the answers by question, Codex by id, and Gemini by number."""
    answers, notes = record(result.get("answers")), record(result.get("annotations"))
    key = next((key for key in keys if key in answers), keys[0])
    value = answers.get(key)
    if isinstance(value, dict):
        value = value.get("answers")
    parts = [*(value if isinstance(value, list) else [value]), record(notes.get(key)).get("notes")]
    said = [part.removeprefix("user_note: ") for part in parts if isinstance(part, str) and part]
    return ", ".join(dict.fromkeys(said))


def _in_text(output: str, question: str) -> str:
    """Out of `"question"="answer", "question"="answer". You can now continue`."""
    if _CLARIFY in output:
        return output.partition(f'"{question}"\n  Answer: ')[2].partition('\n- "')[0].strip()
    rest = output.partition(f'"{question}"="')[2]
    this, more, _ = rest.partition('"="')
    answer = this.rpartition('", "')[0] if more else this.partition(_CLOSING)[0].rpartition('"')[0]
    return "" if answer == "Unanswered" else answer


def _for_all(output: str) -> str:
    """An answer that names no question: Copilot's, or words typed in place of a choice."""
    if output.startswith(_SAID):
        return output.partition(":")[2].strip()
    if output.startswith("The user doesn't want") and _CLARIFY not in output:
        return output.partition(_INSTEAD)[2].partition("\n\nNote: The user's next")[0].strip()
    return ""
