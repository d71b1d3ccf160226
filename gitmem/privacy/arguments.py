"""Secrets in a command line, known by the program and its flag: `redis-cli -a`, `sqlcmd -P`."""

from __future__ import annotations

from gitmem.base import lazy_re as re
from gitmem.privacy.names import LIKELY, SURE
from gitmem.privacy.scan import line_end
from gitmem.privacy.values import is_generated, is_scrambled, is_secret, stands_out

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gitmem.privacy.scan import Scan, Span

# The flags that take a secret after a word. With `+` the value is attached, and with `:` it is
# `user:password`, and with `=` a cookie.
# With `?` the flag has other uses, so the value must look like a secret.
_FLAGS = {
    "mysql mysqldump mysqladmin mysqlsh mysqlimport mysqlcheck mariadb mariadb-dump": "-p+",
    "7z 7za 7zr rar unrar": "-p+",
    "redis-cli valkey-cli keydb-cli redis-benchmark": "-a",
    "mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell": "-p",
    "twine rabbitmqadmin": "-p",
    "useradd usermod": "-p",
    "sshpass": "-p -p+",
    "sqlcmd bcp osql isql mosquitto_pub mosquitto_sub ipmitool zip unzip": "-P",
    "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd": "-w",
    "add-generic-password add-internet-password": "-w",
    "unlock-keychain create-keychain": "-p",
    "ssh-keygen": "-N -P",
    "openssl": "-k -K -hmac",
    "snmpwalk snmpget": "-c? -A -X",
    "nuget": "-k",
    "curl": "-b= -u: -U: --user: --proxy-user:",
    "http https xh": "-a: --auth:",
    "skopeo podman buildah etcdctl": "--creds: --src-creds: --dest-creds: --user:",
    "smbclient rpcclient": "-U: --user:",
    "login": "-p? -t? -k?",
    "auth": "-t? -k?",
    "-u --user --username": "-p? -P?",
}
_BY_WORD = {
    word.encode(): flags.split() for words, flags in _FLAGS.items() for word in words.split()
}
# In a line with one of these words, whatever looks generated is a secret.
_HANDLERS = frozenset((
    b"htpasswd", b"chpasswd", b"smbpasswd", b"add_user", b"change_password", b"authenticate_user",
    b"convertto-securestring", b"setuser", b"--password-stdin", b"--with-token",
    b"wpa_passphrase", b"create-secret", b"put-secret-value", b"update-secret", b"securestring",
    b"networkcredential", b"setbasicauth", b"httpbasicauth", b"httpdigestauth", b"basicauth",
    b"basic_auth",
))  # fmt: skip
# So it is with one of these before one of those.
_PAIRS = {
    b"secret": ("set", "create", "put", "add", "generic"),
    b"secrets": ("set", "create", "put", "add", "versions add"),
    b"user-secrets": ("set",),
    b"vault": ("login", "write", "operator", "kv put", "kv patch"),
    b"redis-cli": ("AUTH", "auth"),
    b"net": ("user", "use"),
}
_HANDLERS_AND_PAIRS = frozenset((*_HANDLERS, *_PAIRS, b"auth"))
_CLUES = frozenset((*_BY_WORD, *_HANDLERS, *_PAIRS))
_VALUE_FLAGS = ("--value", "--body", "--from-literal")
_WORD = r"""(?:"[^"\n]*+"(?!\w)|'[^'\n]*+'(?!\w))(?=[\s;,)`"']|$)|\S++"""
_ENDS = ("|", "||", "&&", ";")


def in_commands(scan: Scan) -> list[Span]:
    text, done = scan.text, 0
    lines = list(scan.lines_with(b" -", unless=b" - ")) if "-" in text else []
    if scan.words:
        for word in scan.words & _HANDLERS_AND_PAIRS:
            lines = sorted({*lines, *scan.lines_with(word)})
    found: list[Span] = []
    for start, end in lines:
        if start < done:
            continue
        if "\\" in text[max(start - 3, 0) : end]:
            start, end = _continued(text, start, end, done)
        done = end
        if words := _CLUES.intersection(scan.folded[start:end].replace(b".", b" ").split()):
            found += [(start + a, start + b) for a, b in _in_line(text[start:end], words)]
    return found


def _continued(text: str, start: int, end: int, limit: int) -> Span:
    """A line together with those that backslashes join to it."""
    while text.endswith(("\\\n", "\\\r\n"), limit, start):
        start = max(text.rfind("\n", limit, start - 1) + 1, limit)
    while text.endswith(("\\", "\\\r"), 0, end) and end < len(text):
        end = line_end(text, end + 1)
    return start, end


