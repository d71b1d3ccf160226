"""Writing a decision in the editor that `git commit` would open."""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Iterator

from gitmem import GitmemError
from gitmem_decisions.text import decoded

_HELP = """

# Put the decision on the first line, and the reason below it. You may add:
#   Rejected: an option that was turned down
#   Supersedes: the id of a decision that this one retires
# Lines that start with "#" are ignored, and an empty text records nothing.
"""


@contextlib.contextmanager
def written(start: str) -> Iterator[str]:
    """What the user wrote. If recording it fails, the file stays and the error says where."""
    fd, path = tempfile.mkstemp(prefix="DECISION_", suffix=".txt")
    with open(fd, "w", encoding="utf-8", errors="surrogateescape") as file:
        file.write(start + _HELP)
    text = ""
    try:
        worked = _edit(path)
        with open(path, "rb") as saved:
            lines = decoded(saved.read(), path).split("\n")
        text = "\n".join(line.rstrip() for line in lines if not line.startswith("#")).strip()
        if not worked:
            raise GitmemError("the editor failed, so nothing was recorded")
        if text == start.strip():
            raise GitmemError("the decision is empty, so nothing was recorded")
        yield text
    except GitmemError as error:
        if text and text != start.strip():
            raise type(error)(f"{error}; your text is kept in {path}") from None
        os.unlink(path)
        raise
    os.unlink(path)


def _edit(path: str) -> bool:
    asked = subprocess.run(["git", "var", "GIT_EDITOR"], capture_output=True, check=False)
    if not (editor := asked.stdout.strip()):
        raise GitmemError("there is no editor: give a title, or set core.editor")
    # As git does, let the shell read the editor's own arguments, and hand it the path apart.
    edited = subprocess.run([b"sh", b"-c", editor + b' "$@"', editor, path], check=False)
    return edited.returncode == 0
