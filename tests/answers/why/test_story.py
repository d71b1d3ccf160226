"""The story of some lines, in `why` and `history`."""

import pytest

from gitmem import GitmemError, Memory

SEND = "def send(url, timeout):\n    reply = fetch(url, timeout=timeout)\n    return reply\n"
OTHER = "def close(pool):\n    pool.drain(wait=True)\n"
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def story(answer):
    return [(told["title"], told["how"]) for told in answer.get("story") or answer["commits"]]


def why(repo, place):
    with Memory.open(repo.path) as memory:
        return memory.why(place)


def history(repo, place, **options):
    with Memory.open(repo.path) as memory:
        return memory.history(place, **options)


def test_the_story_is_the_same_under_gits_pager(repo, monkeypatch):
    repo.commit("Send", {"net.py": SEND + OTHER})
    repo.commit("Split", {"net.py": OTHER, "send.py": SEND})
    monkeypatch.setenv("GIT_PAGER_IN_USE", "true")
    monkeypatch.setenv("TERM", "xterm")
    assert story(why(repo, "send.py:2")) == [("Split", "moved"), ("Send", None)]


def test_mechanical_commits_are_marked_and_the_origin_leads(repo, either_git):
    repo.commit("Send", {"net.py": SEND + OTHER})
    text = SEND.replace("=timeout", "=timeout * 2")
    repo.commit("Wait longer\n\nThe proxy is slow.", {"net.py": text + OTHER})
    text = text.replace("(url, timeout)", "(url: str, timeout: int) -> bytes")
    text = text.replace("reply =", "reply: bytes =")
    repo.commit("Annotate", {"net.py": text + OTHER})
    text = text.replace("reply", "answer")
    repo.commit("Tidy", {"net.py": text + OTHER})
    repo.commit("Folder", {"net.py": None, "src/net.py": text + OTHER})
    repo.commit("Split", {"src/net.py": OTHER, "src/send.py": text})
    text = text.replace("fetch(url, ", "fetch(\n        url, ")
    repo.commit("Wrap", {"src/send.py": text})
    repo.write("src/send.py", "import os\n" + text)

    expected = [
        ("Wrap", "reformatted"), ("Split", "moved"), ("Folder", "renamed"), ("Tidy", "renamed"),
        ("Annotate", "types"), ("Wait longer", None), ("Send", None),
    ]  # fmt: skip
    for place in ("src/send.py:3-4", "src/send.py:send"):
        answer = why(repo, place)
        assert story(answer) == story(history(repo, place)) == expected
        assert answer["origin"] == answer["story"][5]
        assert [told["mechanical"] for told in answer["story"]] == [True] * 5 + [False] * 2
    assert why(repo, "src/send.py:2")["origin"]["title"] == "Send"
    assert why(repo, "src/send.py:1")["origin"] is None
    shown = repo.mem("why", "send.py:send", cwd="src").stdout
    assert "Wait longer" in shown.split("\n")[2] and "The proxy is slow." in shown
    assert "Annotate [mechanical: types]" in shown
    assert "[mechanical: moved]" in repo.mem("history", "src/send.py:2-5").stdout


def test_a_small_change_of_meaning_is_not_mechanical(repo):
    pairs = [
        ("size = min(size, limit)", "size = max(size, limit)"),
        ("digest = md5(data)\ncheck = md5(rest)", "digest = sha1(data)\ncheck = sha1(rest)"),
        ("def get(url: str, tries: int = 1):", "def get(url: str, tries: int = 3):"),
        ("    'mode': READ,", "    'mode': WRITE,"),
        ("    name: first,", "    name: last,"),
        ("total = price + shipping", "total = price"),
        ("# remove_stale(lock)", "remove_stale(lock)"),
        ("handler = make_handler", "handler = make_handler()"),
        ("use(cwd)\ncwd = os.getcwd()", "use(root)\nroot = repo.top()"),
        ("run(fast=True)", "run(fast=False)"),
        ("run(job, force)", "run(job)"),
        ("items = rows[a: b]", "items = rows[a: c]"),
    ]
    repo.commit("Before", {f"{n}.py": f"{old}\n" for n, (old, _) in enumerate(pairs)})
    repo.commit("After", {f"{n}.py": f"{new}\n" for n, (_, new) in enumerate(pairs)})
    with Memory.open(repo.path) as memory:
        for n, pair in enumerate(pairs):
            assert memory.why(f"{n}.py", 1)["origin"]["title"] == "After", pair


