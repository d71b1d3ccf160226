import pytest

from gitmem import Memory


@pytest.fixture
def decisions():
    """Every decision that a repository shows, as a search gives them, by title."""

    def shown(repo, query="status:all"):
        with Memory.open(repo.path) as memory:
            hits = [hit.to_dict() for hit in memory.search(f"kind:decision {query}", limit=500)]
        assert len({hit["title"] for hit in hits}) == len(hits), hits
        return {hit["title"]: hit for hit in hits}

    return shown


@pytest.fixture
def states(decisions):
    return lambda repo: {title: hit["status"] for title, hit in decisions(repo).items()}
