"""Secrets with no shape of their own, known by the name that they are assigned to.

`password: hunter2` and `password: add a reset form` differ only in the value, so the less a name
and its syntax promise a secret, the more the value must look like one.
"""

from __future__ import annotations

from gitmem.base import lazy_re as re
from gitmem.privacy.names import FAINT, LIKELY, POSSIBLE, SURE
from gitmem.privacy.values import (
    is_scrambled,
    is_secret,
    is_uuid,
    looks_random,
    stands_out,
    unquoted,
)

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gitmem.privacy.scan import Scan, Span

_SEPARATORS = (
    # `=`, `:=`, `=>`, `: str =` or `:`, perhaps after the name's closing quote and bracket
    r"""(?:\\{0,3}["'])?\]?[ \t]{0,40}+"""
    r"(?:(?:: [A-Za-z&|\[\] ]{1,30}? )?[:?]?=>?(?!=)|:(?!:))[ \t]{0,40}+",
    r"""["'], ?(?=["'])""",  # two arguments of a call
    r">(?=[^<\n]{1,200}+</)",  # XML
    r"</key>\s{0,40}+<string>(?=[^<\n]{1,200}+</)",  # a property list
    r" is:? | ",
)
_SEPARATOR = rf"(?:{'|'.join(_SEPARATORS)})(?=\S)"
_QUOTED = (
    r'''(?s)[bruN]?(?:"""(.*?)(?:"""|\Z)|\'\'\'(.*?)(?:\'\'\'|\Z)|\\"((?:[^\\\n]++|\\[^"])*+)'''
    r"""|"((?:[^"\\\n]++|\\.)*+)|'((?:[^'\\\n]++|\\.|'')*+)|`([^`\s]*+)(?=`))"""
)
_BARE = r"""(?:[^\s"'`\\]++|\\[^nr"\s]|["'](?=\w))*+"""
_BLOCK = r"[|>][+-]?\r?\n([ ]++)(\S[^\r\n]*+(?:\r?\n\1[^\r\n]++)*+)"
# Several words are a passphrase, and no sentence, if they lack the small words of one.
_PASSPHRASE = (
    r"(?m)(?:(?!(?:the|an?|of|to|for|if|is|or|and|in|with|pass\w*+)\b)"
    r"[a-z\d]++ ?){2,12}(?=\r?$)"
)
_CLOSED = (
    r"""(?:"{3}|'{3}|\\?["'`])(?:(?:[,;.)}\]/>]++["'`]?[,;)]?)?(?:\s|$|\\n)"""
    r"""|[)}\]]*+(?:,\{?\\?"[\w.-]++\\?":|[;,&]\w{3,}=))"""
)
_NEXT_SETTING = r"[;&,][A-Za-z][a-z]{2,}+(?:[_. -]?[A-Za-z]{2,}+){0,4}="
_LIST = r"""[\[{]+(["'])[\w+/=.-]++\1[,:\]]"""
_GLANCE = 200  # how much of a value is read to judge it; this keeps the time linear
_LONGEST = 8192  # of a generated value
_LEADS = ("ENV ", "WITH ", "ENCRYPTED ", " set ", "setx ", "setenv ", "#define ")
_LINKS = ("is", "to", "was", "as", "=", "->", "=>")


def assigned(scan: Scan) -> Iterator[Span]:
    """Where the values of password-like names are."""
    text, done = scan.text, 0
    for start, end, sureness in scan.names:
        if start < done or not _may_have_value(text, end, sureness):
            continue
        name = _Name(text, start, end, sureness)
        if span := name.secret():
            yield span
            done = span[1]


def _may_have_value(text: str, end: int, sureness: int) -> bool:
    """A quick test that rules out most prose and code, and a line that is masked already."""
    if sureness == FAINT:
        return max(map(len, text[end : end + 100].split(None, 3)[:3]), default=0) >= 20
    if sureness == SURE or text.startswith(("=", ":"), end):
        return text[end : end + 24].lstrip(":= ").partition("\n")[0] != "[REDACTED:password]"
    for word in text[end : end + 100].split(None, 7)[: 7 if sureness == LIKELY else 3]:
        if len(word) >= 7 and not word.strip(".,:;()`'\"").replace("_", "").isalpha():
            return True
        if len(word) >= 16 and word.strip("\"',").isalpha():
            return True
    return False


