"""What a word finds, in prose, in code and in scripts without spaces."""

import unicodedata

import pytest

from gitmem import Event, Memory

COMMIT = "3f2a9c1be07d4a5f8e6b1c2d3e4f5a6b7c8d9e0f"


def finds(repo, text, query):
    with Memory.open(repo.path) as memory:
        memory.record(Event("note", "", text))
        hits = memory.search(query)
        return [[text[m["start"] - 1 : m["end"] - 1] for m in hit.matches] for hit in hits]


@pytest.mark.parametrize(
    ("text", "query", "marked"),
    [
        ("Rotating the tokens", "rotate token", ["Rotating", "tokens"]),
        ("CAFÉ au lait", "cafe", ["CAFÉ"]),
        ("cafe au lait", "café", ["cafe"]),
        (unicodedata.normalize("NFD", "a café"), "CAFÉ", [unicodedata.normalize("NFD", "café")]),
        ("Straße", "STRASSE", ["Straße"]),
        ("ｆｕｌｌ width", "full", ["ｆｕｌｌ"]),
        ("Привет мир", "привет", ["Привет"]),
        ("the configuration", "configurat*", ["configuration"]),
        ("Keep jobs in SQLite", '"keep JOBS in sqlite"', ["Keep jobs in SQLite"]),
        ("use sqlite", "SQLite", ["sqlite"]),
        ("call getUserName now", "getusername", ["getUserName"]),
        ("call getUserName now", "user", ["User"]),
        ("call getUserNameById now", "userName", ["UserName"]),
        ("call get_user_name now", "getUserName", ["get_user_name"]),
        ("parseHTTPResponse", "http", ["HTTP"]),
        ("see src/lib/i18n.ts", "src/lib/i18n.ts", ["src/lib/i18n.ts"]),
        ("see src/lib/i18n.ts", "i18n", ["i18n"]),
        ("add @scope/pkg", "@scope/pkg", ["scope/pkg"]),
        ("atomic_write_json()", "atomic_write_json", ["atomic_write_json"]),
        ("atomic_write_json()", "atomic_wr*", ["atomic_write"]),
        ("bump to 1.0.21", "1.0.21", ["1.0.21"]),
        ("at https://example.com/a?b=1", "https://example.com/a", ["https://example.com/a"]),
        (f"reverts {COMMIT}", COMMIT, [COMMIT]),
        ("std::vector grows", "std::vector", ["std::vector"]),
        ("초성을 검색합니다", "검색", ["검색"]),
        ("초성을 검색합니다", "검색합니다", ["검색합니다"]),
        ("값을 반환", "값", ["값"]),
        (
            unicodedata.normalize("NFD", "검색합니다"),
            "검색",
            [unicodedata.normalize("NFD", "검색")],
        ),
        ("修复数据库连接泄漏", "连接", ["连接"]),
        ("修复数据库连接泄漏", "数据库连", ["数据库连"]),
        ("使用Redis缓存", "redis", ["Redis"]),
        ("使用Redis缓存", "用Redis", ["用Redis"]),
        ("データベースを移行する", "データベース", ["データベース"]),
        ("🐛 fix the crash", "🐛", ["🐛"]),
    ],
)
def test_found_and_marked(repo, text, query, marked):
    assert finds(repo, text, query) == [marked]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("race to refresh", '"refresh race"'),
        ("refresh the race", '"refresh race"'),
        ("bump to 1.21.0", "1.0.21"),
        ("write atomic json", "atomic_write_json"),
        ("색검", "검색"),
        ("ハス", "バス"),
        ("anything", "???"),
        ("token", "token refresh"),
        ("token refresh", "token -refresh"),
    ],
)
def test_not_found(repo, text, query):
    assert finds(repo, text, query) == []


def test_a_phrase_does_not_run_from_the_title_into_the_text(repo):
    with Memory.open(repo.path) as memory:
        memory.record(Event("note", "refresh", "race"))
        assert [len(memory.search(q)) for q in ('"refresh race"', "refresh race")] == [0, 1]
