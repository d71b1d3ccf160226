"""The page's own routes, and their odd cases, without a browser."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitmem.git import diffs
from gitmem.git.repo import Repo
from gitmem.memory import Memory
from gitmem.serve import colours, markdown, views
from gitmem.workspace.workspace import Workspace


@pytest.fixture
def ask(repo):
    def answer(view, *arguments, **options):
        found = Repo.find(str(repo.path))
        found.work_tree = None
        with Memory(workspace := Workspace(found)) as memory, workspace.current() as snapshot:
            return view(views.Opened(memory, workspace, snapshot), *arguments, **options)

    return answer


def test_they_are_guarded_as_the_api_is(project):
    server = project.server
    offered = (*views.AWAITED, *views.FILLED_IN, *views.SUMMARIES, views.margin)
    routes = [f"/page/{view.__name__}" for view in offered]
    for route in (*routes, "/page/api/errors"):
        assert server.request(route, headers={"Authorization": None}).status == 401
        assert server.request(route, headers={"Origin": "http://127.0.0.1:1"}).status == 403
    assert server.request("/page/api/decide").status == 404
    for view in ("place", "margin", "versions"):
        for path in ("../outside", ".git/config", "a\0b", "--help"):
            reply = server.request(f"/page/{view}", {"path": path, "at": "--all"})
            assert reply.status in (400, 422), (view, path, reply.text)
            reply = server.request(f"/page/{view}", {"path": path})
            assert reply.status in (400, 422) or '"absent"' in reply.text, (view, path, reply.text)


@given(st.sets(st.integers(1, 40)), st.sets(st.integers(1, 40)))
def test_a_kept_line_is_found_after_any_change(before, after):
    old, new = sorted(before), sorted(after)
    hunks = diffs.between(*("".join(f"{n}\n" for n in side).encode() for side in (old, new)))
    for line in before & after:
        assert new[diffs.moved(hunks, old.index(line) + 1) - 1] == line


def test_a_file_is_followed_through_renames_though_its_name_is_taken_again(repo, ask):
    text = "".join(f"line number {n}\n" for n in range(20))
    first = repo.commit("Start", {"a.txt": text, "gone.txt": "gone\n"})
    repo.commit("Rename", {"a.txt": None, "b.txt": text, "gone.txt": None})
    repo.commit("Rewrite", {"b.txt": text.upper()})
    repo.commit("Rename again", {"b.txt": None, "é c.txt": text.upper()})
    reused = repo.commit("Take the name", {"a.txt": "another\n"})
    repo.commit("Later")
    oldest = ask(views.place, "a.txt", first)
    assert (oldest["path_today"], oldest["namesake"]) == ("é c.txt", "a.txt")
    assert ask(views.place, "a.txt", reused)["path_today"] == "a.txt"
    assert ask(views.place, "b.txt")["path_today"] == "é c.txt"
    gone = ask(views.place, "gone.txt")
    assert (gone["lines"], gone["path_today"], gone["commit"]) == (["gone"], None, first)


def test_odd_files_in_a_diff(repo, ask):
    files = {"crlf.py": b"\xef\xbb\xbfdef f():\r\n    pass", "latin": b"caf\xe9\n", "empty": ""}
    commit = repo.commit("Start", {**files, "blob": b"\0", "feed": "a\fb\rc\n"})
    found = {file["path"]: file for file in ask(views.commit, commit)["files"]}
    texts = {path: [r.text for h in found[path]["hunks"] for r in h.rows] for path in found}
    assert texts == {
        "blob": [], "crlf.py": ["def f():", "    pass"], "empty": [], "feed": ["a\fb\rc"],
        "latin": ["caf\ufffd"],
    }  # fmt: skip
    assert (found["blob"]["omitted"], found["empty"]["omitted"]) == (
        "A binary file.",
        "An empty file.",
    )
    assert ask(views.place, "crlf.py")["lines"] == texts["crlf.py"]
    assert ask(views.syntax, commit, "crlf.py", 1) == [
        [("keyword", "def"), ("", " "), ("defined", "f"), ("", "():")]
    ]


def test_a_comment_in_fenced_code_starts_no_section(repo, ask):
    repo.commit("Write", {"a.md": "## Install\n```sh\n# as root\n```\nThen run it.\n## Use\n"})
    assert ask(views.story, "a.md", 5)["inside"] == {"heading": "## Install", "line": 1, "end": 5}


def test_the_margin_looks_past_a_formatter(repo, ask):
    wrote = repo.commit("Write", {"a.py": "total = add(one,two)\n"})
    formatted = repo.commit("Format", {"a.py": "total = add(one, two)\n"})
    repo.commit("Ignore it", {".git-blame-ignore-revs": formatted})
    quick, traced = (ask(views.margin, "a.py", traced=each) for each in (False, True))
    assert (quick["complete"], list(traced["commits"])) == (False, [wrote])


def test_a_margin_is_kept_until_the_file_changes(repo):
    first = repo.commit("Write", {"a.py": "one\n"})
    with Memory(workspace := Workspace(Repo.find(str(repo.path)))) as memory:

        def margin():
            with workspace.current() as snapshot:
                return views.margin(views.Opened(memory, workspace, snapshot), "a.py")

        assert margin() is margin()
        assert list(margin()["commits"]) == [first]
        second = repo.commit("Change", {"a.py": "two\n"})
        assert list(margin()["commits"]) == [second]


def test_minified_code_is_not_lexed():
    assert colours.of_file("a.js", ["x=1;" * 1000, "var a"])[0] == []


@pytest.mark.parametrize(
    "text", [">" * 5000, "[" * 5000, "*a " * 5000, "*" * 3000 + "a" + "*" * 3000]
)
def test_deep_markdown_stays_shallow(text):
    def depth(nodes):
        return 1 + max((depth(n["children"]) for n in nodes if isinstance(n, dict)), default=0)

    assert depth(markdown.tree(text)) < 50
