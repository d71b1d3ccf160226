"""The docs say what the code does."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gitmem import hookspecs
from installing import examples
from scratch import Scratch

ROOT = Path(__file__).parent.parent


def test_the_generated_pages_are_current():
    done = subprocess.run(
        [sys.executable, ROOT / "docs/generate.py", "--check"], capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert (ROOT / "docs/git-mem.1").read_bytes().isascii()  # or man warns in an ASCII locale


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_link_leads_to_a_file_and_its_heading():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page, name)
            assert not anchor or anchor in anchors(target), (page, name, anchor)


def test_every_hook_is_in_the_guide():
    guide = (ROOT / "docs/plugins.md").read_text()
    assert [n for n in vars(hookspecs) if n.startswith("gitmem_") and f"`{n}(" not in guide] == []


def test_the_guide_leads_from_nothing_to_a_tested_filter(tmp_path):
    blocks = examples("plugins.md", "Your first plugin")
    author = Scratch(tmp_path / "plugin")
    for name, block in zip(
        ["pyproject.toml", "gitmem_ticket.py", "test_ticket.py"], blocks, strict=True
    ):
        author.write(name, block)
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-build-isolation"]
    author.run(*pip, "--target", site, ".")
    assert (
        "1 passed"
        in author.run(sys.executable, "-m", "pytest", env={"PYTHONPATH": str(site)}).stdout
    )


@pytest.mark.skipif(not shutil.which("man"), reason="man is not installed")
def test_git_mem_help_opens_the_man_page(repo):
    assert "--rehydrate" in repo.mem("--help", env={"LANG": "C"}).stdout