class _Name:
    """A password-like `name`, what `lead`s up to it on its line, and its `separator`."""

    def __init__(self, text: str, start: int, end: int, sureness: int) -> None:
        self.text, self.end, self.at = text, end, end
        self.lead = text[max(start - 80, 0) : start].replace("\\n", "\n").rpartition("\n")[2]
        self.name = text[max(start, end - 80) : end]
        self.separator = ""
        self.sureness = sureness

    def secret(self) -> Span | None:
        if self.lead.rpartition(" ")[2].rpartition("=")[2].lstrip("\"'[(").startswith("arn:"):
            return None
        if self.lead.endswith("/") and self.text.startswith(":", self.end):  # `/etc/passwd: denied`
            return None
        return self._generated() or self._assigned() or self._nearby()

    def _generated(self) -> Span | None:
        """A generated password may hold quotes, brackets and signs, so only a space ends it."""
        text = self.text
        ahead = text[self.end : self.end + 44]
        rest = ahead.removeprefix('"').removeprefix("'").lstrip(" \t")
        if not (self.name.startswith("--") and ahead.startswith(" ")):
            if not rest.startswith((":", "=")):
                return None
            rest = rest[1:].lstrip(" \t")
        at = self.end + len(ahead) - len(rest)
        if self.sureness < POSSIBLE or not rest or rest[0].isspace():
            return None
        if not is_scrambled(self._run(at, _GLANCE)):
            return None
        quoted = re.compile(_QUOTED).match(text, at, at + _LONGEST)
        if quoted and re.compile(_CLOSED).match(text, quoted.end()):
            return None
        run = self._run(at, _LONGEST)
        is_password = self.sureness == SURE or self.name.lower() in ("pwd", "pw")
        if (
            not (is_password or stands_out(run))
            or _is_code(run.strip("`,"))
            or re.match(_LIST, run)
        ):
            return None
        if len(run) > 2 and run[0] == run[-1] and run[0] in "\"'":
            return at + 1, at + len(run) - 1
        return at, at + len(run)

    def _run(self, at: int, most: int) -> str:
        """Up to a space, the next setting, or the quote that closes one before the name."""
        run = self.text[at : at + most].split(None, 1)[0]
        if run.isalnum():
            return run
        for quote in "\"'`":
            if self.lead.count(quote) % 2 and not self.text.startswith(quote, self.end):
                inner = run.rstrip(",;.)]}")
                closer = "\\" + quote if "\\" + quote in self.lead else quote
                run = inner.removesuffix(closer) if inner.endswith(closer) else run
        if cut := re.compile(_NEXT_SETTING).search(self.text, at + 1, at + len(run) + 30):
            before = self.text[at : cut.start()]
            if self.lead.endswith((cut[0][0], "?")) or re.fullmatch(r"[\w+/=%.~-]++", before):
                run = run[: len(before)]
        # In a string, a plain value ends at a quote or an escaped line break.
        plain = re.match(r"""[\w+/=%.~-]{12,}+(?=\\n|\\?["'][,}\]])""", run)
        return plain[0] if plain and len(run) > 32 else run

    def _assigned(self) -> Span | None:
        text = self.text
        if not (text[self.end : self.end + 1] in "\\\"']\t :?=<>" and self._find_separator()):
            return None
        at, sureness = self.at, self._sureness()
        if not sureness:
            return None
        if self.separator == ">" or self.separator.startswith("<"):
            end = text.index("</", at)
            return (at, end) if is_secret(text[at:end], sureness) else None
        if text[at] in "|>" and sureness == SURE and (block := re.compile(_BLOCK).match(text, at)):
            return block.span(2)
        if glance := re.compile(_QUOTED).match(text, at, at + _GLANCE):
            if not self._is_quoted_secret(glance[glance.lastindex or 0], sureness):
                return None
            whole = re.compile(_QUOTED).match(text, at) or glance
            return whole.span(whole.lastindex or 0)
        is_nested_setting = self.lead.isspace() and self.separator == ": "
        if is_nested_setting and self.name.lower().endswith(("password", "passphrase")):
            words = re.compile(_PASSPHRASE).match(text, at)
            if words and " " in words[0]:
                return words.span()
        if self._is_bare_secret(self._bare(at + _GLANCE), sureness):
            return at, at + len(self._bare(len(text)))
        return None

    def _find_separator(self) -> bool:
        if found := re.compile(_SEPARATOR).match(self.text, self.end):
            self.separator, self.at = found[0], found.end()
        return found is not None

    def _sureness(self) -> int:
        """The name's certainty, as the syntax around it alters that."""
        name, lead, separator, sureness = self.name, self.lead, self.separator, self.sureness
        if separator == ">":
            return sureness if lead.endswith("<") else 0
        if separator == " " and not name.startswith("-"):  # a Dockerfile, .netrc or a setting
            is_directive = name in ("requirepass", "masterauth") and not lead.strip()
            is_netrc = lead.split()[-2:-1] == ["login"] and name == "password"
            is_set = lead.endswith(_LEADS) and (not name.isalpha() or name.isupper())
            return SURE if is_directive else sureness if is_netrc or is_set else 0
        if separator.startswith(" is") or "," in separator:
            is_defined = sureness == SURE and "," in separator and lead[:-1].endswith("define(")
            return SURE if is_defined else LIKELY if sureness == SURE else min(sureness, POSSIBLE)
        if sureness == LIKELY and separator == "=" and self._is_parameter():
            return LIKELY if name.endswith(("auth", "credentials")) else SURE
        return sureness

    def _is_parameter(self) -> bool:
        """Whether this is a flag, or part of a URL or a connection string."""
        return self.name[0] == "-" or self.lead.endswith(("?", "&", ";"))

    def _is_quoted_secret(self, value: str, sureness: int) -> bool:
        if value[:1] in " ),;" and not is_scrambled(value):  # as in `input("Password: ")`
            return False
        is_label = value[:1].isupper() and value.lower().rstrip(":") == self.name.lower()
        if self.name in ("pwd", "pass", "pw") and len(value) >= 6 and "," not in self.separator:
            sureness = SURE if value.isalnum() else sureness
        return not is_label and is_secret(value, sureness)

    def _bare(self, limit: int) -> str:
        """The value, if it has no quotes. In a URL or a connection string it ends sooner."""
        stop = {"?": "&", "&": "&", ";": ";"}.get(self.lead[-1:], "")
        found = re.compile(_BARE.replace(r"[^\s", rf"[^\s{stop}")).match(self.text, self.at, limit)
        return found[0].rstrip(",;.)}]") if found else ""

    def _is_bare_secret(self, value: str, sureness: int) -> bool:
        if not is_secret(value, sureness) or re.match(r"[\[(=]|--|[-&*!]+[A-Za-z_]+$", value):
            return False
        after = self.text[self.at + len(value) : self.at + len(value) + 4]
        in_call = self.lead.endswith(("(", ", ")) or after.startswith((",", ")"))
        in_shell = self.name.isupper() or self._is_parameter()
        if self.separator == "=" and (in_shell or not in_call) and not self.lead.endswith("("):
            return not re.match(r"[A-Za-z_.]++[(\[]|self\.", value) and "self." not in self.name
        if _is_expression(value) or ((in_call or "=" in self.separator) and _is_variable(value)):
            return False
        return looks_random(value) or (not in_call and self._is_lone_word(value, after))

    def _is_lone_word(self, value: str, after: str) -> bool:
        """Whether a plain word is the whole value of a setting, not a sentence or a type."""
        if "-" in self.name and after.startswith(("'", '"')):  # a header in a command
            return True
        starts = not self.lead.strip(" \t+-0123456789→") or self.name.startswith("-")
        starts = starts or self.separator == " " or value.isdecimal()
        ends = after[:1] in ("", "\r", "\n") or after.startswith((" #", " -", "\\n"))
        joint = "(?:_[a-z]+|[A-Z][a-z]+)" if "=" in self.separator else "[A-Z][a-z]+"
        is_name = re.fullmatch(f"[A-Za-z][a-z]*+(?:{joint})+", value)
        return starts and ends and len(value) >= 4 and not is_name

    def _nearby(self) -> Span | None:
        """A generated value in the next cell or line, or at the end of `password for a is:`."""
        text = self.text
        ahead = text[self.end : self.end + _GLANCE]
        at, previous, skipped = 0, "", 0
        for word in ahead.split(None, 9)[: 9 if self.sureness >= LIKELY else 3]:
            start = ahead.index(word, at)
            gap, at = ahead[at:start], start + len(word)
            if not word.strip("\"'`:=|│*([-,") and skipped < 9:  # only a border or a bracket
                previous = word if start else previous + word
                continue
            is_next = not skipped and start > 0
            if "\n" in gap and not previous.endswith((":", "[", "-")):
                return None
            if not start and word[0] in "(=:" and "(" in word[:2]:  # `setPassword("…")`
                is_next = word.lstrip("=:(").startswith(('"', "'"))
                start, word = start + word.index("(") + 1, word.partition("(")[2]
            value = unquoted(word)
            if (is_next or previous.endswith(":") or previous in _LINKS) and self._fits(
                value, is_next
            ):
                start += self.end + word.index(value)
                whole = text[start : start + _LONGEST].split(None, 1)[0]
                return start, start + len(value if at < len(ahead) else whole)
            if "\n" in gap or (self.sureness < LIKELY and not word.rstrip(":").isdigit()):
                return None
            previous, skipped = word, skipped + 1
        return None

    def _fits(self, value: str, is_next: bool) -> bool:
        if is_next and self.sureness >= LIKELY and is_uuid(value):
            return True
        if self.sureness == FAINT:
            return is_secret(value, FAINT) and len(value) != 40  # a commit's id, or a fingerprint
        if self.sureness == POSSIBLE and is_next and is_uuid(value):
            return "_" in self.name
        if value.startswith("(") and value.strip("().,").isalnum():  # a commit's id
            return False
        is_setting = "\\n" in value or re.match(r"[a-z_]{4,}=.", value)
        return stands_out(value) and not (is_setting or _is_code(value))


