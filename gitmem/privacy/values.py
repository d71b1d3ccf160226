"""Whether a value looks like a secret, or like a word, a variable, code or a sentence."""

from __future__ import annotations

from functools import lru_cache
from itertools import pairwise

from gitmem.base import lazy_re as re
from gitmem.privacy.names import FAINT, LIKELY, POSSIBLE, SURE

_PLACEHOLDER = (
    r"(?s)\W*+|[xX.*]{3,}+|(?i:your[_ -].*)|\[[A-Za-z_ ]++\]|<.*>|<[a-z]++"
    r"|\$[A-Z_][A-Z_\d]*+|\$[a-z_]++|\$\d|\$[{(].*|\$env:.*|%\w++%"  # variables
    r"|[#%]?\{.*|%(?:\(\w++\))?[sr]"  # templates
    r"|(?:~|\.\.?)/.*|(?:/[a-z._-]++){2}.*"  # where a secret is kept
    r"|(?:[~^]|[<>]=?)\d{1,3}+(?:\.[\dx]{1,3}+){1,2}"  # a package's version
)
_PLACES = ("http://", "https://", "op://", "arn:", "ENC[")  # say where a secret is, or hide it
_NOT_GENERATED = (*_PLACES, "sha256:", "SHA256:", "sha512-")
_WORDS = frozenset((
    "none", "null", "nil", "undefined", "true", "false", "yes", "no", "on", "off", "str", "string",
    "bytes", "bool", "boolean", "int", "number", "any", "text", "object", "required", "optional",
    "unset", "empty", "redacted", "hidden", "masked", "inherit", "include", "value", "option",
    "options", "flag", "flags", "argument", "arguments", "parameter", "parameters", "switch",
    "tokens", "header", "headers", "scheme", "authentication", "sensitive", "missing", "enabled",
    "disabled",
))  # fmt: skip
_SMALL_WORDS = frozenset((
    "the", "is", "are", "was", "be", "not", "must", "should", "cannot", "your", "required",
    "invalid", "too", "incorrect", "expired",
))  # fmt: skip
# Each letter, and those that usually follow it in English and in code.
_USUAL = (
    "aabcdfgiklmnprstuvyz baceijlorsuy cacefhiklorstu dabdeilorsuy eabcdefghilmnopqrstuvwxy"
    " faefgilorstuy gaeghilmnorsu haeiortu iabcdefgklmnoprstvxz jaeosuw kaeipsu ladefilopstuvy"
    " mabeilmopsu nacdefghiklnostuvy oabcdefgiklmnoprstuvwx padehiloprstuwy qlu"
    " rabcdefgiklmnoprstuvy sacehiklmopqstuwy tacdefhilmoprstuwxy uabcdefgilmnprst vaeio"
    " wadehinorst xceipt yeilopst ze"
)
_FOLLOWERS = {letters[0]: letters[1:] for letters in _USUAL.split()}
_ODD_SIGNS = "!#%&*+;<=>?@\\^`|~"  # rare inside a name, a path or a call
_JUDGED = 64  # characters of a value
_HEX = "0123456789abcdef"


def is_secret(value: str, sureness: int) -> bool:
    """Whether a string under a name of that `certainty` is a secret."""
    if sureness == SURE:
        return is_scrambled(value) or (is_literal(value) and not is_sentence(value))
    if sureness == LIKELY:
        if is_generated(value):
            return True
        is_long_word = len(value) >= 20 and value.isalnum() and value.isascii()
        return (is_long_word or (len(value) >= 7 and looks_random(value))) and is_literal(value)
    if sureness == POSSIBLE:
        return is_generated(value) or is_uuid(value)
    if sureness == FAINT and len(value) >= 20:
        plain = value.translate(str.maketrans("", "", "+/=_-"))
        start, dash, _ = value.partition("-")  # `Linux-pip-…` names an entry in a cache
        return (
            plain.isalnum()
            and stands_out(value)
            and not (dash and start[1:].islower() and start.isalpha())
        )
    return False


