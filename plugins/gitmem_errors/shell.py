"""A shell command line as its steps, and what its exit status says about each of them."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

_MAX_CHARACTERS = 20_000
_TOKEN = re.compile(
    r"""\#[^\n]*|(?P<redirect>(?:\d|&)?(?:>>?|<<?<?-?)(?:&[\d-])?)|(?P<operator>&&|\|[|&]?|[;&\n()])"""
    r"""|(?P<word>(?:\$\([^()]*\)|[^\s'"\\;&|()<>]|\\.|'[^']*'|"(?:[^"\\]|\\.)*+")++)""",
    re.S,
)
_QUOTED = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*+)"|\\(.)""", re.S)
_SHELLS = ("sh", "bash", "zsh", "dash")
_KEYWORDS = ("if", "then", "else", "elif", "while", "until", "for", "do", "case", "!")
_LAUNCHERS = (
    ("git", "mem", "run"), ("uv", "run"), ("poetry", "run"), ("pipenv", "run"), ("pdm", "run"),
    ("bundle", "exec"), ("pnpm", "exec"), ("npm", "exec"), ("uvx",), ("npx",), ("bunx",), ("env",),
    ("time",), ("timeout",), ("nice",), ("sudo",), ("exec",), ("xargs",), ("{",),
)  # fmt: skip
_LAUNCHER_VALUES = ("--with", "--extra", "--group", "--python", "--project", "-u")


class Step(NamedTuple):
    """One program's run. It is `vouched` for if the line can exit 0 only when it has passed.

    `piped` says that its status is lost in a pipe.
    """

    program: str
    arguments: tuple[str, ...]
    folder: str
    vouched: bool
    piped: bool


def steps(command: str, folder: str, depth: int = 0) -> list[Step]:
    """The steps, without `cd` and without launchers such as `uv run` and `python -m`."""
    parts = list(_parts(command[:_MAX_CHARACTERS]))
    whole = len(command) <= _MAX_CHARACTERS
    pipefail = any(words[0] == "set" and "pipefail" in words for words, _ in parts)
    joins = ("&&", "|") if pipefail else ("&&",)
    # A later `;`, `||` or `&` gives the line another command's status.
    last_break = max(
        (at for at, (_, after) in enumerate(parts) if after not in ("&&", "|", "")), default=-1
    )
    found, skippable = [], False
    for at, (words, after) in enumerate(parts):
        piped = after == "|" and not pipefail
        vouched = whole and at > last_break and after in (*joins, "") and not skippable
        skippable = after == "||" or (skippable and after == "|")
        while words and words[0] in _KEYWORDS:
            words, vouched = words[1:], False
        if not (words := _unwrapped(words)):
            continue
        program, *arguments = words
        if program in ("cd", "pushd"):
            folder = posixpath.normpath(posixpath.join(folder, *arguments[-1:]))
        elif depth < 3 and (script := _script(words)):
            found += [
                step._replace(vouched=step.vouched and vouched, piped=step.piped or piped)
                for step in steps(script, folder, depth + 1)
            ]
        else:
            found.append(Step(program, tuple(arguments), folder, vouched, piped))
    return found


def _parts(command: str) -> Iterator[tuple[list[str], str]]:
    """Each simple command's words, and the operator after it. A here-document is one word."""
    words: list[str] = []
    operator, redirect, document_end, at = "", "", "", 0
    while match := _TOKEN.search(command, at):
        token, at = match[0], match.end()
        if match.lastgroup == "redirect":
            redirect = "" if "&" in token[1:] else token
        elif match.lastgroup == "word" and token not in ("\\\n", "}"):
            word = _QUOTED.sub(lambda part: part[part.lastindex or 0], token)
            if redirect in ("<<", "<<-"):
                document_end = word
            elif not redirect and operator:
                yield words, operator
                words, operator = [word], ""
            elif redirect in ("", "<"):
                words.append(word)
            redirect = ""
        elif match.lastgroup == "operator" and token not in "()" and words:
            if token == "\n" and document_end:
                end = re.compile(rf"^\t*{re.escape(document_end)}$|\Z", re.M).search(command, at)
                assert end
                words.append(command[at : end.start()])
                at, document_end = end.end(), ""
            operator = operator or {"\n": ";", "|&": "|"}.get(token, token)
    if words:
        yield words, "&" if operator == "&" else ""


def _unwrapped(words: list[str]) -> list[str]:
    at, launched = 0, False
    while at < len(words):
        name = posixpath.basename(words[at])
        name = "python" if re.fullmatch(r"python[\d.]*", name) else name
        ahead = (name, *words[at + 1 : at + 3])
        if launcher := next((known for known in _LAUNCHERS if ahead[: len(known)] == known), None):
            at, launched = at + len(launcher), True
        elif ahead[:2] == ("python", "-m") or (launched and name in _LAUNCHER_VALUES):
            at += 2
        elif re.match(r"-|[\d.]+[smh]?$|\w+=" if launched else r"\w+=", words[at]):
            at += 1
        else:
            return [name, *words[at + 1 :]]
    return []


def _script(words: list[str]) -> str:
    """What `bash -lc '…'` runs."""
    if words[0] in _SHELLS and len(words) > 2 and words[1][:1] == "-" and "c" in words[1]:
        return words[2]
    return ""
