"""Secrets in structured output, where the telling name is beside the value or above it."""

from __future__ import annotations

from gitmem.base import lazy_re as re
from gitmem.privacy.names import FAINT, LIKELY, MARKS, POSSIBLE, STEMS, SURE, certainty, words_of
from gitmem.privacy.scan import line_end
from gitmem.privacy.values import is_generated, is_secret, stands_out, unquoted

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gitmem.privacy.scan import Scan, Span

_VALUE_KEYS = (b"value", b"default", b"result", b"plaintext", b"computed")  # also as an ending
_SCALAR = r"""(?:"((?:[^"\\\n]++|\\.)*+)"|'([^'\n]*+)'(?![^\s,;/)}\]>])|\\"([^\\\n]*+)\\"|(\S++))"""
_VALUE = r"""\\?["']?(?: {0,20}+[:=][ \t]{0,20}+|>(?=([^<\n]++)</))""" + _SCALAR
_NAME_FIELD = (
    r"""(?i)(?:name|key|id|label|variable|output)\\?["']? *+[:=>]? *+\\?["']?([\w./:-]++)"""
)
_HEADING = r"""(?<![\w.-])([\w.-]++)\\?["']?\s*+[:=]?\s*+$"""
_MARKED = r"""(?i)(?:sensitive|secret|masked|secured)["']? *+[:=] *+true|SecureString|CONCEALED"""
_CLUES = (*STEMS, *MARKS)
_ABOUT = frozenset((
    "id", "ids", "uid", "arn", "name", "version", "etag", "accessor", "fingerprint", "digest",
    "sha", "hash", "checksum", "commit", "public", "thumbprint", "kid", "client", "sid", "user",
    "username",
))  # fmt: skip
_REACH = 400  # characters of a record, on either side of its value
_DATA = r"""(?m)^([^\n\w"]{0,40}+(?:\d++[→\t] *+)?)"?(?:data|stringData)"?:[ {]*+\r?$"""
_HEADING_SIGNS = str.maketrans("", "", " \t|│,_-")
_LONGEST_BLOCK = 2000
_CELL = r"[^\s|│,]++(?: [^\s|│,]++)*+"


def in_any(scan: Scan) -> list[Span]:
    found = list(_in_columns(scan))
    if any(name[2] > FAINT for name in scan.names) or not scan.words.isdisjoint(MARKS):
        found += [*_beside(scan), *_in_manifests(scan), *_within(scan)]
    return found


def _beside(scan: Scan) -> Iterator[Span]:
    """The `value` of a record whose name is telling, or which is marked as sensitive."""
    text, done = scan.text, 0
    keys = filter(scan.folded.__contains__, _VALUE_KEYS)
    for start, end in sorted({span for key in keys for span in scan.words_with(key)}):
        if not scan.folded.endswith(_VALUE_KEYS, start, end):
            continue
        if start < done or text[end : end + 22].lstrip("\\\"' ")[:1] not in (":", "=", ">"):
            continue
        around = scan.folded[max(start - _REACH, 0) : end + _REACH]
        if not any(clue in around for clue in _CLUES):
            continue
        if not (found := re.compile(_VALUE).match(text, end)):
            continue
        group = 1 if found[1] else found.lastindex or 0
        before = text[max(start - _REACH, done) : start]
        done = found.end(group)
        if len(found[group]) < 4:
            continue
        sureness = _of_record(before, text[start:end], text[done : done + _REACH])
        is_bare_code = group == 5 and not (text[done : done + 1] in "\r\n" and ":" in found[0][:3])
        if is_secret(found[group], min(sureness, POSSIBLE) if is_bare_code else sureness):
            yield found.span(group)


def _of_record(before: str, key: str, after: str) -> int:
    """The certainty of the record that ends `before` a value and goes on `after` it."""
    before = re.split(r"\n\s*\n", before)[-1]
    start = max((one.start() for one in re.finditer(r"[{}]|- |/>|<\w++ ", before)), default=0)
    fields = before[start:] + " " + re.split(r"[{}]|/>|\n\s*(?:- |\n|$)", after, maxsplit=1)[0]
    if re.search(_MARKED, fields) or (key == "result" and "random_password" in before):
        return SURE
    named = re.findall(_NAME_FIELD, before[start:])[-2:]
    if before[start : start + 1] in ("{", "-"):
        named = re.findall(_NAME_FIELD, fields)
    if before.startswith("{", start) and (heading := re.search(_HEADING, before[:start][-100:])):
        named.append(heading[1])
    return max((certainty(name.replace("/", "_")) for name in named), default=0)


def _in_manifests(scan: Scan) -> Iterator[Span]:
    """Every value under `data` or `stringData` of a Kubernetes Secret."""
    if not ("Secret" in scan.text and "kind" in scan.text):
        return
    text, done = scan.text, 0
    kinds = [(one.start(), one[1]) for one in re.finditer(r'kind\\?"?: ?\\?"?(\w++)', text)]
    if not any(kind == "Secret" for _, kind in kinds):
        return
    for block in re.finditer(_DATA, text):
        if block.start() >= done and _kind_at(text, block.start(), kinds) == "Secret":
            for span in _under(text, block.end() + 1, len(block[1])):
                yield span
                done = span[1]
    for block in re.finditer(r'"(?:data|stringData)\\?": ?\{([^{}\n]++)\}', text):
        if _kind_at(text, block.start(), kinds) == "Secret":
            for one in re.compile(r':\s?\\?"([^"\\]++)').finditer(text, *block.span(1)):
                if is_secret(one[1], SURE):
                    yield one.span(1)


