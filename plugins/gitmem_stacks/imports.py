"""The packages that a source file imports, by the names that people call them."""

import re
from collections.abc import Callable, Iterator

from gitmem import decode
from gitmem_stacks.names import canonical

_MAX_BYTES = 200_000
_JAVA_PREFIXES = ("com", "org", "io", "net", "dev", "github", "apache", "google")


def _python(source: str) -> Iterator[str]:
    source = re.sub(r'"""(?s:.*?)(?:"""|\Z)', "", source)  # examples in docstrings
    yield from re.findall(r"(?m)^[ \t]*from +(\w+)[\w.]* +import\b", source)
    for listed in re.findall(r"(?m)^[ \t]*import +([\w., ]+)", source):
        yield from re.findall(r"(?:^|,) *(\w+)", listed)


def _javascript(source: str) -> Iterator[str]:
    source = re.sub(r"(?m)^[ \t]*(?://|/?\*).*", "", source)
    pattern = r"""\b(?:from|import|(?:require|import) ?\()\s{0,20}['"](@?[\w-][\w@:./-]*)['"]"""
    for path in re.findall(pattern, source):
        first, *rest = re.split("[/:]", path)
        yield first.removeprefix("@")
        if first[0] == "@" and rest:
            yield f"{first}/{rest[0]}"


def _go(source: str) -> Iterator[str]:
    for block in re.findall(r'(?m)^import *(\([^)]*|[\w. ]*"[^"\n]*")', source):
        for path in re.findall(r'(?m)^[\w.( \t]*"([^"\n]+)"', block):
            host, *rest = re.sub(r"[/.]v\d+\b", "", path).split("/")
            yield path
            if "." not in host:
                yield host
            else:  # on a forge, the owner comes before the name
                yield from rest[1:2] if host.startswith(("git", "bitb", "golang.")) else rest[:1]


def _rust(source: str) -> Iterator[str]:
    pattern = r"(?m)^[ \t]*(?:(?:pub(?:\(\w+\))? )?use (?:::)?|extern crate |#\[(?=\w+::))(\w+)"
    return (name for name in re.findall(pattern, source) if name not in ("crate", "self", "super"))


def _java(source: str) -> Iterator[str]:
    for path in re.findall(r"(?m)^import +(?:static +)?([\w.]+)", source):
        yield from [part for part in path.split(".") if part not in _JAVA_PREFIXES][:1]
        yield from re.findall(r"^com\.fasterxml\.(\w+)", path)


def _ruby(source: str) -> Iterator[str]:
    yield from re.findall(r"""(?m)^[ \t]*(?:require|gem)[ (]+['"]([\w-]+)""", source)
    # Rails loads its classes automatically, so its files rarely `require` it.
    if re.search(r"< (?:Application(?:Record|Controller|Job)|ActiveRecord::)|\bRails\.", source):
        yield "rails"


READERS: dict[str | None, Callable[[str], Iterator[str]]] = {
    "python": _python,
    **dict.fromkeys(("javascript", "typescript", "vue", "svelte"), _javascript),
    "go": _go,
    "rust": _rust,
    **dict.fromkeys(("java", "kotlin", "scala"), _java),
    "ruby": _ruby,
}


def imports(language: str | None, content: bytes, name: str) -> bool:
    """Whether a source file in this language imports the package `name`."""
    source = decode(content[:_MAX_BYTES])
    if language != "ruby" and name.partition("-")[0] not in source.lower():
        return False
    return name in map(canonical, READERS[language](source))
