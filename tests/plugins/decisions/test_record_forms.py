"""Decision records in other languages, layouts and encodings, and the times that they go by."""

import pytest

from gitmem import Event, GitmemWarning, Memory, event_id
from gitmem_decisions import advice, documents, markup
from gitmem_decisions.dates import date_in
from gitmem_decisions.events import path_key

LINK = "[0002](0002-b.md)"
LANGUAGES = [
    ("Status", "Accepted", "Draft", "Declined", f"Overridden by {LINK}"),
    ("État", "Adopté", "En cours", "Rejeté", f"Remplacé par {LINK}"),
    ("STATUT", "Amendée", "Proposée", "non retenu", f"Accepté puis remplacé par {LINK}"),
    ("Status", "Angenommen", "Entwurf", "Abgelehnt", f"Ersetzt durch {LINK}"),
    ("Estado", "Aceptada", "Propuesta", "Rechazada", f"Reemplazada por {LINK}"),
    ("Situação", "Aceito", "Em análise", "Rejeitado", f"Substituído por {LINK}"),
    ("Статус", "Принято", "Предложено", "Отклонено", f"Заменён {LINK}"),
    ("状态", "已接受", "提议中", "已拒绝", f"已被 {LINK} 取代"),
    ("ステータス", "承認済み", "承認待ち", "不採用", f"{LINK} により置き換え"),
    ("상태", "승인됨", "제안됨", "거부됨", f"{LINK}로 대체됨"),
]


@pytest.mark.parametrize("form", ["# A\n\n## {}\n\n{}\n", "# A\n\n- **{}** : {}\n"])
@pytest.mark.parametrize("words", LANGUAGES)
def test_languages(form, words):
    name, *stated = words
    records = [markup.parse(form.format(name, each)) for each in stated]
    assert [r.status for r in records] == ["active", "proposed", "rejected", "superseded"]
    assert records[-1].superseded_by == ["0002-b.md"]
    assert all(record.is_understood for record in records)


@pytest.mark.parametrize(
    ("stated", "older"),
    [
        (f"Remplace {LINK}", ["0002-b.md"]),
        (f"Accepted\n\nOverrides {LINK}", ["0002-b.md"]),
        (f"Partiellement remplacé par {LINK}", []),
        (f"Accepté ; le cache est remplacé par {LINK}", []),
    ],
)
def test_what_leaves_a_record_active(stated, older):
    record = markup.parse(f"# A\n\n## Statut\n\n{stated}\n")
    assert (record.status, record.supersedes) == ("active", older)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("# [DEPRECATED] A\n\nx", "superseded"),
        ("# 4. A (superseded by ADR-9)\n\nStatus: Accepted", "superseded"),
        ("# Rejected: A\n\nx", "rejected"),
        ("# A\n\n> **Note:** This ADR has been superseded.\n\n## Status\nAccepted", "superseded"),
        ("# A\n## Status\nAccepted\n\nThis decision is no longer in force.", "superseded"),
        ("# A\n## Status\nAccepted\n\nDeprecated on 2022-01-01", "superseded"),
        ("# A\nStatus: Accepted (2020), deprecated (2022)", "superseded"),
        ("# A\nStatus: Accepted, later withdrawn", "rejected"),
        ("# A\nStatus: Accepted -> Reverted", "superseded"),
        ("# A\nStatus: Accepted (by vote) & reverted", "superseded"),
        ("# A\nStatus: Accepted & removed", "active"),  # what it was about has been removed
        ("# A\nStatus: Inactive", "superseded"),
        ("# A\n![status](https://example.com/badge/status-deprecated-red)", "superseded"),
        ("# A\n<table><tr>\n<th>Status</th>\n<td><b>Rejected</b></td></tr></table>", "rejected"),
        ("# A\nStatus: Proposed → Accepted", "active"),
        ("# A\nStatus: Accepted; rejected Redis in 2020", "active"),
        ("# Remove deprecated calls (rejected options below)\n\nx", "active"),
        ("# A\nThis ADR is partly superseded by ADR-9.", "active"),
        ("# Archive: keep mail for a year\n\nx", "active"),
        ("# A\n## Status\nAccepted\n\nSuperseded by: none\nDeprecated: -", "active"),
        ("# A\n## Status\nAccepted, once Redis was\nrejected.", "active"),
        ("# A\nThis ADR is not final.", "active"),
        ("# A\n## Context\nThe proposal was rejected.", "active"),
    ],
)
def test_other_signs_of_retirement(text, status):
    assert markup.parse(text).status == status


def test_a_folder_of_retired_records():
    paths = ("adr/archive/1-a.md", "adr/rejected/1-a/index.md", "adr/1-deprecated-calls/index.md")
    found = [documents.read(path, b"# A\nStatus: Accepted", may_be_whole=True) for path in paths]
    assert [one[""].data["status"] for one in found] == ["superseded", "rejected", "active"]


