"""Several pools, chosen by listener and by prefix."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from client import HOST
from harness import UNAVAILABLE, fill, hits, mcring, store, until, value
from packets import exchange, packet

KEYS = [prefix + b"%d" % number for number in range(200) for prefix in (b"plain", b"s:", b"s:long:")]


def entries(backends):
    return [{"name": backend.name, "address": backend.address} for backend in backends]


class Pools:
    def __init__(self, world, **settings):
        self.a, self.b, self.c, self.d = world.backends("abcd")
        self.own_port = world.port()
        self.named = {
            "short": {"prefixes": ["s:"], "backends": entries([self.b]), "timeout": "20s", **settings},
            "long": {"prefixes": "s:long:", "backends": entries([self.c]), "timeout": "20s"},
            "apart": {"listen": f"{HOST}:{self.own_port}", "backends": entries([self.d]), "timeout": "20s"},
        }
        self.proxy = world.proxy([self.a], pools=self.named)


@pytest.fixture
def pools(world):
    return Pools(world)


def test_the_longest_prefix_wins_and_a_multi_get_spans_pools(pools):
    wire = pools.proxy.wire()
    fill(wire, KEYS)
    wire.check(b"get %s\r\n" % b" ".join(KEYS), b"".join(value(key, key) for key in KEYS) + b"END\r\n")
    assert [reply.key for reply in exchange(pools.proxy.wire(), b"".join(packet("getkq", key) for key in KEYS))] == KEYS
    assert [hits(backend.wire(), KEYS) for backend in (pools.a, pools.b, pools.c)] == [
        KEYS[0::3],
        KEYS[1::3],
        KEYS[2::3],
    ]
    assert pools.proxy.owners(KEYS[:3]) == ["a", "b", "c"]
    assert pools.proxy.metrics()['mcring_hits_total{pool="long",command="get"}'] == 400


def test_flush_and_stats_reach_the_pools_of_their_listener_and_no_others(world, pools):
    wire, apart = pools.proxy.wire(), world.wire((HOST, pools.own_port))
    fill(wire, KEYS)
    assert hits(apart, KEYS) == []
    fill(apart, KEYS)
    assert [int(one.stats()["limit_maxbytes"]) >> 27 for one in (wire, apart)] == [3, 1]
    wire.check(b"flush_all\r\n" + store(b"s:1", b"s:1") + b"flush_all noreply\r\n", b"OK\r\nSTORED\r\n")
    assert (hits(wire, KEYS), hits(apart, KEYS)) == ([], KEYS)
    pools.b.process.kill()
    wire.check(b"flush_all\r\n", UNAVAILABLE)


def test_a_pool_that_is_silent_holds_up_only_requests_for_itself(world):
    pools = Pools(world, timeout="10m")
    waiting, other = pools.proxy.wire(), pools.proxy.wire()
    fill(waiting, KEYS)
    pools.b.freeze()
    until(lambda: pools.proxy.status("short")["handoff"]["lapsed"])
    waiting.send(b"get plain0\r\n" + store(b"s:0", b"x" * 100_000) + b"get s:0\r\n")
    waiting.expect(value(b"plain0", b"plain0") + b"END\r\n")
    assert hits(other, KEYS[0::3] + KEYS[2::3]) == KEYS[0::3] + KEYS[2::3]
    pools.b.thaw()
    # A worker that has found the backend down refuses at once.
    assert waiting.ask(b"") in (b"STORED\r\n" + value(b"s:0", b"x" * 100_000) + b"END\r\n", UNAVAILABLE + b"END\r\n")


def test_each_pool_has_its_own_handoffs_under_traffic_that_spans_them(world, pools):
    proxy, wire = pools.proxy, pools.proxy.wire()
    fill(wire, KEYS)

    def change():
        pools.named["short"]["backends"] = entries(world.backends("e"))
        proxy.reload([pools.a], pools=pools.named)
        return mcring("status", "--config", proxy.config, "--wait").stdout

    with ThreadPoolExecutor() as threads:
        changing = threads.submit(change)
        while not changing.done():
            fill(wire, KEYS[:30])
            assert hits(wire, KEYS[:90]) == KEYS[:90]
    assert f"short is stable, on 1 backends. These can be switched off: b ({pools.b.address})" in changing.result()
    pools.b.process.kill()
    assert hits(wire, KEYS) == KEYS and proxy.status("long")["handoff"]["board"] == 1
    assert "pool short: handoff: done" in proxy.log()
    assert mcring("status", "--config", proxy.config).stdout.count("== Pool ") == 4


@pytest.mark.parametrize(
    "old, new, words",
    [('["s:"]', '["t:"]', "start with 's:' would go to another pool"), ('"apart"', '"aside"', "renamed")],
)
def test_a_reload_that_would_move_keys_between_pools_is_refused(world, pools, old, new, words):
    proxy, before = pools.proxy, world.directory / "before.yaml"
    fill(proxy.wire(), KEYS)
    before.write_text(proxy.config.read_text())
    proxy.replace_config(before.read_text().replace(old, new))
    until(lambda: words in (proxy.status()["reload"]["error"] or ""))
    assert hits(proxy.wire(), KEYS) == KEYS
    planned = mcring("plan", before, proxy.config, "--json")
    assert planned.returncode == 1 and words in planned.stderr
    assert json.loads(planned.stdout)["pools"]["long"]["moved_fraction"] == 0


def test_two_pools_that_swap_their_backends_do_not_join_each_other(pools):
    proxy, wire = pools.proxy, pools.proxy.wire()
    fill(wire, KEYS)
    until(lambda: all(b"VA" in one.wire().ask(b"mg mcring:default:driver v\r\n") for one in (pools.a, pools.b)))
    pools.named["short"]["backends"] = entries([pools.a])
    proxy.reload([pools.b], pools=pools.named)
    until(
        lambda: all("another pool" in (proxy.status(name)["handoff"]["problem"] or "") for name in ("default", "short"))
    )
    assert hits(wire, KEYS) == KEYS
