"""How many inferred decisions are real, in the model-labelled sample beside this file.

Give it clones of the repositories that the sample names; commits that none has are passed over.
"""

import subprocess
import sys
from pathlib import Path

from gitmem import Event
from gitmem_decisions import inferred


def commit_in(clones, id):
    for clone in clones:
        command = ["git", "-C", clone, "show", "--name-only", "--format=%s%x00%b%x00", id]
        shown = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if not shown.returncode:
            subject, body, files = shown.stdout.split("\0")
            return Event("commit", subject, body, files=files.strip().split("\n"))
    return None


def main(clones):
    lines = Path(__file__).with_suffix(".txt").read_text().splitlines()
    labels = []
    for _, id, label in (line.split() for line in lines if not line.startswith("#")):
        if (commit := commit_in(clones, id)) and inferred.decisions(commit):
            labels.append(label)
    print(f"{labels.count('yes')} of {len(labels)} inferred decisions are real; the target is 80%")
    return not labels or labels.count("yes") < 0.8 * len(labels)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
