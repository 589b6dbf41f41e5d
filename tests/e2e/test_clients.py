"""Real client libraries, with their default settings."""

import subprocess
from pathlib import Path

import memcache
import pylibmc
import pytest
from client import HOST
from harness import PATIENCE
from pymemcache.client.base import Client as PymemcacheClient

ITEMS = {f"key:{number}": b"value %d" % number for number in range(500)}
LARGE = bytes(range(256)) * 3000

PYTHON_CLIENTS = {
    "pymemcache": lambda proxy: PymemcacheClient((HOST, proxy.port)),
    "pylibmc": lambda proxy: pylibmc.Client([proxy.address]),
    "python-memcache": lambda proxy: memcache.Client([proxy.address], socket_timeout=PATIENCE),
}


def output_of(*command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("library", PYTHON_CLIENTS)
def test_python(proxy, backends, library):
    client = PYTHON_CLIENTS[library](proxy)
    assert not client.set_multi(ITEMS)
    assert client.get_multi(["none", *ITEMS]) == ITEMS
    client.set("large", LARGE)
    assert client.get("large") == LARGE
    client.set("count", b"40")
    assert (client.incr("count", 5), client.decr("count", 3)) == (45, 42)
    client.add("key:0", b"other")
    client.append("key:0", b"!")
    client.delete("key:1")
    assert (client.get("key:0"), client.get("key:1")) == (b"value 0!", None)
    client.flush_all()
    assert client.get_multi(list(ITEMS)) == {}

    assert not client.set_multi(ITEMS)
    assert client.get_multi(list(ITEMS)) == ITEMS
    backends[0].process.kill()
    owners = proxy.owners([key.encode() for key in ITEMS])
    assert client.get_multi(list(ITEMS)) == {key: ITEMS[key] for key, owner in zip(ITEMS, owners) if owner != "a"}


def test_python_cas_and_stats(proxy):
    client = PymemcacheClient((HOST, proxy.port))
    client.set("k", b"1")
    token = client.gets("k")[1]
    assert (client.cas("k", b"2", token), client.cas("k", b"3", token)) == (True, False)
    assert client.stats()[b"cas_hits"] == 1
    assert pylibmc.Client([proxy.address]).get_stats()[0][1]["limit_maxbytes"] == b"%d" % (3 * 128 << 20)


@pytest.mark.parametrize("language, script", [("php", "memcached.php"), ("php", "memcache.php"), ("perl", "fast.pl")])
def test_php_and_perl(proxy, language, script):
    path = Path(__file__).with_name("clients") / script
    assert output_of(f"/usr/bin/{language}", path, HOST, str(proxy.port)) == "done\n"


def test_libmemcached_tools(proxy):
    output_of("memcping", f"--servers={proxy.address}")
    assert "evictions: 0" in output_of("memcstat", f"--servers={proxy.address}")