def _in_line(line: str, words: frozenset[bytes]) -> Iterator[Span]:
    if '", "' in line or '","' in line:  # a list of arguments
        line = line.replace('"', " ").replace(",", " ")
    programs = [word for word in words & _BY_WORD.keys() if _has_flag(word, line)]
    if programs:  # the command may be inside quotes
        yield from _after_flags(line, max(min(line.lower().find(w.decode()) for w in programs), 0))
    if not _HANDLERS.isdisjoint(words) or any(_is_pair(w, line) for w in words & _PAIRS.keys()):
        yield from _generated(line)


def _has_flag(program: bytes, line: str) -> bool:
    if program == b"curl" and "u " in line:  # its `-u` may end a cluster, as in `-su`
        return True
    return any(f" {flag.rstrip('+?:=')}" in line for flag in _BY_WORD[program])


def _is_pair(word: bytes, text: str) -> bool:
    first = word.decode()
    if word == b"redis-cli":
        return any(f" {second} " in text for second in _PAIRS[word])
    return any(f"{first} {second} " in text for second in _PAIRS[word])


def _words(line: str, start: int) -> Iterator[tuple[int, str]]:
    return ((word.start(), word[0]) for word in re.compile(_WORD).finditer(line, start))


def _after_flags(line: str, start: int) -> Iterator[Span]:
    flags: set[str] = set()
    waiting, done = "", 0
    for at, word in _words(line, start):
        if at < done or word == "\\":
            continue
        if waiting and not (word.startswith("-") and not is_generated(word)) and word not in _ENDS:
            yield from _value(line, at, waiting)
            waiting = ""
            continue
        waiting = ""
        if word in _ENDS:
            flags.clear()
        elif word.startswith("-"):
            name = "-u" if word[1:].isalpha() and word.endswith("u") and "-U:" in flags else word
            waiting = next((name + end for end in ("", ":", "?", "=") if name + end in flags), "")
            name, equals, _ = word.partition("=")
            if equals and name + ":" in flags:
                yield from _value(line, at + len(name) + 1, ":")
            elif len(word) > 2 and not waiting and word[1] != "-":
                for form in flags.intersection((word[:2] + "+", word[:2] + ":")):
                    yield from _value(line, at + 2, form)
        program = word.lstrip("\"'`$(").rpartition("/")[2].lower().removesuffix(".exe")
        if more := _BY_WORD.get(program.encode("ascii", "replace")):
            flags.update(more)
        elif program in ("ssh", "scp", "rsync"):  # what sshpass runs has a `-p` of its own
            flags.clear()


def _value(line: str, at: int, flag: str) -> Iterator[Span]:
    found = re.compile(_WORD).match(line, at, at + 4096)
    at, value = _bare(at, found[0] if found else "")
    if flag.endswith("=") and not is_secret(value.partition("=")[2], SURE):
        return
    if flag.endswith(":"):
        user, _, value = value.partition("%" if "%" in value and ":" not in value else ":")
        if value in ("", "x", "X") and stands_out(user):  # a key in the place of the user
            yield at, at + len(user)
            return
        at, value = _bare(at + len(user) + 1, value)
        if value.startswith("//") or (value.isdecimal() and user.isdecimal()):
            return
    if flag.endswith("?"):
        is_word = flag == "-p?" and " login " in line[max(at - 200, 0) : at] and value.isalpha()
        if (is_word and is_secret(value, SURE)) or (
            is_secret(value, LIKELY) and _is_no_path(value)
        ):
            yield at, at + len(value)
    elif value and is_secret(value, SURE):
        yield at, at + len(value)


def _is_no_path(value: str) -> bool:
    return stands_out(value) or not any(sign in value for sign in "/:.-")


def _bare(at: int, word: str) -> tuple[int, str]:
    """A word without its quotes, or those that close around the command."""
    if len(word) > 1 and word[0] in "\"'" and word[-1] == word[0]:
        return at + 1, word[1:-1]
    inner = word.rstrip("\"'`;),\\")
    return at, inner if inner.isalnum() or not is_scrambled(word) else word


def _generated(line: str) -> Iterator[Span]:
    """The words that look generated, also after `name=` or `user:`, and those of `--value`."""
    previous = ""
    for at, word in _words(line, 0):
        is_given = previous in _VALUE_FLAGS or ("=" in word and word.split("=")[0] in _VALUE_FLAGS)
        previous = word
        at, value = _bare(at, word)
        if flag := re.match(r"--[a-z-]++=", value):
            at, value = _bare(at + flag.end(), value[flag.end() :])
        lead = re.match(r"""(?:([\w.-]{1,40}+)[=:(](?=.{4}))?>?""", value)
        if lead and lead[0] and not is_generated(lead[1] or "") and (is_given or len(lead[0]) != 2):
            at, value = _bare(at + lead.end(), value[lead.end() :])
        if stands_out(value) or (is_given and is_secret(value, SURE)):
            yield at, at + len(value)
