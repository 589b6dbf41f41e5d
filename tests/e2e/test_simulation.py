"""A quick slice of the simulation, and proof that it can fail."""

import subprocess
from pathlib import Path

import pytest
from harness import MCRING, SANITIZED


def simulate(*options):
    command = [Path(MCRING).with_name("mcring_simulation"), *map(str, options)]
    return subprocess.run(command, capture_output=True, text=True)


def test_fleets_serve_nothing_stale_and_settle():
    result = simulate("--seeds", 9 if SANITIZED else 400)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.skipif(SANITIZED, reason="it takes too long")
@pytest.mark.parametrize(
    "safeguard, seeds",
    [("lock", 250), ("clean", 20), ("grace", 20), ("journal", 40), ("lease", 40), ("invalidation", 10)],
)
def test_each_safeguard_is_missed_and_the_failing_seed_replays(safeguard, seeds):
    failures = simulate("--without", safeguard, "--seeds", seeds).stdout.splitlines()
    failure = next(line for line in failures if ": stale: " in line)
    replay = ["--without", safeguard, "--first", failure.split()[1].rstrip(":"), "--trace"]
    first, second = simulate(*replay).stdout, simulate(*replay).stdout
    same = first == second  # apart from the assertion, which would compare megabytes slowly
    assert same and failure in first.splitlines()
