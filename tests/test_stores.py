"""What users stored opens, whole, in every later release. The stores here are never changed."""

import json
import shutil
from pathlib import Path

from scratch import Scratch

STORES = Path(__file__).parent / "stores"


def test_format_1(tmp_path):
    kept = STORES / "format-1"
    Scratch(tmp_path).git("clone", "-q", kept / "history.bundle", "old")
    repo = Scratch(tmp_path / "old")
    shutil.copytree(kept / "gitmem", repo.store)
    expected = [
        json.loads(line) for line in (kept / "events.jsonl").read_text("utf-8").splitlines()
    ]
    assert repo.json("export")["events"] == expected
    assert repo.json("verify")["events"] == len(expected)

    def states(*query):
        return {hit["title"]: hit.get("status") for hit in repo.search(*query)}

    assert states("kind:commit") == {"Issue tokens that expire": None, "A dead end": "abandoned"}
    assert states("kind:decision", "status:all") == {
        "Tokens expire": "active",
        "Tokens last a day": "superseded",
        "Tokens last an hour": "active",
    }
    assert repo.titles("stolen", "kind:decision") == ["Tokens expire"]
    assert repo.search("tag:auth")[0]["anchors"][0]["state"] == "held"
    assert [prompt["session"] for prompt in repo.json("why", "auth.py:1")["prompts"]] == ["s1"]
    assert repo.json("note", "ACME-2")["title"] == "[REDACTED:pattern]"
    repo.load(
        {"kind": "note", "title": "back", "id": (kept / "gitmem/forgotten").read_text().strip()}
    )
    assert repo.titles("back") == []
