"""What runs before a push."""

from gitmem.capture.worker import ring
from gitmem.git.repo import Repo


def main(arguments: list[str]) -> None:
    ring(Repo.find())
