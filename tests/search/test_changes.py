"""The index of changes, with git as the judge."""

import fcntl
import os
import random
import subprocess

import pytest

from gitmem import Memory
from gitmem.base.event import commit_event_id
from gitmem.git import changes as diffs
from gitmem.git.repo import Repo
from gitmem.index.changes import erasing, filler
from gitmem.index.changes.folder import ChangesFolder
from gitmem.index.changes.table import Table, new_document
from gitmem.workspace import changes
from gitmem.workspace.workspace import Workspace
from installing import install

NAMES = ["alpha", "Alpha", "alpha_beta", "_beta", "betaGamma", "x1", "größe", "commit", "diff"]
TOKEN = "ghp_" + "a1B2" * 9


def history(repo, *commits):
    """Each commit is a message and its files, in one process. None deletes a file."""
    stream = b""
    for at, (message, files) in enumerate(commits):
        when = 1_600_000_000 + at * 86_400
        stream += b"commit refs/heads/main\ncommitter T <t@example.com> %d +0000\n" % when
        stream += b"data %d\n%b\n" % (len(message), message.encode())
        for path, content in files.items():
            if content is None:
                stream += b"D %b\n" % path.encode()
            else:
                data = content.encode(errors="surrogateescape")
                stream += b"M 100644 inline %b\ndata %d\n%b\n" % (path.encode(), len(data), data)
    subprocess.run(["git", "fast-import", "--quiet"], input=stream, cwd=repo.path, check=True)
    repo.git("reset", "-q", "--hard")


def titles(memory, query, **options):
    return [hit.event.title for hit in memory.search(query, limit=200, **options)]


def random_commits(rng):
    def line():
        words = rng.choices([*NAMES, "one", "two", "9x1"], k=rng.randint(1, 3))
        return rng.choice(["", "", "++ ", "-- "]) + rng.choice([" ", ".", "(", "_", "-"]).join(
            words
        )

    files = {}
    for number in range(60):
        changed = {}
        for path in rng.sample(["a.py", "b c.txt", "d/é.c", "e", "f.md"], 2):
            lines = files.setdefault(path, [line() for _ in range(8)])
            lines.insert(rng.randrange(len(lines)), rng.choice([line(), lines.pop()]))
            lines[rng.randrange(len(lines))] = line()
            lines.append(line())
            changed[path] = rng.choice(["\n", "\n", "\n", "\r\n"]).join(lines) + rng.choice(
                ["", "\n"]
            )
        if rng.random() < 0.3:
            changed[f"moved{number}"] = changed[path] if rng.random() < 0.7 else None
            changed[path] = None
            del files[path]
        yield f"c{number}", changed


def test_the_filters_find_what_git_finds(repo, either_git):
    history(repo, *random_commits(random.Random(11)))
    repo.git("checkout", "-q", "-b", "side", "HEAD~3")
    repo.commit("side", {"side.py": "alpha\n", "link": "x1 Alpha\n"})
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-edit", "side")
    (repo.path / "link").unlink()
    (repo.path / "link").symlink_to("x1")
    repo.commit("now a link")

    def git(*options):
        return set(repo.git("log", "--no-merges", "-M", "--format=%s", *options).splitlines())

    with Memory.open(repo.path) as memory:
        for name in NAMES:
            added, removed = (set(titles(memory, f"{f}:{name}")) for f in ("added", "removed"))
            assert added and removed
            assert added | removed == git("--pickaxe-regex", rf"-S\b{name}\b"), name
            held = set(titles(memory, f"code:{name}"))
            assert held - {"now a link"} == git(rf"-G\b{name}\b") - {"now a link"}, name
        assert "now a link" in titles(memory, "removed:Alpha")


@pytest.fixture
def story(repo):
    history(
        repo,
        ("Start", {"app.py": "import os\n"}),
        ("Speed up", {"app.py": "import os\n\n# Sockets are dear, so reuse them\nwarm_pool = 1\n"}),
        ("Talk of warm_pool, and code:137", {"notes.txt": "hello\n"}),
        ("Use it", {"use.py": "print(warm_pool)\n"}),
        ("Tidy", {"app.py": "import os\n", "use.py": "print()\n"}),
    )
    with Memory.open(repo.path) as memory:
        yield memory


