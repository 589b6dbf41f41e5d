"""The black-box checks: the differential, memccapable and the rig."""

import json
import subprocess
import sys

import pytest
from client import HOST
from harness import ROOT, SANITIZED


def run(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("seed, lanes", [(1, 1), (2, 3)])
def test_replies_are_those_of_one_memcached(world, backends, seed, lanes):
    proxy = world.proxy(backends, connections_per_backend=lanes)
    reference = world.backend("reference").start()
    result = run(sys.executable, ROOT / "tests/differential", proxy.address, reference.address, "--seed", seed)
    assert result.stdout == "460 passed, 0 failed\n"
    assert "warning" not in proxy.log()


def test_memccapable(proxy):
    result = run("memccapable", "-a", "-t", 30, "-h", HOST, "-p", proxy.port)
    assert (result.returncode, result.stdout.count("[pass]")) == (0, 27), result.stdout


@pytest.mark.parametrize("scenario", ["sigterm", "idle", "slow-reader", "flood"])
def test_rig(scenario):
    if SANITIZED and scenario != "sigterm":
        pytest.skip("it measures memory, which the sanitizers multiply")
    result = run(sys.executable, ROOT / "tests/rig/scenario", scenario)
    assert json.loads(result.stdout.splitlines()[-1])["pass"], result.stdout + result.stderr
