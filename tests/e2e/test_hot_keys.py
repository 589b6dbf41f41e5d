"""Hot keys: seeing them, their copies, and the near cache."""

import http.client
import json
import random
import re
import time

import board
import pytest
from client import HOST
from harness import fill, hits, mcring, reading, repeating, store, until, value
from packets import exchange, packet

HELLO = [0x248BFA47, 0xCBD8A7B341BD9B02 >> 11]  # the position and digest of b"hello"
COPY = b"mcring:default:c:7"


def copies_of_hottest(proxy):
    return [copy["backend"] for key in proxy.status()["hot_keys"][:1] for copy in key["copies"]]


def pin_a_copy(world, backends, **settings):
    """A proxy that reads b"hello" only from a copy, and the backend that holds that."""
    proxy = world.unstarted_proxy(**settings)
    proxy.config.write_text(proxy.render(backends))
    host = next(backend for backend in backends if backend.name != proxy.owners([b"hello"])[0])
    pinned = {"format": 1, "version": 9, "stage": "stable", "from": board.ring(backends)}
    board.pin(world, backends, {**pinned, "spread": [[*HELLO, host.address, 1000, "live", 7]]})
    return proxy.start(), host


def test_a_fleet_spreads_a_key_that_the_driver_never_sees_and_serves_no_old_value(world, backends):
    driver = world.proxy(backends)
    until(lambda: driver.metrics()["mcring_board_driver"])
    other = world.proxy(backends)
    writer, reader = driver.wire(), other.wire()
    writer.check(store(b"private", b"0"), b"STORED\r\n")
    with reading(other, b"private"):
        until(lambda: len(copies_of_hottest(other)) == 2)
        for number in range(1, 40):
            before = other.metrics()["mcring_copy_reads_total"]
            until(lambda: other.metrics()["mcring_copy_reads_total"] > before)
            data = b"%d" % number if number % 4 else None
            writer.ask(store(b"private", data) if data else b"delete private\r\n")
            for _ in range(10):
                reader.check(b"get private\r\n", (value(b"private", data) if data else b"") + b"END\r\n")
        assert "hot keys that are spread: 1" in other.log()
        assert "private" not in other.log() + driver.log() + other.fetch("/metrics")[1].decode()
        assert all("private" not in json.dumps(board.read(backend.wire())) for backend in backends)


def test_a_spread_key_stays_a_hit_through_a_handoff_and_an_outage_and_its_copies_go_when_it_cools(world):
    backends = world.backends("abcd")
    proxy = world.proxy(backends[:3])
    wire = proxy.wire()
    fill(wire, [b"hot"])
    with repeating(lambda: wire.check(b"get hot\r\n", value(b"hot", b"hot") + b"END\r\n")):
        until(lambda: len(copies_of_hottest(proxy)) == 2)
        proxy.change(backends)
        until(lambda: len(copies_of_hottest(proxy)) == 3)
        lost = next(backend for backend in backends if backend.name == copies_of_hottest(proxy)[0])
        lost.process.kill()
        proxy.await_mark(lost.name, "down")
        until(lambda: len(copies_of_hottest(proxy)) == 2)
        fill(proxy.wire(), [b"hot"])
        proxy.reload(backends, bounded_load=False)
        until(lambda: not copies_of_hottest(proxy))
    survivor = next(backend for backend in backends if backend is not lost).wire()
    until(lambda: "spread" not in board.read(survivor))


def any_request(pick):
    data = b"%d" % pick.randrange(100)
    flags = pick.sample(b"v v f s k q O7 t u".split(), pick.randrange(5))
    reads = [b"get hello hello\r\n", b"mg hello %s\r\n" % b" ".join(flags), b"mg hello v\r\nmg hello v\r\n"]
    writes = [b"set hello %s 0 %d\r\n%s\r\n" % (data, len(data), data), store(b"hello", b""), b"md hello I\r\n"]
    # Whether `incr` leaves an item stale depends on which replies memcached has yet to send.
    writes += [b"delete hello\r\n", b"touch hello 0\r\n", b"append hello 0 0 1\r\n1\r\n", b"mg hello v N0\r\n"]
    return pick.choice(reads if pick.random() < 0.8 else writes)


@pytest.mark.parametrize("near_cache", [False, {"prefixes": "hel", "ttl": "1h"}], ids=["copy", "near-cache"])
def test_replies_from_a_copy_are_those_of_one_memcached(world, backends, near_cache):
    proxy, _ = pin_a_copy(world, backends, near_cache=near_cache)
    reference, pick = world.backend("reference").start().wire(), random.Random(1)
    wires = [proxy.wire(), proxy.wire()]
    wires[0].check(store(b"hello", b"1"), reference.ask(store(b"hello", b"1")))
    answered = "mcring_near_cache_hits_total" if near_cache else "mcring_copy_reads_total"
    until(lambda: wires[0].ask(b"get hello\r\n") and proxy.metrics()[answered] > 0)
    for _ in range(1500):
        requests = b"".join(any_request(pick) for _ in range(pick.randrange(1, 4)))
        assert pick.choice(wires).ask(requests) == reference.ask(requests), requests