def test_a_name_and_a_question_find_the_changes(story, repo):
    talk = "Talk of warm_pool, and code:137"
    assert titles(story, "added:warm_pool") == ["Use it", "Speed up"]
    assert titles(story, "removed:warm_pool") == ["Tidy"]
    assert titles(story, "added:warm_pool -file:use.py") == ["Speed up"]
    assert titles(story, "added:warm") == titles(story, "added:Warm_pool") == []
    assert titles(story, "code:137") == titles(story, "warm_pool") == [talk]
    assert titles(story, "warm_pool", mode="smart") == ["Speed up", "Tidy", "Use it", talk]
    assert titles(story, "why was warm_pool removed", mode="smart")[0] == "Tidy"
    assert titles(story, "why do we reuse a socket?", mode="smart")[0] == "Speed up"
    assert story.search("added:warm_pool")[1].to_dict()["changed_lines"] == [
        {"path": "app.py", "line": 4, "sign": "+", "text": "warm_pool = 1"}
    ]
    assert "use.py:1 - print(warm_pool)" in repo.mem("search", "removed:warm_pool").stdout
    paged = {"GIT_PAGER_IN_USE": "true", "TERM": "xterm", "GIT_DIFF_OPTS": "-u3"}
    assert repo.search("added:warm_pool", env=paged) == repo.search("added:warm_pool")


def test_an_ordinary_word_is_a_name_if_it_is_written_as_code(repo):
    history(
        repo,
        ("Start", {"app.py": "def move(): ...\nold_name = 1\n"}),
        *((f"Write {n}", {f"{n}.md": "Keep in sync\n"}) for n in range(11)),
        ("Add sync", {"cli.py": "def sync(): ...\n"}),
        ("Tidy", {"app.py": "import os\n"}),
        ("Say why move was removed from app", {"notes.txt": "hello\n"}),
        ("Say who added move", {"notes.txt": "bye\n"}),
    )
    with Memory.open(repo.path) as memory:
        for question, expected in {
            "why was move removed": ["Say why move was removed from app"],
            "why was `move` removed": ["Tidy"],
            "why was app.move() removed?": ["Tidy"],
            "what happened to `move`": ["Tidy"],
            "why was `move` removed from `app`": ["Tidy"],
            "why was old_name removed from `app`": ["Tidy"],
            "who added move()": ["Start"],
            "when was `sync` added": ["Add sync", "Write 0"],  # common, so perhaps only prose
            "sync": ["Add sync"],
            "`sync`": ["Write 0"],
        }.items():
            assert titles(memory, question, mode="smart")[: len(expected)] == expected, question


def test_context_names_the_files_of_like_changes_as_head_has_them(story, repo):
    repo.git("mv", "app.py", "main.py")
    repo.commit("Move", {"use.py": None})
    assert story.context("reuse the sockets")["files"][0]["path"] == "main.py"
    assert {file["path"] for file in story.context("warm_pool")["files"]} == {
        "main.py",
        "notes.txt",
    }


def test_a_plugin_keeps_its_filter(repo, site):
    source = (
        "@hookimpl\ndef gitmem_filters():\n"
        "    return [Filter('code', 'of ours', lambda value, _: Match('kind', value))]\n"
    )
    install(site, source)
    repo.commit("Start", {"a.py": "other\n"})
    done = repo.mem("search", "code:commit")
    assert "Start" in done.stdout and "warning" not in done.stderr


def test_what_is_private_or_no_source_stays_out(repo):
    body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
    key = "-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----\nafter_key\n".format
    skipped = [".env", "own/a.py", "uv.lock", "package-lock.json", "gen/a.py", "vendor/a.c"]
    marks = "gen/** linguist-generated\nvendor/** linguist-vendored=true\n"
    history(
        repo,
        ("Skipped", dict.fromkeys(skipped, "hidden_name\n") | {"a.bin": "\0 hidden_name"}),
        ("Marks", {".gitattributes": marks, "conf.yml": key(body)}),
        ("Rotate", {"conf.yml": key(body[::-1])}),
        ("Leak", {"a.py": f"client = connect('{TOKEN}') # caf\udce9\n"}),
    )
    with Memory.open(repo.path) as memory:
        assert titles(memory, "code:hidden_name") == ["Skipped"]
        memory.set_config("capture.exclude", ["own/"])
        for name in ("hidden_name", TOKEN, body, body[::-1], "REDACTED"):
            assert titles(memory, f"code:{name}") == []
        assert len(list(repo.store.glob("derived/changes-*/meta.json"))) == 1
        (line,) = memory.search("added:connect")[0].changed_lines
        assert line["text"] == "client = connect('[REDACTED:github-token]') # caf\ufffd"
        assert memory.search("added:after_key")[0].changed_lines[0]["line"] == 4
        repo.write(".gitattributes", "")
        memory.index()
        assert titles(memory, "code:hidden_name") == ["Skipped"]


def segment_files(repo):
    return {path: path.read_bytes() for path in repo.store.glob("derived/changes-*/[0-9a-f]*")}


@pytest.mark.parametrize("killed", [False, True])
def test_a_forgotten_commit_leaves_nothing_and_takes_nothing_else(story, repo, killed):
    (hit,) = story.search("added:Sockets")
    before = segment_files(repo)
    repo.mem("note", "A quokka")
    repo.mem("forget", "--yes", "--text", "quokka")
    assert segment_files(repo) == before
    if killed:
        crash = {"GITMEM_CRASH_AT": "changes.after_delete"}
        repo.mem("forget", "--yes", hit.event.id, env=crash, status=None)
        repo.mem("stats")
    else:
        story.forget([hit.event.id])
    after = segment_files(repo)
    assert not before.keys() & after.keys()
    table = Table.open(str(next(iter(after)).parent))
    assert len(table.commits()) == 4 and not table.count("added", "Sockets")
    assert titles(story, "added:warm_pool") == ["Use it"]