def test_a_line_that_was_only_wrapped_keeps_its_origin(repo):
    repo.commit("Start", {"a.py": "# Waits for the lock, and then\n# tries again twice.\n"})
    repo.commit("Thrice", {"a.py": "# Waits for the lock,\n# and then tries again thrice.\n"})
    assert [why(repo, f"a.py:{n}")["origin"]["title"] for n in (1, 2)] == ["Start", "Thrice"]


def test_code_dropped_beside_a_changed_last_line_is_in_the_story(repo):
    start = "def debug(env):\n    read(env)\n"
    repo.commit("Start", {"a.py": start + "    return env.get('DEBUG')\n"})
    repo.commit("Warn", {"a.py": start + "    warn(env)\n    return env.get('DEBUG')\n"})
    repo.commit("Hush", {"a.py": start + '    return env.get("DEBUG")\n'})
    assert story(history(repo, "a.py:debug")) == [("Hush", None), ("Warn", None), ("Start", None)]
    assert why(repo, "a.py:3")["origin"]["title"] == "Start"


def test_history_of_a_function_has_its_own_lines_alone(repo):
    guarded = SEND.replace("    return", "    check(reply)\n    return")
    repo.commit("Start", {"net.py": guarded + OTHER})
    repo.git("switch", "-c", "side")
    repo.commit("Drop the check", {"net.py": SEND + OTHER})
    repo.git("switch", "main")
    repo.commit("Close at once", {"net.py": guarded + OTHER.replace("True", "False")})
    repo.git("merge", "side")
    found = history(repo, "net.py:send", content="patch")
    assert (found["line"], found["end"], found["total"]) == (1, 3, 2)
    assert found["commits"][0]["patch"] == "@@ -3,1 +2,0 @@\n-    check(reply)\n"
    older = history(repo, "net.py:1-3", content="full", skip=1)["commits"]
    assert [(entry["change"], entry["content"]) for entry in older] == [("added", guarded)]
    assert history(repo, "net.py:send", content="full", max_bytes=9)["truncated"]
    assert story(history(repo, "net.py:close")) == [("Close at once", None), ("Start", None)]


def test_the_paragraph_entry_and_comment_about_the_line_are_quoted(repo):
    repo.commit("Start", {"CHANGELOG.md": "# Changes\n"})
    parts = [f"* Work on page {n}\n\nThe sidebar of page {n} is narrower.\n" for n in range(250)]
    parts[170] = f"* Survive a restart\n\nA stale lock_file blocked every start with {TOKEN}.\n"
    code = f"# A crash leaves it behind, said {TOKEN}.\nremove_stale(lock_file)\n"
    log = "# Changes\n- The sidebar is much narrower\n- A stale lock no longer blocks a start\n"
    files = {"lock.py": code, "CHANGELOG.md": log, "secret/lock.py": code}
    repo.commit("Big squash (#7)\n\n" + "\n".join(parts), files)
    quotes = {quote["source"]: quote["text"] for quote in why(repo, "lock.py:2")["quotes"]}
    assert quotes["message"].startswith("* Survive a restart\n\nA stale lock_file blocked")
    assert quotes["changelog"] == "A stale lock no longer blocks a start"
    assert quotes["comment"].startswith("A crash leaves it behind")
    assert TOKEN not in str(quotes) and "sidebar" not in str(quotes)
    repo.mem("config", "capture.exclude", '["secret/", "CHANGELOG.md"]')
    assert {q["source"] for q in why(repo, "secret/lock.py:2")["quotes"]} <= {"message"}


def test_shallow_and_partial_clones_say_what_they_lack(repo, tmp_path, either_git):
    for timeout in "123":
        repo.commit(f"Wait {timeout}", {"net.py": SEND.replace("=timeout", f"={timeout}")})
    repo.git("config", "uploadpack.allowFilter", "true")
    shallow = repo.clone(tmp_path / "shallow", "--depth=2")
    assert "shallow" in why(shallow, "net.py:2")["story_cut"]
    assert history(shallow, "net.py:send")["commits"][-1]["shallow"]
    partial = repo.clone(tmp_path / "partial", "--filter=blob:none")
    objects = partial.git("count-objects", "-v")
    assert "partial" in why(partial, "net.py:2")["story_cut"]
    assert "partial" in partial.mem("history", "net.py:send", "--patch").stderr
    assert partial.git("count-objects", "-v") == objects


