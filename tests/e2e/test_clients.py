"""Real client libraries, with their default settings."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bmemcached
import memcache
import pylibmc
import pytest
from client import HOST
from django.core.cache.backends.memcached import PyLibMCCache, PyMemcacheCache
from harness import PATIENCE, fill, until
from pymemcache.client.base import Client as PymemcacheClient

CLIENTS = Path(__file__).with_name("clients")
ITEMS = {f"key:{number}": b"value %d" % number for number in range(500)}
LARGE = bytes(range(256)) * 3000

PYTHON_CLIENTS = {
    "pymemcache": lambda proxy: PymemcacheClient((HOST, proxy.port)),
    "pylibmc": lambda proxy: pylibmc.Client([proxy.address]),
    "pylibmc in binary": lambda proxy: pylibmc.Client([proxy.address], binary=True),
    "python-memcache": lambda proxy: memcache.Client([proxy.address], socket_timeout=PATIENCE),
}


def output_of(*command):
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def begin_handoff(world, proxy):
    """To other backends, so that every key moves. It lasts, because the sweep is slow."""
    fill(proxy.wire(), [b"ballast:%d" % number for number in range(1000)])
    proxy.reload(world.backends("xyz"), handoff={"sweep_rate": 1})
    until(lambda: proxy.handoff()["state"] == "drain")


@pytest.fixture(params=["steady", "in a handoff"])
def pool(request, world, proxy):
    if request.param != "steady":
        begin_handoff(world, proxy)
    yield proxy
    assert proxy.handoff()["state"] == ("stable" if request.param == "steady" else "drain")


@pytest.mark.parametrize("library", PYTHON_CLIENTS)
def test_python(pool, library):
    client = PYTHON_CLIENTS[library](pool)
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


@pytest.mark.parametrize("library", PYTHON_CLIENTS)
def test_python_keeps_the_other_values_of_a_multi_get_when_a_backend_dies(proxy, backends, library):
    client = PYTHON_CLIENTS[library](proxy)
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


def test_bmemcached(pool):
    client = bmemcached.Client([pool.address], socket_timeout=PATIENCE)
    assert not client.set_multi(ITEMS)
    assert client.get_multi(["none", *ITEMS]) == ITEMS
    token = client.gets("key:1")[1]
    assert [client.cas("key:1", "a", token), client.cas("key:1", "b", token)] == [True, False]


@pytest.mark.parametrize(
    "backend, options", [(PyMemcacheCache, {}), (PyLibMCCache, {}), (PyLibMCCache, {"binary": True})]
)
def test_django(pool, backend, options):
    cache = backend(pool.address, {"OPTIONS": options})
    assert cache.set_many(ITEMS, timeout=100_000_000) == [] and cache.get_many(["none", *ITEMS]) == ITEMS
    assert [cache.add("count", 40), cache.add("count", 0), cache.incr("count", 2)] == [True, False, 42]
    assert [cache.touch("count", 100), cache.touch("none"), cache.get_or_set("new", 1)] == [True, False, 1]
    cache.clear()
    assert cache.get("count") is None


def test_php_sessions_lose_no_visit_under_contention_and_through_a_handoff(world, proxy):
    def visit(visitors):
        command = ["/usr/bin/php", CLIENTS / "session.php", proxy.address, "20"]
        with ThreadPoolExecutor(visitors) as threads:
            return max(threads.map(lambda _: int(output_of(*command)), range(visitors)))

    assert visit(3) == 60
    begin_handoff(world, proxy)
    assert visit(3) == 120
    proxy.reload_text(proxy.config.read_text().replace('"sweep_rate": 1', '"sweep_rate": 1000'))
    assert visit(3) == 180
    proxy.settle()
    assert visit(1) == 200


@pytest.mark.parametrize(
    "command",
    [["ruby", "dalli.rb"], ["java", "-cp", "/usr/share/java/spymemcached.jar", "Spy.java"]],
    ids=lambda c: c[0],
)
def test_ruby_and_java(pool, command):
    assert output_of(f"/usr/bin/{command[0]}", *command[1:-1], CLIENTS / command[-1], HOST, str(pool.port)) == "done\n"


@pytest.mark.parametrize("language, script", [("php", "memcached.php"), ("php", "memcache.php"), ("perl", "fast.pl")])
def test_php_and_perl(proxy, language, script):
    assert output_of(f"/usr/bin/{language}", CLIENTS / script, HOST, str(proxy.port)) == "done\n"


def test_libmemcached_tools(proxy):
    output_of("memcping", f"--servers={proxy.address}")
    assert "evictions: 0" in output_of("memcstat", f"--servers={proxy.address}")
