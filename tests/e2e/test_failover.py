"""Backends that fail and return, on the real binary."""

import socket
import subprocess
import sys

import board
import pytest
from client import HOST
from harness import ROOT, UNAVAILABLE, fill, hits, stop, store, until, value

KEYS = [b"key:%d" % number for number in range(300)]


def written(wire, request):
    """A mark reaches the status page a moment apart from the workers."""
    until(lambda: UNAVAILABLE not in wire.ask(request))


class Outage:
    """A full pool of three, whose backend b can be cut off with its items intact."""

    def __init__(self, world, *options, proxies=1):
        self.a, self.c = world.backends("ac")
        self.b = world.backend("b", *options).start()
        self.relay, entry = world.relay(self.b)
        self.pool = [self.a, entry, self.c]
        self.proxies = [world.proxy(self.pool) for _ in range(proxies)]
        self.proxy = self.proxies[0]
        self.wire = self.proxy.wire()
        fill(self.wire, KEYS)
        self.keys = hits(self.b.wire(), KEYS)

    def begin(self):
        self.relay.cut()
        for proxy in self.proxies:
            proxy.await_mark("b", "down")

    def end(self):
        self.relay.heal()
        for proxy in self.proxies:
            proxy.await_mark("b", None)
            wire = proxy.wire()
            until(lambda: wire.ask(store(self.keys[-1], b"x")) and hits(self.b.wire(), self.keys[-1:]) == [])
        written(self.wire, b"add %s 0 0 1\r\nx\r\n" % self.keys[-1])

    def lose_journal(self):
        for backend in self.a, self.c:
            backend.wire().check(b"flush_all\r\n", b"OK\r\n")


@pytest.mark.parametrize("proxies", [1, 2])
def test_a_backend_returns_with_the_keys_that_nobody_wrote_and_without_the_rest(world, proxies):
    outage = Outage(world, proxies=proxies)
    replaced, deleted, *untouched, _ = outage.keys
    outage.begin()
    other = outage.proxies[-1].wire()
    written(other, store(replaced, b"new") + b"delete %s\r\n" % deleted)
    until(lambda: outage.wire.ask(b"get %s %s\r\n" % (replaced, deleted)) == value(replaced, b"new") + b"END\r\n")
    outage.end()
    assert hits(outage.wire, outage.keys) == untouched
    outage.wire.check(b"get %s %s\r\n" % (replaced, deleted), b"END\r\n")
    until(lambda: "is in use again" in outage.proxy.log())
    assert "the others stand in for it" in outage.proxy.log()


def test_a_second_outage_finds_nothing_of_the_first_at_the_stand_in(world):
    outage = Outage(world)
    key = outage.keys[0]
    outage.begin()
    written(outage.wire, store(key, b"1"))
    outage.end()
    written(outage.wire, store(key, b"2"))
    outage.begin()
    written(outage.wire, store(outage.keys[1], b"x"))
    outage.wire.check(b"get %s\r\n" % key, b"END\r\n")


@pytest.mark.parametrize("failover", [True, False])
def test_a_write_that_failed_does_not_leave_the_old_value(world, failover):
    outage = Outage(world)
    outage.proxy.change(outage.pool, failover=failover)
    first, second, *_, kept = outage.keys
    outage.relay.cut()
    outage.wire.ask(store(first, b"2", b" noreply") + b"delete %s\r\n" % second)
    outage.relay.heal()
    until(lambda: hits(outage.wire, [kept]))
    assert hits(outage.wire, [first, second]) == []


def test_a_flush_that_no_client_hears_fail_reaches_the_backend_later(world):
    outage = Outage(world)
    outage.relay.cut()
    outage.wire.check(b"flush_all noreply\r\n", b"")
    outage.begin()
    outage.end()
    assert hits(outage.wire, KEYS) == []