# The lines that the name stands for start with ">".
SOURCES = {
    "a.py:B.run": "class A:\n  def run(s): pass\nclass B(A):\n>  @cached\n>  def run(\n>    s,\n"
    '>  ):\n>    """Text\n>at the margin"""\n\n  def stop(s): pass',
    "b.py:A": "\ufeff>class A:\r\n>  def run(s):\r\n>    pass\r\n\r\n# B\r\nclass B(A): pass",
    "c.py:run": "x = 1\n>@cases(\n>  1,\n>)\n>def run(): pass",
    "a.c:run": "int run(void);\n>int run(void)\n>{\n>out:\n>\treturn 1;\n>}\nint b(int run)\n{\n}",
    "a.cc:B::run": "void A::run() {\n}\n>void B::run() {\n>  go();\n>}",
    "a.go:B.Run": "func (a A) Run() {\n}\n>func (b *B) Run() {\n>\tx := `\n>raw`\n>}\ntype B int",
    "A.java:A.run": "class A {\n>  @Override\n>  public void run() {\n>    go();\n>  }\n}",
    "a.cs:A.Run": "class A\n{\n>  public void Run()\n>  {\n>    Go();\n>  }\n}",
    "a.rs:A::run": "struct A;\nimpl A {\n>  pub fn run(&self) {\n>  }\n}",
    "a.rb:A#run": "class A\n>  def run\n>    go\n>  end\nend",
    "a.php:run": "<?php\nclass A {\n>  public function run() {\n>  }\n}",
    "a.kt:run": "class A {\n>  fun run() {\n>  }\n}",
    "a.ex:run": "defmodule A do\n>  def run(x) do\n>    x\n>  end\nend",
    "a.pl:run": ">sub run {\n>  1;\n>}\nrun();",
    "tool:run": "#!/bin/sh\n>run () {\n>  go\n>}\nrun",
    "a.ts:A.run": "export class A {\n>  async run(x: number) {\n>    go();\n>  }\n}",
    "d.py:LIMITS": "x = LIMITS == 1\n>LIMITS: dict[str, int] = {\n>  'a': 1,\n>}\n\ny = 2",
    "e.py:B.size": "class A:\n  size = 1\nclass B:\n>  size = '''\n>big'''\n  other = 2",
    "b.go:limit": "const (\n>\tlimit int = 8 << 20\n\tother = limit\n)\nvar x = limit",
    "b.c:LIMIT": ">#define LIMIT 8\nstatic int size = LIMIT;",
    "B.java:LIMIT": "class B {\n>  private static final int LIMIT = 8;\n  int a = LIMIT;\n}",
    "a.toml:requires-python": "[project]\n>requires-python = '>=3'\nname = 'a'",
    "a.md:First steps": "# A\n>## First steps\n>```\n># no\n>```\n>### More\n## Next",
    "b.md:Install": "# B\n```sh\n# Install\n```\n>## Install\n>~~~\n>```\n># no\n>~~~\n## Next",
}


def test_names_in_many_languages(repo, either_git):
    texts = {place: text.replace("\ufeff>", ">\ufeff") for place, text in SOURCES.items()}
    rows = {place: text.split("\n") for place, text in texts.items()}
    files = {p.split(":")[0]: "\n".join(r.removeprefix(">") for r in rows[p]) for p in rows}
    repo.commit("All", files | {"odd:run": "one\n"})
    with Memory.open(repo.path) as memory:
        for place in SOURCES:
            wanted = [n for n, row in enumerate(rows[place], 1) if row.startswith(">")]
            found = memory.history(place)
            assert (found["line"], found["end"]) == (wanted[0], wanted[-1]), place
        assert memory.why("odd:run")["path"] == "odd:run"
        with pytest.raises(GitmemError, match=r"ambiguous.*a\.py:2-2, a\.py:4-9"):
            memory.why("a.py:run")
        with pytest.raises(GitmemError, match="'walk' is not a line, a range, or a function"):
            memory.history("a.py:walk")


def test_why_and_history_are_readable_in_80_columns(repo):
    title = "Close the pool before the workers stop, since a late drain loses their last replies"
    row = "word " * 15 + "end"
    repo.commit("Start", {"a.py": SEND})
    repo.commit(f"{title}\n\n{row}\n{row}\n- a list", {"a.py": SEND + OTHER})
    why, history = (
        repo.mem(command, "a.py", env={"COLUMNS": "80"}).stdout for command in ("why", "history")
    )
    assert max(map(len, (why + history).splitlines())) <= 80
    assert title in " ".join(why.split())
    assert "\n    end word" in why
    assert "end\n    - a list" in why