@pytest.mark.parametrize("near_cache", [False, {"prefixes": "hel", "ttl": "1h"}], ids=["copy", "near-cache"])
def test_a_binary_read_of_a_copy_has_the_token_of_the_original(world, backends, near_cache):
    proxy, _ = pin_a_copy(world, backends, near_cache=near_cache)
    text, binary = proxy.wire(), proxy.wire()
    token = int(text.ask(b"ms hello 1 F5 c\r\nx\r\n").split(b"c")[1])

    def is_answered_from_a_copy():
        (reply,) = exchange(binary, packet("get", b"hello"))
        assert (reply.token, reply.extras, reply.value) == (token, b"\0\0\0\5", b"x")
        return proxy.metrics()["mcring_near_cache_hits_total" if near_cache else "mcring_copy_reads_total"] > 0

    until(is_answered_from_a_copy)


def test_a_copy_lives_for_seconds_and_is_gone_before_its_original(world, backends):
    proxy, host = pin_a_copy(world, backends)
    wire, direct = proxy.wire(), host.wire()
    for life, most in (0, 3), (4, 2), (2, 0):
        wire.check(b"set hello 0 %d 1\r\nx\r\n" % life, b"STORED\r\n")
        wire.ask(b"get hello\r\n")
        filled = re.match(rb"HD s[1-9]\d* t(\S+)", direct.ask(b"mg %s s t\r\n" % COPY))
        assert not filled or 0 <= int(filled[1]) <= most


def test_hot_keys_are_listed_but_named_only_to_those_who_may_know(world, backends):
    proxy = world.proxy(backends, bounded_load=False)
    key = b"mail:\x1b[2J\xff@example.org"

    def hottest(host):
        link = http.client.HTTPConnection(HOST, proxy.admin)
        link.request("GET", "/status", headers={"Host": host})
        return json.load(link.getresponse())["hot_keys"][0]

    with reading(proxy, key):
        until(lambda: proxy.status()["hot_keys"])
        seen = hottest("localhost")
        assert seen["key"] == "mail:\\x1b[2J\ufffd@example.org" and seen["reads_per_second"] >= 10
        assert (seen["share"], seen["writes_per_second"], seen["copies"]) == (1, 0, [])
        assert [hottest(host)["key"] for host in ("cache.example.org", "10.0.0.7:9150")] == [None, None]
        table = mcring("status", "--config", proxy.config).stdout
        assert re.search(rf"^mail:\\x1b\[2J.@example.org +\d+ +0 +100.0% +{seen['owner']}$", table, re.M)
        proxy.reload(backends, show_keys="always")
        assert hottest("cache.example.org")["key"] == seen["key"]
        proxy.reload(backends, show_keys="never")
        assert f"(hidden) {seen['tag']}" in mcring("status", "--config", proxy.config).stdout
        assert b"example" not in proxy.fetch("/status?full")[1]
    until(lambda: not proxy.status()["hot_keys"])


def test_the_near_cache_is_never_older_than_its_time(world):
    backend, ttl = world.backend("a").start(), 0.05
    proxy = world.proxy([backend], near_cache={"prefixes": "near:", "ttl": f"{ttl}s"})
    direct, wire = backend.wire(), proxy.wire()
    replaced_at, reads = [], []  # by value

    def write():
        direct.check(store(b"near:1", b"%d" % len(replaced_at)), b"STORED\r\n")
        replaced_at.append(time.monotonic())

    def has_read_enough():
        for _ in range(500):
            reads.append((time.monotonic(), int(wire.ask(b"get near:1\r\n").split()[4])))
        return len({number for _, number in reads}) > 20 and proxy.metrics()["mcring_near_cache_hits_total"] > 100

    write()
    with repeating(write):
        until(has_read_enough)
    write()
    assert 0 < max(asked_at - replaced_at[number + 1] for asked_at, number in reads) <= ttl


def test_a_write_reaches_the_near_cache_of_every_worker_also_after_a_reload(world, backends):
    proxy = world.proxy(backends, threads=3)
    wires, keys = [proxy.wire() for _ in range(3)], [b"near:%d" % number for number in range(20)]
    for prefixes in "near:", "other:", ["other:", "n"]:
        proxy.reload(backends, near_cache={"prefixes": prefixes, "ttl": "1h"})
        for writer in wires:
            fill(writer, keys)
            before = proxy.metrics()["mcring_near_cache_hits_total"]

            def is_held_by_all():
                assert all(hits(wire, keys) == keys for wire in wires)
                return prefixes == "other:" or proxy.metrics()["mcring_near_cache_hits_total"] >= before + 3 * len(keys)

            until(is_held_by_all)
            writer.ask(b"flush_all\r\n" if writer is wires[0] else b"".join(b"delete %s\r\n" % key for key in keys))
            assert not any(hits(wire, keys) for wire in wires)