def _is_code(value: str) -> bool:
    """Whether a value that is not much like words is code all the same: `cfg.db_pw`, `${PW}`."""
    name = r"(?:[a-z_]++(?:[A-Z][a-z]++)*+|(?:[A-Z][a-z]++)++|[A-Z_]++)\d?"
    inside = r"""\[(?:[a-z_]++|\d++)\]|\((?:[a-z_]++\d?)?(?:[,)]|$)|[(\[]["'][\w.-]++["'][)\]]?"""
    code = rf"[&*$]?{name}(?:(?:\.|->|::){name}|{inside})++[,;)]*+"
    code += r"|[a-z][a-z\d_.]++\([a-z\d_\[\]:.,]*+\);?"
    return bool(re.fullmatch(rf"""{code}|["']?\$(?:\{{\w++\}}|{name})["']?""", value))


def _is_expression(value: str) -> bool:
    """Whether this is a call, a subscript, a generic type or an attribute."""
    name = r"[A-Za-z_]\w{0,24}+"
    return bool(
        re.match(r"[A-Za-z_][\w.:>?-]*+!?(?:[(\[<](?![\w!@#$%^&*]*\d[!@#$%^&*])|\($)", value)
        or re.fullmatch(rf"{name}(?:(?:\??\.|->|::){name})++!?", value)
    )


def _is_variable(value: str) -> bool:
    """Whether this is named as code names a secret: `password`, `db_password2`, `token_v2`."""
    stem = r"(?:pass(?:w(?:or)?d|phrase|code)?|pwd?|secret|token|key|auth|credentials?)"
    return re.fullmatch(rf"(?i)(?:[a-z\d]*+_)*{stem}\d?(?:_[a-z]++\d{{0,2}})*+", value) is not None
