"""Masking secrets in text and in events, before any byte is written."""

from __future__ import annotations

from functools import lru_cache

from gitmem.base import lazy_re as re
from gitmem.base.errors import GitmemError
from gitmem.privacy import printed, secrets, values, withhold
from gitmem.privacy.dotenv import DotEnv
from gitmem.privacy.names import FAINT, SURE, certainty
from gitmem.privacy.patterns import Pattern, findings
from gitmem.privacy.scan import Scan
from gitmem.privacy.syntax import KEY_FOOTER, KEY_HEADER

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    from gitmem.base.event import Event
    from gitmem.privacy.files import PrivateFiles
    from gitmem.privacy.scan import Finding

# These keys of `data` hold paths and ids, which stay usable even if a .env file has them too.
_NAMING_KEYS = ("cwd", "path", "mentions", "commit", "head", "parents")
_OUTPUT_KINDS = ("tool", "check", "edit")
_OUTPUT_KEYS = ("output", "stdout", "result", "tool_response")
_MAX_PASSES = 8
_MAX_REVEALED = 100
# An agent's words are masked before they are cut, and again as an event. These need no more.
_clean: dict[int, str] = {}  # by `id`, which is quicker than a hash of the text
_MAX_REMEMBERED = 500
_LONGEST_REMEMBERED = 32_000


