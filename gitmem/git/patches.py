"""The lines that commits, or the work tree, add and remove."""

import codecs
from collections.abc import Collection, Iterator
from typing import NamedTuple

from gitmem.base import times
from gitmem.base.text import decode_exactly
from gitmem.git.repo import Repo

WORK_TREE = ""  # stands for a commit's id

FORMAT = (
    "-p", "-U0", "-M", "-l1000", "--no-ext-diff", "--no-textconv", "--ignore-submodules",
    "--src-prefix=a/", "--dst-prefix=b/",
)  # fmt: skip
_DRIVERS = (
    "ada", "bash", "bibtex", "cpp", "csharp", "css", "dts", "elixir", "fortran", "fountain",
    "golang", "html", "ini", "java", "kotlin", "markdown", "matlab", "objc", "pascal", "perl",
    "php", "python", "r", "ruby", "rust", "scheme", "tex",
)  # fmt: skip
# No hunk's heading is read, and finding them by a language's pattern takes a third of git's time.
NO_HEADINGS = tuple(word for name in _DRIVERS for word in ("-c", f"diff.{name}.xfuncname=^"))
# Without these, glibc gives each large file's memory back to the system, and asks for it again.
_KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(64 << 20), "MALLOC_MMAP_THRESHOLD_": str(8 << 20)}
MANY_DIFFS = {**_KEEP_MEMORY, "LC_ALL": "C"}  # the environment for a git that makes them
_HEADER = "--format=commit %H %at %ct %P"


class Line(NamedTuple):
    number: int
    text: str
    hunk: int


class FilePatch(NamedTuple):
    """`path` is empty for a deleted file, and `old_path` for a new one."""

    old_path: str
    path: str
    removed: list[Line]
    added: list[Line]


class Patch(NamedTuple):
    """Times are in seconds. A merge adds only what none of its parents has, and removes nothing."""

    commit: str
    parents: list[str]
    author_time: int
    time: int
    files: list[FilePatch]

    def file(self, path: str) -> FilePatch:
        none = FilePatch(path, path, [], [])
        return next((file for file in self.files if file.path == path), none)


def of_commits(repo: Repo, commits: Collection[str], paths: Collection[str] = ()) -> list[Patch]:
    """With `paths`, only what happened to those files."""
    if not commits:
        return []
    options = ("--stdin", "--always", "--root", "-r", "-c", "--encoding=UTF-8", _HEADER)
    given = "".join(f"{commit}\n" for commit in commits).encode()
    output = repo.git("diff-tree", *options, *FORMAT, "--", *paths, input=given)
    patches = []
    for part in decode_exactly(b"\n" + output).split("\ncommit ")[1:]:
        header, _, rest = part.partition("\n")
        commit, authored, committed, *parents = header.strip().split(" ")
        dates = (int(authored or 0), int(committed or 0))
        patches.append(Patch(commit, parents, *dates, list(parse(rest))))
    return patches


def of_work_tree(repo: Repo, head: str | None) -> Patch:
    """What is not committed yet, in the files that git tracks."""
    output = repo.git("diff-index", *FORMAT, head, "--") if head else b""
    now = times.now() // 1000
    return Patch(WORK_TREE, [head] if head else [], now, now, list(parse(decode_exactly(output))))


def unquoted(name: str) -> str:
    """A path as git prints it: in C's quotes if it is unusual."""
    if not name.startswith('"'):
        return name
    return decode_exactly(codecs.escape_decode(name[1:-1].encode(errors="surrogateescape"))[0])


def parse(text: str) -> Iterator[FilePatch]:
    for part in ("\n" + text).split("\ndiff --")[1:]:
        header, *hunks = part.split("\n@@")
        names = {row[0]: row[4:] for row in header.split("\n") if row[:4] in ("--- ", "+++ ")}
        if hunks and len(names) == 2:
            file = FilePatch(path_in_header(names["-"]), path_in_header(names["+"]), [], [])
            for count, hunk in enumerate(hunks):
                _read_hunk(file, count, hunk)
            yield file


def path_in_header(printed: str) -> str:
    """The path after `---` or `+++`. It is empty on the side that has no such file."""
    return "" if printed == "/dev/null" else unquoted(printed.removesuffix("\t"))[2:]


def _read_hunk(file: FilePatch, hunk: int, text: str) -> None:
    header, *rows = text.split("\n")
    ranges = header.lstrip("@").partition("@@")[0].split()
    old, new = (int(span[1:].partition(",")[0]) for span in (ranges[0], ranges[-1]))
    parents = len(ranges) - 1
    for row in rows:
        marks = row[:parents]
        if marks == "+" * parents:
            file.added.append(Line(new, row[parents:], hunk))
        elif marks == "-":
            file.removed.append(Line(old, row[1:], hunk))
        if not marks.startswith("\\"):
            old += "+" not in marks
            new += "-" not in marks