def test_list_table_and_headers():
    table = "A\n###\n\n.. list-table::\n\n   * - Title\n     - A\n   * - Status\n     - Obsolete\n"
    assert markup.parse(table).status == "superseded"
    head = "PEP: 9\nTitle: Lazy jobs\nStatus: Final\nCreated: 28-Apr-2005\nReplaces: 7, 8\n"
    pep = markup.parse(head + "\nAbstract\n========\n\nx\n\nGoals\n=====\n\ny\n")
    assert (pep.title, pep.date, pep.supersedes) == ("Lazy jobs", "2005-04-28", ["ADR-7", "ADR-8"])


def test_dates():
    given = ["2022-03-14", "14.03.2022", "March 14th, 2022", "14/03/2022", "2022年3月14日"]
    assert set(map(date_in, given)) == {"2022-03-14"}
    assert [date_in(words) for words in ("03/04/2022", "2022-13-40", "soon")] == ["", "", ""]


def test_an_encoding_that_is_a_guess_is_named():
    korean = "# 세션 저장소\n\n상태: 거부됨\n\n우리는 세션을 데이터베이스에 저장하지 않기로 했다.\n"
    with pytest.warns(GitmemWarning, match="adr/1.md"):
        (made,) = documents.read("adr/1.md", korean.encode("cp949"), may_be_whole=True).values()
    assert (made.title, made.data["status"]) == ("세션 저장소", "rejected")
    with pytest.warns(GitmemWarning, match="adr/2.md"):
        documents.read("adr/2.md", korean.encode() + b"\xff\n", may_be_whole=True)


def test_folders_one_file_of_many_and_an_unknown_word(repo, decisions, states):
    log = (
        "# Decisions\n\n## ADR-1: Redis\n\nStatus: accepted\n\n"
        "## ADR-2: SQLite\n\n### Status\n\nAccepted. Supersedes ADR-1\n\n### Context\n\nx\n\n"
    )
    files = {
        "DECISIONS.md": log + "## ADR-3: Kafka\n\nStatus: parked\n",
        "docs/decisions.md": "# Decisions\n\n## Use\n```\nDecision: x\n```\n## Status\nAny.\n",
        "adr/0001-rest/index.md": "# REST\n\nStatus: accepted\n",
        "adr/0002-grpc/README.md": "# gRPC\n\nSupersedes [ADR-1](../0001-rest/)\n",
        "adr/web/README.md": "# Web records\n\nA list.\n",
    }
    repo.commit("Add", files)
    first = decisions(repo)
    active = {title for title, hit in first.items() if hit["status"] == "active"}
    assert (active, first.keys() - active) == ({"SQLite", "Kafka", "gRPC"}, {"Redis", "REST"})
    assert '[status "parked"]' in repo.mem("search", "kafka").stdout
    assert 'status "parked"' in repo.mem("context", "kafka").stdout
    with Memory.open(repo.path) as memory:
        assert 'Its record has the status "parked".' in [a.note for a in advice.at_start(memory)]
    repo.commit("Edit", {"DECISIONS.md": log.replace("SQLite", "Use SQLite")})
    assert states(repo)["Kafka"] == "superseded"
    assert decisions(repo)["Use SQLite"]["id"] == first["SQLite"]["id"]


def test_a_typo_fix_or_a_move_leaves_the_time(repo, decisions):
    def files(typo, status):
        return {
            "adr/1.md": f"# Dated\n\nDate: 2022-03-14\nStatus: accepted\n\n{typo}",
            "adr/2.md": f"# Changed\n\nDate: 2022-03-14\nStatus: {status}\n\n{typo}",
            "adr/3.md": f"# Undated\n\nStatus: accepted\n\n{typo}",
        }

    repo.commit("Add", files("teh", "proposed"), date="2023-01-01T00:00:00Z")
    repo.commit("Accept", files("teh", "accepted"), date="2024-01-01T00:00:00Z")
    decisions(repo)
    fixed = files("the", "accepted")
    repo.commit("Fix", fixed)
    repo.commit("Move", {"adr/3.md": None, "adr/4.md": fixed["adr/3.md"]})
    found = decisions(repo)
    years = {title: hit["time"][:4] for title, hit in found.items()}
    assert years == {"Dated": "2022", "Changed": "2024", "Undated": "2023"}
    assert all(hit["text"].endswith("the") for hit in found.values())
    assert not decisions(repo, "since:30d")


def test_what_older_rules_read_is_corrected_once(repo, decisions, monkeypatch):
    path = "adr/0001-a.md"
    repo.commit("Add", {path: "# Redis\n\n## État\n\nRejeté\n"})

    def as_released(commit, memory):
        data = {"record": path, "status": "active"}
        made = Event("decision", "Old", id=path_key(path), commit=commit.commit, data=data)
        return [made, made.replace(id=event_id("other"), title="Other")]

    with monkeypatch.context() as patch:
        patch.setattr("gitmem_decisions.records.decisions", as_released)
        assert decisions(repo)["Old"]["status"] == "active"
    sizes = []
    for _ in range(2):
        with Memory.open(repo.path) as memory:
            sizes.append(memory.index())
    found = decisions(repo)
    assert found.keys() == {"Redis", "Other"}
    assert (found["Redis"]["id"], found["Redis"]["status"]) == (path_key(path), "rejected")
    assert sizes[0] == sizes[1]