class Redactor:
    """Replaces secrets with `[REDACTED:<rule>]`. Masking again changes nothing.

    `patterns` are the settings' own regular expressions; an invalid one raises GitmemError.
    `committed` are more of them, which are given up if they take too long.
    With `files`, it also withholds private files and masks the values in .env files.
    `plugin_patterns` gives the plugins' current rules. A redactor must be picklable.
    """

    def __init__(
        self,
        patterns: Sequence[str] = (),
        files: PrivateFiles | None = None,
        plugin_patterns: Callable[[], list[Pattern]] = list,
        *,
        committed: Sequence[str] = (),
    ) -> None:
        self.files = files
        self._dotenv = DotEnv(files.root) if files else None
        self._own_patterns = [Pattern(source) for source in patterns]
        self._own_patterns += [Pattern(source, trusted=False) for source in committed]
        self._plugin_patterns = plugin_patterns
        self._load_patterns()

    def for_files(self, files: PrivateFiles) -> Redactor:
        """The same rules, for another work tree."""
        other = Redactor.__new__(Redactor)
        vars(other).update(vars(self), files=files, _dotenv=DotEnv(files.root))
        return other

    def pattern_sources(self) -> list[str]:
        """The rules that settings and plugins have added."""
        return [pattern.source for pattern in self._patterns]

    def is_private(self, path: str) -> bool:
        """Whether the content of this file, named from the root, must not be stored."""
        return bool(self.files and self.files.named_in([path], [self.files.root]))

    def text(self, text: str) -> str:
        return _remembered(self._settle(text, secrets.in_text, self._patterns, self._env_secrets()))

    def output(self, text: str) -> str:
        """As `text`, for what a program printed: an unclosed `<private>` hides nothing."""
        masked = self._settle(text, secrets.in_output, self._patterns, self._env_secrets())
        return masked if "<" in masked and "<private" in masked.lower() else _remembered(masked)

    def event(self, event: Event, *, live: bool = False) -> Event:
        """The event itself if it holds nothing private, or else a masked copy.

        `live` says that it is happening now, so the files on disk are the ones that it saw.
        """
        if live and self._dotenv:
            self._dotenv.reread()
        if live and self._has_plugin_patterns:
            self._load_patterns()  # the plugin may have been edited since a server started
        try:
            if self.files:
                event = withhold.from_event(self.files, event, self.output, live)
            return self._event(event)
        except RecursionError:
            raise GitmemError("the event's data is nested too deeply") from None

    def _load_patterns(self) -> None:
        of_plugins = self._plugin_patterns()
        self._has_plugin_patterns = bool(of_plugins)
        self._patterns = of_plugins + self._own_patterns
        self._own_labels = frozenset(pattern.label for pattern in self._patterns)

    @property
    def _labels(self) -> set[str]:
        return _with_built_in(self._own_labels)

    def _env_secrets(self) -> Sequence[str]:
        return self._dotenv.secrets() if self._dotenv else ()

    def _name(self, name: str) -> str:
        """As `text`, but a value from .env stays: an address or a branch is often there too."""
        return self._settle(name, secrets.in_text, self._patterns, ())

    def _event(self, event: Event) -> Event:
        strings = [
            event.title, event.author or "", event.branch or "", event.session or "", *event.tags,
            *event.files,
        ]  # fmt: skip
        keys: list[object] = []
        if event.data:
            _gather(event.data, strings, keys)
        command = event.data.get("command", event.title if event.kind == "tool" else None)
        is_clean = _clean.pop(id(event.text), None) is not None
        rest = "\n\n".join(strings if is_clean else [*strings, event.text])
        scan, has_secret = _scanned_before(rest) if is_clean else _scanned(rest)
        if isinstance(command, str) and event.text and printed.may_print(command, scan):
            event = self._without_printed(event, command)
        left_out = event.text if is_clean else ""
        if not (has_secret or any(map(_is_telling, keys)) or self._has_own_clue(rest, left_out)):
            return event
        is_output = event.kind in _OUTPUT_KINDS or "derived_from" in event.data
        mask = self.output if is_output else self.text
        opener = _left_open(event.title, event.text)
        if is_output and opener.startswith("<") and "</private" not in event.text.lower():
            opener = ""
        masked = event.replace(
            title=mask(event.title),
            text=mask(opener + event.text).removeprefix(opener) if event.text else "",
            author=event.author and self._name(event.author),
            branch=event.branch and self._name(event.branch),
            session=event.session and self._name(event.session),
            tags=[self.text(tag) for tag in event.tags],
            files=[self._settle(path, secrets.tokens, [], ()) for path in event.files],
            data=self._data(event.data, "", mask),
        )
        return event if masked == event else masked

    def _without_printed(self, event: Event, command: str) -> Event:
        """Without the secrets that only its command shows to be such."""
        if not printed.may_print(command, Scan(command)):
            return event
        command = self._settle(command, secrets.in_output, [], ())
        revealed: set[str] = set()

        def masked(output: str) -> str:
            if not printed.in_output(command, output):
                return output
            output = self.output(output)  # any other label says more
            spans = printed.in_output(command, output)
            revealed.update(output[start:end] for start, end in spans[:_MAX_REVEALED])
            return _apply(output, [(*span, "password") for span in spans], self._labels)

        data = {
            key: masked(value) if key in _OUTPUT_KEYS and isinstance(value, str) else value
            for key, value in event.data.items()
        }
        text, title = masked(event.text), event.title
        if "derived_from" in data:  # the title of an error quotes the output
            found = _occurrences(sorted(revealed), title)
            title = _apply(title, [(*finding[:2], "password") for finding in found], self._labels)
        changed = event.replace(title=title, text=text, data=data)
        return event if changed == event else changed

    def _has_own_clue(self, one: str, other: str) -> bool:
        """Whether a value from .env is in either text, or a pattern may match."""
        for clue in self._env_secrets():
            if clue in one or clue in other:
                return True
        if not self._patterns:
            return False
        return any(pattern.clue in one or pattern.clue in other for pattern in self._patterns)

    def _data(self, value: Any, name: str, mask: Callable[[str], str]) -> Any:
        """A JSON value, masked. `name` is the key that it lies under."""
        if isinstance(value, dict):
            inherited = name if certainty(name) == SURE else ""
            beside = _name_beside(value)
            members: dict[Any, Any] = {}
            for key, member in value.items():
                shown = self.text(key) if isinstance(key, str) else key
                if shown != key and (shown in members or shown in value):
                    shown = f"{shown} {len(members)}"  # two masked keys must not become one
                under = beside if beside and str(key).lower() == "value" else str(shown)
                members[shown] = self._data(member, inherited or under, mask)
            return members
        if isinstance(value, (list, tuple)):
            items = [self._data(item, name, mask) for item in value]
            return items if isinstance(value, list) else tuple(items)
        if isinstance(value, str):
            is_name = name in _NAMING_KEYS or (_is_path(value) and value not in self._env_secrets())
            value = self._name(value) if is_name else mask(value)
        elif type(value) is not int:
            return value
        rule = _rule_of_key(name, str(value))
        return _mask(rule) if rule and not _is_mask(str(value), self._labels) else value

    def _settle(
        self,
        text: str,
        find: Callable[[Scan], list[Finding]],
        patterns: list[Pattern],
        env_secrets: Sequence[str],
    ) -> str:
        """Mask until nothing changes: a mask can alter what its neighbours look like."""
        for _ in range(_MAX_PASSES):
            found = findings(patterns, text) if patterns else []
            if found is None:
                return _mask("timeout")
            found += find(Scan(text))
            if not (found or env_secrets):
                return text
            found.sort(key=lambda finding: finding[2] == "pattern")  # any other label says more
            masked = _apply(text, found, self._labels)
            if masked == text:
                masked = _apply(text, _occurrences(env_secrets, text), self._labels)
            if masked == text:
                return text
            text = masked
        return _mask("timeout")


