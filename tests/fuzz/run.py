"""Fuzz one parser with atheris, in a scratch repository.

python tests/fuzz/run.py TARGET [-max_total_time=60] [libFuzzer's other options]
"""

import random
import sys
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parent.parent))

with atheris.instrument_imports(include=["gitmem", "gitmem_decisions", "gitmem_errors"]):
    from benchmarks import support
    from fuzz import samples
    from fuzz.targets import TARGETS
    from gitmem import Memory
    from scratch import Scratch

    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"name one target: {', '.join(TARGETS)}")
    target, seeds = TARGETS[sys.argv[1]]
    support.sealed_environment()
    repo = Scratch.create(support.scratch() / "repo")
    samples.fill(repo)
    memory = Memory.open(repo.path)
    for number, seed in enumerate(seeds):
        repo.write(f"../corpus/{number}", seed)
        target(seed, memory)  # much is imported only now


def mutate(data, most, seed):
    rng = random.Random(seed)
    return samples.mutated(data, rng)[:most] if rng.random() < 0.5 else atheris.Mutate(data, most)


options = ["-max_total_time=60", "-timeout=20", *sys.argv[2:], str(support.scratch() / "corpus")]
atheris.Setup([sys.argv[0], *options], lambda data: target(data, memory), custom_mutator=mutate)
atheris.Fuzz()
