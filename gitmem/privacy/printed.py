"""Secrets that are known only by the command that printed them: `printenv DB_PASSWORD`."""

from __future__ import annotations

from gitmem.base import lazy_re as re
from gitmem.privacy.names import FAINT, LIKELY, POSSIBLE, SURE
from gitmem.privacy.scan import Scan, line_end
from gitmem.privacy.values import is_secret, is_uuid, stands_out, unquoted

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gitmem.privacy.scan import Span

# These print secrets, whatever those are called.
_PRINTERS = (
    "op read", "op item get", "pass show", "gopass show", "bw get", "lpass show", "kv get",
    "vault read", "sops -d", "sops --decrypt", "sops decrypt", "gpg -d", "gpg --decrypt",
    "ansible-vault view", "ansible-vault decrypt", "--with-decryption", "kms decrypt",
    "openssl rand", "pwgen", "consul keygen", "wg genkey", "wg genpsk",
    "keyring get", "secret-tool lookup", "credentials:show", "batch-get-secret-value", "age -d",
    "age --decrypt", "account keys list", "account keys renew", "cosmosdb keys list",
)  # fmt: skip
_PROGRAMS = frozenset(printer.split()[0] for printer in _PRINTERS)
# A telling word among their arguments is a pattern, a test's name or a message.
_UNRELATED = frozenset((
    "grep", "rg", "ag", "egrep", "glob", "find", "fd", "ls", "git", "go", "pytest", "wc", "diff",
    "sha256sum", "sha1sum", "shasum", "md5sum", "stat", "cd", "mkdir", "rm", "test", "[", "export",
    "ssh-keygen", "ssh-add", "task", "agent", "websearch", "webfetch",
))  # fmt: skip
_GETTERS = frozenset((
    "printenv", "echo", "printf", "get", "read", "output", "access", "show", "cat", "jq", "yq",
    "-w", "lookup", "-r",
))  # fmt: skip
_LISTINGS = frozenset(("list", "ls", "name", "create", "set", "put", "delete", "add", "login"))
# A secret that a command is given says nothing of what it prints: a variable, a header, a flag.
_GIVEN = r"\$|[A-Z_]++=|[\w-]++: |--(?!show|reveal|with|include|secret|field|query)[a-z-]++(?:=|$)"
_MAX_ARGUMENTS = 50
_FEW_LINES = 3
_PROMPT = r"(?m)^[^\s$]{0,60}+ ?\$ (.++)\n((?:(?![^\s$]{0,60}+ ?\$ |```).++\n?)++)"
_RAN = r"```sh\n(.++)\n```\n\nThis produced the following result:\n```\n((?:(?!```).++\n?)++)"


def may_print(command: str, scan: Scan) -> bool:
    """A quick test. `scan` is of a text that holds the command."""
    if scan.names or b"secret" in scan.words:
        return True
    return not _PROGRAMS.isdisjoint(command.split())


def in_output(command: str, output: str) -> list[Span]:
    if not output or not may_print(command, Scan(command)):
        return []
    sureness = _asks_for(command)
    return list(_values(output, sureness)) if sureness else []


def in_sessions(scan: Scan) -> Iterator[Span]:
    """The same in a pasted terminal session, and in Gemini's report of a `!` command."""
    text = scan.text
    for sign, pattern in (("$ ", _PROMPT), ("```sh\n", _RAN)):
        done = 0
        while (at := text.find(sign, done)) >= 0:
            start, done = text.rfind("\n", 0, at) + 1, line_end(text, at + len(sign))
            line = text[at + len(sign) : done]
            if may_print(line, Scan(line)) and (run := re.compile(pattern).match(text, start)):
                at, done = run.span(2)
                yield from ((at + first, at + last) for first, last in in_output(run[1], run[2]))


def _asks_for(command: str) -> int:
    """SURE if it fetches one secret, and less if it has to do with secrets."""
    from gitmem.privacy import shell

    sureness = 0
    for step in shell.shell_steps(command):
        words = [step.program, *step.arguments[:_MAX_ARGUMENTS]]
        if step.program in ("grep", "rg") and ("cut " in command or "awk " in command):
            sureness = max(sureness, min(_of_words(words), POSSIBLE))
        elif step.program.lower() not in _UNRELATED or "credential" in words:
            sureness = max(sureness, _of_words(words))
    return sureness


def _of_words(words: list[str]) -> int:
    if words[0] in ("docker", "podman") and {"exec", "cat", "printenv"}.isdisjoint(words):
        return 0  # it prints ids
    line = " ".join(word[:300] for word in words)
    if words[0] in ("echo", "printf"):
        words = [words[0], *re.findall(r"\$\{?(\w++)(?![:+])", line)]
    elif not re.search(r"\b(?:echo|print|log)", line):
        words = [word for word in words if not re.match(_GIVEN, word)]
    scan = Scan(" ".join(word[:300] for word in words if "[REDACTED:" not in word))
    names = [name for name in scan.names if scan.text[name[0] : name[1]] not in ("auth", "login")]
    degree = max((name[2] for name in names), default=0)
    asked = set(scan.folded.decode().split())
    if degree == SURE and (asked.isdisjoint(_GETTERS) or not asked.isdisjoint(_LISTINGS)):
        degree = LIKELY
    if ".metadata" in line:
        return 0
    return max(degree, LIKELY) if any(f" {one} " in f" {line} " for one in _PRINTERS) else degree


def _values(output: str, sureness: int) -> Iterator[Span]:
    from gitmem.privacy.structures import generated_in

    lines = output.split("\n")
    is_short = len(output.strip().split("\n")) <= _FEW_LINES
    at = 0
    for line in lines:
        words = line.split()
        if len(words) == 1 and not line.lstrip().startswith(('{"', '["')):
            value = unquoted(words[0])
            is_alone = sureness == SURE and len(output.split(None, 1)) == 1
            if _is_whole_answer(value, sureness, is_alone):
                yield at + line.index(value), at + line.index(value) + len(value)
                words = []
        if words and (sureness > FAINT or "value" in line.lower() or "Plaintext" in line):
            yield from (
                (at + start, at + end) for start, end in generated_in(line, anywhere=is_short)
            )
        at += len(line) + 1


def _is_whole_answer(value: str, sureness: int, is_alone: bool) -> bool:
    if re.match(r"[A-Za-z_][a-z_]{3,}=[^=]|[A-Z_]{4,}=[^=]", value):
        return False
    if is_alone and len(value) >= 4 and not re.match(r"[a-z.]++/|\d{1,5}$", value):
        return is_secret(value, SURE)
    if is_uuid(value):
        return sureness >= LIKELY
    return stands_out(value) and (sureness >= POSSIBLE or len(value) >= 20)
