import pytest

from agents import NAMES, Agent


@pytest.fixture(params=NAMES)
def agent(request, repo):
    return Agent.wired(repo, request.param)


@pytest.fixture
def claude(repo):
    return Agent.wired(repo, "claude")
