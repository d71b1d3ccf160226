"""Searching with a made-up answer, which often looks more like the real one than the question."""

import json
import os
import signal
import subprocess
import urllib.request
from collections import Counter
from contextlib import suppress
from http.client import HTTPException
from urllib.error import HTTPError

from gitmem.base.config import Config
from gitmem.base.errors import GitmemError, warn
from gitmem.base.text import decode
from gitmem.index import analysis
from gitmem.index.query_terms import QueryTerm
from gitmem.privacy.redact import Redactor
from gitmem.search.modes import prose
from gitmem.search.modes.question import Question
from gitmem.search.request import Answer

_PROMPT = (
    "Write two sentences from a software project's commit message or notes that answer this "
    "question. Make up the details.\n\nQuestion: {}\n\nAnswer:"
)
_TIMEOUT_S = 60.0
_MAX_CHARACTERS = 2000
_MAX_REPLY = 1 << 20
_FIRST_HITS = 3
_TERMS = 10
_WEIGHT = 0.25  # of an added term, beside one of the user's own


def expand(
    config: Config, redactor: Redactor, question: Question, given: bool | str, answer: Answer
) -> str:
    """Add a made-up answer's most distinctive words to the question, and return that answer."""
    source, texts = "caller", [given.strip()] if isinstance(given, str) and given.strip() else []
    if not texts:
        try:
            source, texts = _written(config, redactor, question.text)
        except GitmemError as error:
            warn(str(error))
            answer.keeps = False
    if not texts:
        source, texts = "first hits", _first_hits(question)
    texts = [text[:_MAX_CHARACTERS] for text in texts]
    # A small model repeats its instructions.
    echo = analysis.words(_PROMPT) if source in ("command", "endpoint") else []
    question.added = _distinctive(question, texts, echo)
    added = " ".join(term.query_term.tokens[0] for term in question.added)
    answer.about |= {"hyde": source, "expanded_with": added}
    if source == "first hits":
        answer.hints.append(
            "with no made-up answer from hyde.command or hyde.url, the query was expanded from its "
            f"best first hits: {added or 'they gave no new words'}"
        )
    else:
        answer.about["made_up_answer"] = texts[0]
    return "\n".join(texts) or question.text


def _written(config: Config, redactor: Redactor, question: str) -> tuple[str, list[str]]:
    prompt = _PROMPT.format(redactor.text(question))
    if command := config["hyde.command"].strip():
        source, setting, text = "command", "hyde.command", _from_command(command, prompt)
    elif url := config["hyde.url"].strip():
        source, setting = "endpoint", "hyde.url"
        text = _from_endpoint(url, config["hyde.model"], prompt, redactor)
    else:
        return "", []
    if not text.strip():
        raise GitmemError(f"{setting} gave an empty answer")
    return source, [text.strip()]


def _from_command(command: str, prompt: str) -> str:
    pipe = subprocess.PIPE
    # In a group of its own, so that what the shell started can be ended with it.
    with subprocess.Popen(
        command, shell=True, stdin=pipe, stdout=pipe, stderr=pipe, process_group=0
    ) as process:
        try:
            out, err = process.communicate(prompt.encode(errors="replace"), _TIMEOUT_S)
        except subprocess.TimeoutExpired:
            raise GitmemError(f"hyde.command gave no answer in {_TIMEOUT_S:.0f} seconds") from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        said = decode(err).strip().rpartition("\n")[2][:200]
        raise GitmemError(f"hyde.command exited with {process.returncode}: {said}".rstrip(": "))
    return decode(out, "the answer of hyde.command")


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The question and the key go to the address that the user set, and no further."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def _from_endpoint(url: str, model: str, prompt: str, redactor: Redactor) -> str:
    if not url.lower().startswith(("http://", "https://")):
        raise GitmemError("hyde.url takes an address that starts with http:// or https://")
    if "/chat/completions" not in url:
        url = url.rstrip("/") + "/chat/completions"
    body: dict[str, object] = {"messages": [{"role": "user", "content": prompt}]}
    if model:
        body["model"] = model
    key = os.environ.get("GITMEM_HYDE_KEY", "").strip()
    status, received = _post(url, key, body | {"max_tokens": 120, "temperature": 0})
    if status in (400, 422):  # reasoning models refuse those two
        status, received = _post(url, key, body)
    if status >= 300:
        reason = _reason(received).replace(key, "…") if key else _reason(received)
        reason = " ".join(redactor.text(reason).split())[:300]
        raise GitmemError(f"hyde.url gave no answer: HTTP Error {status}: {reason}".rstrip(": "))
    try:
        return str(json.loads(received)["choices"][0]["message"]["content"] or "")
    except (ValueError, LookupError, TypeError, RecursionError):
        raise GitmemError("hyde.url's reply is not an OpenAI-compatible chat completion") from None


def _post(url: str, key: str, body: dict[str, object]) -> tuple[int, bytes]:
    headers = {"Content-Type": "application/json"}
    if key:
        headers["Authorization"] = f"Bearer {key}"
    try:
        request = urllib.request.Request(url, json.dumps(body).encode(), headers)
        try:
            reply = urllib.request.build_opener(_NoRedirects).open(request, timeout=_TIMEOUT_S)
        except HTTPError as refusal:
            reply = refusal
        with reply:
            return reply.status, reply.read(_MAX_REPLY)
    except (OSError, HTTPException) as error:
        raise GitmemError(f"hyde.url gave no answer: {error}") from None
    except ValueError:  # its message could quote the key
        raise GitmemError("hyde.url or GITMEM_HYDE_KEY is malformed") from None


def _reason(received: bytes) -> str:
    """What the server says of its refusal."""
    try:
        error = json.loads(received)["error"]
        return str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, LookupError, TypeError, RecursionError):
        return decode(received)


def _first_hits(question: Question) -> list[str]:
    first = Answer("", question.plan, [])
    question.fuse(_FIRST_HITS, first, by_rank=False)
    events = question.snapshot.events(found.seq for found in first.ranked)
    return [f"{event.title}\n{event.text}".strip() for event in events]


def _distinctive(
    question: Question, texts: list[str], unwanted: list[str]
) -> list[prose.WeightedTerm]:
    """The words that are rare in the memory and common among these texts."""
    words = [word for text in texts for word in dict.fromkeys(analysis.words(text))]
    counts = Counter(map(analysis.stem, words))
    known = {term.stems for term in question.terms} | {(analysis.stem(w),) for w in unwanted}
    wanted = [QueryTerm((w,), "stem") for w in words if w.isalpha() and w not in prose.STOP_WORDS]
    found = prose.terms(question.snapshot, wanted, _WEIGHT)
    new = [term for term in found if term.importance and term.stems not in known]
    return sorted(new, key=lambda term: -term.importance * counts[term.stems[0]])[:_TERMS]