@lru_cache(16)
def _with_built_in(labels: frozenset[str]) -> set[str]:
    return {*secrets.labels(), "pattern", "timeout", "env", *labels}


def _scanned(text: str) -> tuple[Scan, bool]:
    scan = Scan(text)
    return scan, bool(secrets.in_text(scan))


# The turns of a conversation have the same author, branch and session.
_scanned_before = lru_cache(4)(_scanned)


def _remembered(masked: str) -> str:
    if len(_clean) >= _MAX_REMEMBERED:
        _clean.clear()
    if len(masked) <= _LONGEST_REMEMBERED:
        _clean[id(masked)] = masked
    return masked


def _is_path(value: str) -> bool:
    return ("/" in value or "." in value) and not any(sign in value for sign in " \n=@:")


def _occurrences(known: Sequence[str], text: str) -> list[Finding]:
    found = []
    for secret in known:
        end = 0
        while (start := text.find(secret, end)) >= 0:
            end = start + len(secret)
            found.append((start, end, "env"))
    return found


@lru_cache(1024)
def _is_telling(key: object) -> bool:
    """Whether a key of `data` can make a secret of a value."""
    folded = str(key).lower()
    return folded.endswith(("authorization", "cookie", "value")) or certainty(str(key)) > FAINT


def _name_beside(record: dict[Any, Any]) -> str:
    """The telling name in a record such as `{"name": "DB_PASSWORD", "value": …}`."""
    for key, name in record.items():
        if key == "sensitive" and name is True:
            return "secret"
        if key in ("name", "Name", "key", "Key") and isinstance(name, str) and certainty(name):
            return name
    return ""


def _rule_of_key(name: str, value: str) -> str | None:
    """The rule by which a value in `data` is a secret because of its key."""
    header = name.lower().replace("_", "-").rpartition("-")[2]
    if header in ("authorization", "cookie"):
        return header if values.is_literal(value) else None
    sureness = certainty(name)
    return "password" if sureness > FAINT and values.is_secret(value, sureness) else None


def _gather(container: Any, strings: list[str], keys: list[object]) -> None:
    """Collect every string of a JSON object or array, keys too."""
    if isinstance(container, dict):
        keys += container
        container = (*container, *container.values())
    for value in container:
        if isinstance(value, str):
            strings.append(value)
        elif isinstance(value, (dict, list, tuple)):
            _gather(value, strings, keys)


def _left_open(title: str, text: str) -> str:
    """The private tags or key header that the title opens and does not close."""
    if "private" not in title.lower() or text.startswith(title.rstrip(".… ")):
        return ""  # a title cut from the text opens nothing that the text does not
    from gitmem.privacy.sections import private_sections

    depth = max((depth for _, depth in private_sections(title)), default=0)
    header = re.search(KEY_HEADER, title)
    if not depth and header and not re.search(KEY_FOOTER, title):
        return "" if _mask("private-key") in text else header[0] + "\n"
    return "<private>" * depth


def _apply(text: str, found: list[Finding], labels: set[str]) -> str:
    """Replace each run of overlapping findings, and earlier masks, with one mask."""
    if not found:
        return text
    pieces = []
    done = 0
    # The sort is stable, so of equal spans an earlier mask wins, and then the first rule.
    for start, end, name in sorted([*_masks(text, labels), *found], key=lambda f: (f[0], -f[1])):
        if start == end:
            continue
        if start >= done:
            pieces += [text[done:start], _mask(name)]
        done = max(done, end)
    return "".join(pieces) + text[done:]


def _mask(name: str) -> str:
    return f"[REDACTED:{name}]"


def _is_mask(text: str, labels: set[str]) -> bool:
    return text[10:-1] in labels and text == _mask(text[10:-1])


def _masks(text: str, labels: set[str]) -> Iterable[Finding]:
    if "[REDACTED:" not in text:
        return ()
    found = re.finditer(r"\[REDACTED:([a-z0-9-]++)\]", text)
    return [(*match.span(), match[1]) for match in found if match[1] in labels]