def test_a_new_proxy_does_not_go_by_a_backend_that_missed_its_own_outage(world):
    outage = Outage(world)
    until(lambda: board.read(outage.b.wire()))
    outage.begin()
    written(outage.wire, b"delete %s\r\n" % outage.keys[0])
    stop(outage.proxy)
    outage.a.freeze()
    outage.c.freeze()
    outage.relay.heal()
    late = world.proxy(outage.pool, timeout="500ms")
    until(lambda: "too few backends show the board" in late.log())
    wire = late.wire()
    assert hits(wire, outage.keys) == []
    outage.a.thaw()
    outage.c.thaw()
    until(lambda: hits(wire, outage.keys))
    assert hits(wire, outage.keys[:1]) == []


@pytest.mark.parametrize("options", [[], ["-F"]])
def test_a_backend_whose_journal_is_lost_is_emptied(world, options):
    outage = Outage(world, *options)
    outage.begin()
    written(outage.wire, store(outage.keys[0], b"new"))
    outage.lose_journal()
    outage.end()
    assert hits(outage.b.wire(), KEYS) == []


def test_one_that_cannot_be_emptied_stays_out_until_it_restarts(world):
    outage = Outage(world, "-F", "-X")
    outage.begin()
    outage.lose_journal()
    outage.relay.heal()
    until(lambda: "refuses both flush_all and dumps; restart it" in outage.proxy.log())
    outage.b.process.kill()
    outage.b.start()
    outage.proxy.await_mark("b", None)


def test_only_probes_go_to_a_backend_that_stays_dead(world):
    silent = world.enter_context(socket.create_server((HOST, 0)))
    proxy = world.proxy([*world.backends("ac"), {"name": "b", "address": "%s:%d" % silent.getsockname()}])
    proxy.await_mark("b", "down")
    wire = proxy.wire()
    written(wire, b"".join(store(key, key) for key in KEYS))
    until(lambda: wire.ask(b"".join(store(key, key) for key in KEYS)) and hits(wire, KEYS) == KEYS)
    for _ in range(3):
        with silent.accept()[0] as visitor:
            assert visitor.recv(1 << 16) == b"version\r\n"


def test_a_handoff_goes_on_without_a_backend_that_is_down_and_that_returns_with_nothing_stale(world):
    outage = Outage(world)
    outage.begin()
    outage.proxy.change([*outage.pool, *world.backends("d")])
    written(outage.wire, b"".join(store(key, b"new") for key in KEYS))
    outage.proxy.change(outage.pool)
    outage.end()
    assert hits(outage.wire, KEYS) == []


@pytest.mark.parametrize("fault", ["restart", "replace", "down at start"])
def test_the_pool_recovers_from_the_loss_of_every_backend(world, fault):
    backends = [world.backend(name) for name in "abc"]
    if fault == "down at start":
        proxy = world.proxy(backends)
    else:
        proxy = world.proxy([backend.start() for backend in backends])
        fill(proxy.wire(), KEYS)
        for backend in backends:
            backend.process.kill()
    until(lambda: "too few backends show the board" in proxy.log())
    if fault == "replace":
        backends = [world.backend(name) for name in "abc"]
        proxy.reload(backends)
    wire = proxy.wire()
    for backend in backends:
        backend.start()
    sets = b"".join(store(key, key) for key in KEYS)
    until(lambda: wire.ask(sets) and sum(len(hits(one.wire(), KEYS)) for one in backends) == len(KEYS))
    until(lambda: wire.ask(sets) and hits(wire, KEYS) == KEYS)


@pytest.mark.parametrize("stage", ["stable", "drain"])
def test_replies_from_stand_ins_are_those_of_one_memcached(world, stage):
    backends, reference = world.backends("abcd"), world.backend("reference").start()
    pinned = board.handoff(stage, {**board.ring(backends[:3]), "id": 1}, {**board.ring(backends[1:], "xxh3"), "id": 2})
    pinned["marks"] = {
        backends[1].address: {"state": "down", "id": 1, "void": False, "journal": backends[0].address},
        backends[2].address: {"state": "down", "id": 2, "void": True},
    }
    board.pin(world, backends, pinned)
    proxy = world.proxy(backends[:3])
    command = [sys.executable, ROOT / "tests/differential", proxy.address, reference.address]
    result = subprocess.run(command, capture_output=True, text=True).stdout
    assert result == "460 passed, 0 failed\n", result
    assert proxy.backend_status("b")["failover"] == "down" and backends[1].wire().stats()["touch_hits"] == "0"