def test_a_commit_is_erased_from_a_segment_too_large_to_be_merged_unasked(repo):
    repo.mem("note", "Start")
    folder = ChangesFolder(Repo.find(str(repo.path)).store, "rules")
    table, rng = folder.create(), random.Random(1)
    commits = sorted(rng.randbytes(rng.choice([20, 32])).hex() for _ in range(20_000))
    for commit in commits:
        table.add(new_document(commit))
    table.commit()
    table.close()
    with erasing.without(folder.store, {commit_event_id(commits.pop(7))}) as clean:
        assert folder.name in clean
    table = Table.open(folder.path)
    assert sorted(table.commits()) == commits


def test_a_half_filled_index_says_so_and_is_resumed(repo, monkeypatch):
    history(repo, *((f"c{n}", {f"f{n}": f"name_{n} shared\n"}) for n in range(60)))
    monkeypatch.setattr(changes, "FEW_COMMITS", 0)
    monkeypatch.setattr(changes, "_leave_to_worker", lambda _: None)
    monkeypatch.setattr(filler, "_FIRST_BATCH", 7)
    workspace = Workspace(Repo.find(str(repo.path)))
    memory = Memory(workspace)
    workspace.catch_up()
    with repo.store.joinpath("changes-wanted.lock").open("w") as wanted:
        fcntl.flock(wanted, fcntl.LOCK_EX)
        changes.fill_in_background(workspace)  # it gives way at its first look
    steps = []
    workspace.progress = lambda *step: steps.append(step)
    with memory:
        found = memory.search("added:shared", limit=100)
        assert [hit.event.title for hit in found] == [f"c{n}" for n in range(59, 39, -1)]
        assert "back to 2020-10-22 (40 commits to go)" in found.hints[0]
        memory.index()
        assert steps[-1] == ("Reading changes", 40, 40)
        found = memory.search("added:shared", limit=100)
        assert len(found) == 60 and not found.hints


def test_a_kill_loses_and_doubles_nothing(story, repo):
    repo.mem("index", env={"GITMEM_CRASH_AT": "changes.after_commit"}, status=None)
    assert list(repo.store.glob("derived/changes-*/*.term"))
    assert titles(story, "added:warm_pool") == ["Use it", "Speed up"]
    for file in repo.store.glob("derived/changes-*/*.term"):
        file.unlink()
    assert repo.titles("removed:warm_pool") == ["Tidy"]


def test_the_worker_fills_a_long_history_after_init(repo):
    history(repo, *((f"c{n}", {"f": f"name_{n}\n"}) for n in range(changes.FEW_COMMITS + 1)))
    repo.mem("init")
    repo.logged()
    done = repo.mem("search", "added:name_0")
    assert "c0" in done.stdout and "to go" not in done.stderr


def test_a_huge_commit_is_indexed_in_part_and_says_so(repo, monkeypatch):
    monkeypatch.setattr(diffs, "MAX_LINES", 100)
    history(repo, ("Huge", {"a": "in_huge\n" * 101, "b": "in_small\n" * 100}))
    with Memory.open(repo.path) as memory:
        assert titles(memory, "added:in_small") == ["Huge"]
        found = memory.search("added:in_huge")
        assert not found and "indexed only in part" in found.hints[0]


def test_a_blobless_clone_fetches_nothing(story, repo, tmp_path, either_git):
    repo.commit("Last", {"new.py": "last_name\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone(tmp_path / "clone", "--filter=blob:none")
    before = sorted(os.listdir(clone.path / ".git/objects/pack"))
    assert "lacks their files" in clone.mem("index").stderr
    assert clone.titles("added:last_name") == ["Last"]
    assert sorted(os.listdir(clone.path / ".git/objects/pack")) == before
    clone.git("log", "-p")
    clone.mem("index")
    assert clone.titles("removed:warm_pool") == ["Tidy"]


def test_one_missing_blob_breaks_nothing_else(repo):
    text = "".join(f"line {n}\n" for n in range(20))
    repo.commit("One", {"a": text, "b": text + "kept\n" * 30})
    blob = repo.git("rev-parse", "HEAD:a")
    repo.commit("Two", {"a": None, "c": text + "more\n"})
    repo.commit("Three", {"b": None, "d": text + "kept\n" * 30 + "new_name\n"})
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert "missing or damaged" in repo.mem("init").stderr
    done = repo.mem("search", "added:new_name")
    assert "Three" in done.stdout and "changes of 2 commits are not indexed" in done.stderr
    assert repo.titles("file:d") == ["Three", "One"]
