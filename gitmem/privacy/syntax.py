"""Secrets in a known syntax: key blocks, headers, SQL, URLs and connection strings."""

from __future__ import annotations

from gitmem.base import lazy_re as re
from gitmem.privacy.names import LIKELY, SURE
from gitmem.privacy.rule import Rule, apply_all
from gitmem.privacy.scan import line_end
from gitmem.privacy.values import is_generated, is_literal, is_secret, looks_random, stands_out

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gitmem.privacy.scan import Finding, Scan

KEY_HEADER = r"----[- ]BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?[- ]----"
KEY_FOOTER = KEY_HEADER.replace("BEGIN", "END")
_BASE64 = "[A-Za-z0-9+/=]"
_ESCAPED_BREAK = r"(?:\\++[nr]){1,2}"
_KEY_BODY = (
    rf"(?:(?:[^-]++|-(?!---[- ][BE]))*+{KEY_FOOTER}"
    # With no END line: some headers, the full lines, then a short one. A line may carry the marks
    # of a diff or a numbered listing.
    rf"|[\s\S]{{0,200}}?{_BASE64}{{16,}}+"
    rf"(?:[^A-Za-z]{{0,24}}?(?:{_ESCAPED_BREAK})?{_BASE64}{{40,}}+)*+"
    rf"(?:(?:\r?\n|{_ESCAPED_BREAK})[ \t\d→|-]*+{_BASE64}++(?![ ]?\w))?)"
)

_HEADER = r"""\\?["']?\]?[ \t]{0,8}[:=,][ \t]{0,8}\\?["'`]?"""
_STRING = r"""N?(?:'((?:[^'\n]++|''){1,256}+)'|\\?"([^"\n]{1,256}?)\\?")"""
_USER = r"(?<![\w.%-])[\w.%-]{1,64}+"


def _is_cookie(value: str) -> bool:
    return is_literal(value.partition("=")[2])


def _is_password(value: str) -> bool:
    return is_secret(value, SURE) and not re.fullmatch(r"[:@]\w{1,12}|\?", value)  # a parameter


def _is_no_path(value: str) -> bool:
    return stands_out(value) and not re.search(r"[a-z]{3}/|/[a-z]{3}|\\n", value)


def _is_likely(value: str) -> bool:
    return is_secret(value, LIKELY)


