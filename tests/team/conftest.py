import pytest

from teams import Team


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.fixture
def one(team):
    return team.clone("a")


@pytest.fixture
def two(team):
    return team.clone("b")