def _kind_at(text: str, at: int, kinds: list[tuple[int, str]]) -> str:
    """The nearest kind in the same document. kubectl sorts keys, so it may come after the data."""
    from bisect import bisect

    index = bisect(kinds, (at, ""))
    for place, kind in sorted(kinds[max(index - 1, 0) : index + 1], reverse=True):
        between = text[at : min(place, at + 20_000)] or text[max(place, at - 20_000) : at]
        if "apiVersion" not in between and "\n---\n" not in between:
            return kind
    return ""


def _under(text: str, at: int, depth: int) -> Iterator[Span]:
    """The values on the lines from `at` on that are indented more than `depth`."""
    row = re.compile(r"""([^\n\w".]*+(?:\d++[→\t] *+)?)(?:"?[\w.-]++"?:(?: ++|(?=\r?\n)))?(.*+)""")
    while at < len(text) and (found := row.match(text, at)) and len(found[1]) > depth:
        value = unquoted(found[2].rstrip())
        if is_secret(value, SURE):
            start = found.start(2) + found[2].index(value)
            yield start, start + len(value)
        at = found.end() + 1


def _in_columns(scan: Scan) -> Iterator[Span]:
    """Generated values under a table's heading such as `Password`."""
    text, done = scan.text, 0
    for start, end, _ in scan.names:
        if start < done or text[end : end + 1] not in " \t|│,\r\n":
            continue
        first, done = text.rfind("\n", 0, start) + 1, line_end(text, start)
        heading = text[first:done].strip()
        if len(heading) > 300 or "(" in heading or "=" in heading or "." in heading:
            continue
        has_cells = any(map(heading.__contains__, ("  ", "\t", "|", "│", ",")))
        if not (has_cells and heading.translate(_HEADING_SIGNS).isalpha()):
            continue
        cells = re.findall(_CELL, heading)
        columns = {at: degree for at, cell in enumerate(cells) if (degree := certainty(cell))}
        while columns and done < len(text):
            end = line_end(text, done + 1)
            row = list(
                re.compile(_CELL.replace(",", "" if "," not in heading else ",")).finditer(
                    text, done + 1, end
                )
            )
            is_rule = end > done + 1 and not text[done + 1 : end].strip("-+=|:─┼├┤ \r")
            if len(row) != len(cells) and not is_rule:
                break
            for at, degree in () if is_rule else columns.items():
                value = row[at][0]
                if (
                    is_generated(value)
                    if degree >= LIKELY
                    else len(value) > 19 and stands_out(value)
                ):
                    yield row[at].span()
            done = end


def _within(scan: Scan) -> Iterator[Span]:
    """Generated values in a list or a block under a telling name, or on the line of a sure one."""
    text, done = scan.text, 0
    for start, end, sureness in scan.names:
        if start < done or sureness == FAINT:
            continue
        opening = text[end : end + 8].lstrip("\"'").replace(" ", "").replace("\r", "")
        if opening.startswith((":[", "=[", ":{", "={")):
            closer = text.find("]" if opening[1] == "[" else "}", end, end + _LONGEST_BLOCK)
            done = max(closer, end)
            first = text.index(opening[1], end)
            done = max(done, first)
        elif opening.startswith(":\n"):
            first, done = end, _block_end(text, start)
        elif sureness == SURE:
            first = max(text.rfind("\n", max(start - _REACH, 0), start) + 1, start - _REACH, done)
            done = first + len(text[first : end + _REACH].partition("\n")[0])
            yield from _mixed(text, first, done)
            continue
        else:
            continue
        for line in text[first:done].split("\n"):
            if max(map(len, line.split()), default=0) >= 10:
                yield from ((first + a, first + b) for a, b in generated_in(line))
            first += len(line) + 1


def _block_end(text: str, at: int) -> int:
    """The end of the lines that are indented under the one at `at`."""
    before = text[max(at - 80, 0) : at].rpartition("\n")[2]
    end = line_end(text, at)
    if not before.strip(" -"):
        while text.startswith((" " * (len(before) + 1), " " * len(before) + "- "), end + 1):
            end = line_end(text, end + 1)
    return end


def _mixed(text: str, start: int, end: int) -> Iterator[Span]:
    """Words of digits and of letters in both cases, unless they have a name of their own."""
    previous = ""
    for word in text[start:end].split():
        value = word.strip("\"'`(),;.")
        if len(value) >= 12 and value.isalnum() and not previous.endswith((":", "=")):
            is_mixed = value not in (value.lower(), value.upper()) and not value.isalpha()
            if is_mixed and _ABOUT.isdisjoint(words_of(previous[-60:])[-1:]) and stands_out(value):
                at = text.index(value, start)
                yield at, at + len(value)
        previous = word


def generated_in(line: str, *, anywhere: bool = False) -> Iterator[Span]:
    """The generated values of `name: value` and of a table's row, unless the name says id."""
    name = ""
    for found in re.finditer(r'"((?:[^"\\]++|\\.)*+)"|([\w.-]{3,}+)=(?=[^\s=])|[^\s"]++', line):
        group = found.lastindex or 0
        value = found[group]
        is_last = group == 1 or anywhere or not line[found.end() : found.end() + 9].strip(" |│\r")
        if is_last and stands_out(value) and not value.startswith(("{\\", "[{")):
            if certainty(name) or _ABOUT.isdisjoint(words_of(name[-60:])[-1:]):
                yield found.span(group)
        elif value.strip(":=|│,{}[] "):
            name = value