_RULES = (
    Rule("private-key", KEY_HEADER + _KEY_BODY, words="key", signs="PRIVATE"),
    Rule(
        "authorization",
        rf"(?i)authorization{_HEADER}(?:(?:bearer|basic|token|apikey|bot|negotiate|ntlm) ++"
        r"([\w.~+/=:|%-]++)"
        r"|(?:digest|oauth|aws4-[\w-]{1,20}) (\w++=[^\r\n]++))",
        is_literal,
        words="auth",
        signs="uthorization UTHORIZATION",
    ),
    Rule(
        "authorization",
        rf"(?i)authorization{_HEADER}(?:[a-z-]{{2,20}}+ )?([\w.+/=:~-]{{16,}}+)",
        looks_random,
        words="auth",
        signs="uthorization UTHORIZATION",
    ),
    Rule("authorization", r"(?i)bearer ([\w.~+/=-]{16,}+)", looks_random, words="bearer"),
    Rule(
        "password",
        r"(?i)(?:user|grant|role)\b[^\n;]{1,200}?\sidentified (?:with \S{1,40}+ )?(?:by|as) "
        rf"(?:password )?(?:{_STRING}|(?!random )([^\s;]++))",
        _is_password,
        words="identified",
    ),
    Rule("password", rf"IDENTIFIED (?:WITH \S++ )?BY {_STRING}", _is_password, words="identified"),
    Rule(
        "password",
        r"(?i)(?:(?:(?:create|alter) (?:role|user|login)|mysqladmin) [^\n;]{0,200}?password[ (]"
        rf"|set password(?: for \S{{1,100}}+)? ?= ?(?:password\()?){_STRING}",
        _is_password,
        words="password",
        signs="ROLE role USER user LOGIN login mysqladmin SET set",
    ),
    Rule(
        "password",
        r"""-pass(?:in|out|word)? ["']?pass:([^\s"']++)""",
        is_literal,
        words="pass",
        signs="pass:",
    ),
    Rule(
        "password",
        r"""(?i)(?:auth ?= ?[(\[]|(?:auth|login|credentials?)\()"""
        r"""(?:"[^"\n]{0,80}+"|'[^'\n]{0,80}+'|user\w*+)"""
        rf", ?{_STRING}",
        _is_password,
        words="auth cred login",
        signs="""auth=( auth=[ uth( ogin( ial( ials(""",
    ),
    Rule(
        "password", r"(?m)(?:^|> )AUTH (?:\w++ )?(\S++)\r?$", _is_likely, words="auth", signs="AUTH"
    ),
    Rule(
        "cookie",
        r"""(?i)cookie(?:\\?["']?\]?(?::| = (?=["']))| (?=["']))[ \t]{0,8}\\?["']?"""
        r"""([\w.-]{1,100}+=(?:"[^\s"]*+"|[^\s"'`\\;]++)(?:; ?[\w.-]++(?:=[^\s"'`\\;]*+)?)*+)""",
        _is_cookie,
        words="cookie",
    ),
)
_WITH_AT = (
    Rule(  # Oracle's `user/password@service`
        "url-credentials",
        r"(?:oracle:\w++:|(?:sqlplus|expdp|impdp) (?:-\w++ )?)\w++/([^\s@]++)@",
        is_literal,
        signs="oracle: sqlplus pdp",
    ),
    Rule(
        "url-credentials", _USER + r":(\S{1,256}?)@(?:tcp|unix)\(", is_literal, signs="@tcp( @unix("
    ),
)
_LOGIN = Rule(
    "url-credentials", _USER + r":(?!//)(\S{10,128}?)@(?!sha\d)[a-z][\w.-]*+[:/\s]", _is_no_path
)
_SIGNATURE = Rule(
    "url-credentials",
    r"[&?](?:sig|[\w-]{0,8}Signature)=([\w%+/=-]{16,}+)",
    looks_random,
    signs="&sig= Signature=",
)
_HASH_KINDS = frozenset(("1", "5", "6", "y", "2a", "2b", "2y", "apr1", "argon2i", "argon2id"))
_HASH = Rule("password", r"\$(?:[156y]|2[aby]|apr1|argon2id?)\$([\w$./+=,]{30,}+)")
_PGPASS = Rule("url-credentials", r"(?<=[\w*]):5432:[\w*-]++:[\w.@*-]++:(\S++)", is_literal)
_IN_URLS = (
    Rule(
        "url-credentials",
        r"""://[^\s/:"<>\[]{0,256}+:(?!\d*+[/?#,"'])"""
        r"""(?:([^\s/"<>]{1,4096})|([^\s@:"<>]{1,128}+))@(?=[\w\[$<{])""",
        is_literal,
        signs="@",
    ),
    Rule(
        "url-credentials",
        r"://[\w.%-]{0,64}+:(?!\d{2,5}/)(\S{8,128})@(?=\w)",
        is_generated,
        signs="@",
    ),
    Rule("url-credentials", r"://([\w-]{20,}+)(?::[\w-]{0,20}+)?@", looks_random, signs="@"),
    Rule(
        "url-credentials",
        r"[?&](?i:key|sig|code|app_?id|(?:x-amz-|x-goog-)?signature)=([\w%+/=-]{16,}+)",
        looks_random,
        signs="key= Key= sig= code= ignature= ppid= pp_id=",
    ),
    Rule(
        "webhook",
        r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks"
        r"|webhook\.office\.com/webhookb2)/([\w/@+-]{20,}+)"
        r"|api\.telegram\.org/bot(\d++:[\w-]{30,}+)",
        signs="hooks.slack /webhook api.telegram",
    ),
)
_BY_WORD = {word: [r for r in _RULES if word in r.words] for rule in _RULES for word in rule.words}
LABELS = {rule.name for rule in (*_RULES, *_IN_URLS)}


def secrets_in(scan: Scan) -> list[Finding]:
    """A search for one character costs next to nothing, so most rules wait for one."""
    text = scan.text
    found = _in_urls(text) if "/" in text else []
    if "@" in text:
        found += _logins(text)
    if "&" in text:
        found += apply_all([_SIGNATURE], text)
    if ":5432:" in text:
        found += apply_all([_PGPASS], text)
    if "$" in text and not _HASH_KINDS.isdisjoint(text.split("$")):
        found += apply_all([_HASH], text)
    if scan.words and (words := scan.words & _BY_WORD.keys()):
        rules = {rule for word in words for rule in _BY_WORD[word]}
        found += apply_all(sorted(rules, key=_RULES.index), text)
    return found


def _in_urls(text: str) -> list[Finding]:
    found: list[Finding] = []
    end = 0
    while (start := text.find("://", end)) >= 0:
        end = line_end(text, start)
        line = text[start:end]
        if "@" in line or "=" in line or "hook" in line or "telegram" in line:
            found += _on_line(_IN_URLS, line, start)
    return found


def _on_line(rules: Iterable[Rule], line: str, start: int) -> list[Finding]:
    return [(start + first, start + last, label) for first, last, label in apply_all(rules, line)]


def _logins(text: str) -> list[Finding]:
    """A user and a password before an `@`. Before that of an address there is no `:` or `/`."""
    found: list[Finding] = []
    at = 0
    while at := text.find("@", at) + 1:
        word = text[max(at - 300, 0) : at].rpartition(" ")[2]
        if ":" in word or "/" in word:
            start, at = text.rfind("\n", 0, at) + 1, line_end(text, at)
            line = text[start:at] + "\n"
            rules = (*_WITH_AT, _LOGIN) if ":" in word and "://" not in line else _WITH_AT
            found += _on_line(rules, line, start)
    return found