def is_literal(value: str) -> bool:
    """Whether this is a value itself, not a variable, a placeholder or the path of a file."""
    if value.lower() in _WORDS or value.startswith(_PLACES):
        return False
    return (value.isalnum() and value[:3].lower() != "xxx") or (
        is_scrambled(value) or not re.fullmatch(_PLACEHOLDER, value)
    )


def is_sentence(value: str) -> bool:
    """Whether this is a label or a message, such as `This field is required.`"""
    words = value.split()
    if len(words) < 2 or any(map(is_scrambled, words[:8])):
        return False
    if words[0].istitle() and (words[-1].islower() or value.endswith((".", ":", "?"))):
        return True
    return not _SMALL_WORDS.isdisjoint(value.lower().rstrip(".!").split()[1:]) or (
        words[0].lower() in ("invalid", "must", "the", "cannot")
    )


def looks_random(value: str) -> bool:
    """Whether a value mixes its characters as words, numbers and names do not."""
    if len(value) < 6 or " " in value or not value.isascii():
        return False
    if is_generated(value):
        return True
    if re.fullmatch(r"(?i)(?:(?:[a-z]++|oauth2|base64|sha\d++|utf8|v\d)(?:[_-]|$))++", value):
        return re.search(r"(?:[a-z][A-Z]{2,}+[a-z]{1,3}+.{0,9}?){2}", value) is not None
    return re.search(r"[A-Za-z]\d|\d[A-Za-z]|[A-Za-z][_-]\d{3}|\w[!@#$%^*]\w", value) is not None


def is_scrambled(value: str) -> bool:
    """Whether it is more like random characters than like words. Enough under a sure name."""
    return len(value) >= 8 and _oddness(value[:_JUDGED]) > (0.1 if len(value) < 12 else -0.1)


def is_generated(value: str) -> bool:
    """Whether it is plainly random characters."""
    least = 0.2 if len(value) < 20 else 0.1
    return len(value) >= 10 and _oddness(value[:_JUDGED]) > least and not is_uuid(value)


def stands_out(value: str) -> bool:
    """Whether it is generated, and not in the way of a commit's id, a time or a pod's name."""
    if not is_generated(value):
        return False
    if not value.strip(_HEX + "."):
        return len(value) >= 16 and "." not in value
    if re.match(r"\d\d:\d\d:|[a-z][a-z-]{3,}+/[a-z]{4}", value):  # a time, or a path
        return False
    start, dash, _ = value.partition("-")
    return not (dash and (start.isdigit() or (start.isalpha() and value.islower())))


def unquoted(word: str) -> str:
    """A word without the quotes around it, and what follows them."""
    inner = word.rstrip(",;.)]}")
    if len(inner) > 2 and inner[0] in "\"'`" and inner[-1] == inner[0]:
        return inner[1:-1]
    return inner if inner.isalnum() else word


def is_uuid(value: str) -> bool:
    return len(value) == 36 and value[8:24:5] == "----" and not value.lower().strip(_HEX + "-")


@lru_cache(1024)
def _oddness(value: str) -> float:
    """How unusual its neighbouring characters are: about -0.7 in code, and 1 in random text."""
    if " " in value or not value.isascii() or value.startswith(_NOT_GENERATED):
        return -1
    if "[REDACTED:" in value or not value.strip("xX*.#_-"):
        return -1
    score, run = 0.0, 0  # letters since a word began
    for one, other in pairwise(value):
        run = run + 1 if one.isalpha() else 0
        if one.isalpha() and other.isalpha():
            if one.islower() and other.isupper():
                score += 2 if run < 3 else 0.5
                run = 0
            elif one.isupper() and other.islower() and run > 1:
                score += 1.2
                run = 1
            else:
                score += -1 if other.lower() in _FOLLOWERS[one.lower()] else 1.7
        elif one.isalnum() and other.isalnum():
            score += 0.1 if one.isdigit() and other.isdigit() else 1.5
        elif one != other and (other in _ODD_SIGNS or (other == "$" and one.isalnum())):
            score += 1.5
        elif not one.isalnum() and other.isalnum() and one not in "._-/":
            score += 0.5
    return score / len(value)
