"""The fuzzers' targets, on a few hundred seeded mutations each."""

import random

import pytest

from fuzz import samples
from fuzz.targets import TARGETS
from gitmem import Memory


@pytest.mark.filterwarnings("ignore::gitmem.GitmemWarning")
@pytest.mark.parametrize("name", TARGETS)
def test_mutated_input(repo, name):
    (target, seeds), rng = TARGETS[name], random.Random(name)
    samples.fill(repo)
    with Memory.open(repo.path) as memory:
        for _ in range(500):
            data = rng.choice(seeds)
            for _ in range(rng.randint(1, 3)):
                data = samples.mutated(data, rng)
            try:
                target(data, memory)
            except Exception as error:
                error.add_note(f"the input was {data!r}")
                raise
