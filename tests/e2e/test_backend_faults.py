"""What clients see while a backend is dead, silent or confused, and none stands in for it."""

import pytest
from harness import UNAVAILABLE, store, until, value


def test_a_dead_backend_gives_misses_and_write_errors_and_is_used_again_when_it_returns(world, backends):
    proxy = world.proxy(backends, threads=1, failover=False)
    wire, (lost,), (kept,) = proxy.wire(), proxy.keys_of("b", 1), proxy.keys_of("a", 1)
    wire.check(store(lost, b"1") + store(kept, b"2"), b"STORED\r\n" * 2)
    backends[1].process.kill()
    proxy.await_state("b", "down")

    wire.check(b"get %s\r\ngats 9 %s\r\nme %s\r\n" % (lost, lost, lost), b"END\r\nEND\r\nEN\r\n")
    wire.check(b"mg %s v k O7\r\nmg %s v q\r\n" % (lost, lost), b"EN k%s O7\r\n" % lost)
    wire.check(b"get %s %s %s\r\n" % (lost, kept, lost), value(kept, b"2") + b"END\r\n")
    wire.check(store(lost, b"x") + b"delete %s\r\nincr %s 1\r\nmd %s q\r\n" % (lost, lost, lost), UNAVAILABLE * 4)
    assert wire.stats()["limit_maxbytes"] == str(2 * 128 << 20)
    assert (proxy.fetch("/live")[0], proxy.fetch("/ready")[0]) == (200, 200)
    assert proxy.backend_status("b")["error"] == "Connection refused"

    backends[1].start()
    proxy.await_state("b", "up")
    wire.check(store(lost, b"3"), b"STORED\r\n")
    until(lambda: "is up" in proxy.log())
    assert proxy.log().count("is down") == 1


def test_flush_all_with_an_unreachable_backend_is_an_error(world):
    wire = world.proxy([*world.backends("ab"), world.backend("c")]).wire()
    wire.check(b"flush_all\r\nstats reset\r\n", UNAVAILABLE * 2)


def test_a_backend_that_refuses_flush_all_is_heard(world):
    wire = world.proxy(world.backends("a") + world.backends("b", "-F")).wire()
    wire.check(b"flush_all\r\n", b"CLIENT_ERROR flush_all not allowed\r\n")


def test_a_multi_get_with_one_silent_backend_ends_by_the_deadline_with_the_other_values(world, backends):
    proxy = world.proxy(backends, threads=1, failover=False)
    wire, keys = proxy.wire(), [b"key:%d" % number for number in range(300)]
    wire.check(b"".join(store(key, key, b" noreply") for key in keys), b"")
    proxy.change(backends, timeout="2s")
    backends[1].freeze()
    others = b"".join(value(key, key) for key, owner in zip(keys, proxy.owners(keys)) if owner != "b")
    wire.check(b"get %s\r\n" % b" ".join(keys), others + b"END\r\n")
    assert proxy.backend_status("b")["error"] == "no reply in time"

    backends[1].thaw()
    proxy.await_state("b", "up")
    wire.check(b"get %s\r\n" % b" ".join(keys), b"".join(value(key, key) for key in keys) + b"END\r\n")


def test_a_reply_does_not_wait_for_a_later_request_to_a_silent_backend(world, backends):
    proxy = world.proxy(backends, timeout="10m", failover=False)
    wire, (quick,), (stuck,) = proxy.wire(), proxy.keys_of("a", 1), proxy.keys_of("b", 1)
    backends[1].freeze()
    wire.send(b"delete %s\r\nget %s\r\n" % (quick, stuck))
    wire.expect(b"NOT_FOUND\r\n")
    backends[1].thaw()
    wire.expect(b"END\r\n")


def test_a_connection_that_the_backend_closed_is_opened_again_without_an_error(world):
    (backend,) = world.backends("a", "-o", "idle_timeout=1")
    backend.wire().check(store(b"k", b"x"), b"STORED\r\n")
    world.wires.pop().close()
    proxy = world.proxy([backend], threads=1)
    wire = proxy.wire()
    until(lambda: backend.wire().stats()["idle_kicks"] != "0")
    wire.check(b"get k\r\n", value(b"k", b"x") + b"END\r\n")
    assert proxy.backend_status("a")["state"] == "up"
    assert "is down" not in proxy.log()


@pytest.mark.parametrize("read", [b"get %s\r\n", b"mg %s v\r\n"])
def test_a_lost_reply_never_gives_one_client_the_value_of_another(world, read):
    relay, entry = world.relay(world.backends("a")[0])
    proxy = world.proxy([entry], threads=1)
    first, second = proxy.wire(), proxy.wire()
    first.check(store(b"one", b"<first>") + store(b"two", b"<second>"), b"STORED\r\n" * 2)
    relay.inject("drop-reply", b"<first>", every=1)
    first.send(read % b"one")
    until(lambda: relay.injected == 1)
    relay.heal()
    second.send(read % b"two" + store(b"pad", b"x" * 100_000))  # enough to go out without the lost reply
    assert b"<second>" not in first.ask(b"")
    until(lambda: "did not fit its request" in proxy.log())
    second.ask(b"")
    assert b"<second>" in second.ask(read % b"two")


def test_a_read_on_a_connection_that_breaks_is_tried_again_and_a_write_is_not(world):
    (backend,) = world.backends("a")
    relay, entry = world.relay(backend)
    wire = world.proxy([entry], threads=1, handoff=False).wire()  # so that the backend counts no polls
    wire.check(store(b"k", b"kept") + store(b"n", b"1000000"), b"STORED\r\n" * 2)
    relay.inject("truncate-close", b"kept", every=2)
    wire.check(b"get k\r\n", value(b"k", b"kept") + b"END\r\n")
    wire.check(b"get k\r\n", value(b"k", b"kept") + b"END\r\n")
    assert (relay.injected, backend.wire().stats()["get_hits"]) == (1, "3")
    relay.inject("truncate-close", b"1000001", every=1)
    wire.check(b"incr n 1\r\n", UNAVAILABLE)
    assert backend.wire().stats()["incr_hits"] == "1"


@pytest.mark.parametrize("write", [b"incr k 1\r\n", b"append k 0 0 1\r\n0\r\n"])
def test_a_middlebox_that_forgets_connections_costs_no_read_and_repeats_no_write(world, write):
    (backend,) = world.backends("a")
    relay, entry = world.relay(backend)
    wire = world.proxy([entry], threads=1).wire()
    wire.check(store(b"k", b"1"), b"STORED\r\n")
    relay.forget()
    wire.check(b"get k\r\n", value(b"k", b"1") + b"END\r\n")
    relay.forget()
    wire.check(write, UNAVAILABLE)
    wire.check(b"get k\r\n", value(b"k", b"1") + b"END\r\n")


def test_large_sets_to_a_slow_backend_are_each_applied_or_reported(world):
    (backend,) = world.backends("a")
    relay, entry = world.relay(backend)
    proxy = world.proxy([entry], threads=1, timeout="500ms")
    wire, keys = proxy.wire(), [b"key:%d" % number for number in range(12)]
    wire.check(store(b"gone", b"old"), b"STORED\r\n")
    relay.pace = 0.02
    sets = b"".join(store(key, key.ljust(800_000)) for key in keys)
    *stored, deleted = wire.ask(sets + b"delete gone\r\n").splitlines(keepends=True)
    assert len(stored) == len(keys) and UNAVAILABLE in stored and set(stored) <= {b"STORED\r\n", UNAVAILABLE}
    assert deleted in (b"DELETED\r\n", UNAVAILABLE)
    relay.pace = 0
    direct = backend.wire()
    for key in [key for key, reply in zip(keys, stored) if reply != UNAVAILABLE]:
        direct.check(b"get %s\r\n" % key, value(key, key.ljust(800_000)) + b"END\r\n")
    until(lambda: direct.ask(b"get gone\r\n") == b"END\r\n")


def test_a_backend_that_breaks_every_connection_is_down_after_the_second(world):
    relay, entry = world.relay(world.backends("a")[0])
    proxy = world.proxy([entry], threads=1)
    wire = proxy.wire()
    wire.check(store(b"k", b"kept"), b"STORED\r\n")
    relay.inject("truncate-close", b"kept", every=1)
    wire.check(b"get k\r\n", b"END\r\n")
    until(lambda: "is down" in proxy.log())
    assert relay.injected == 2


def test_a_backend_that_is_not_a_usable_memcached_is_down_with_the_reason(world):
    (world.directory / "users").write_text("user:password\n")
    (locked,) = world.backends("a", "-Y", str(world.directory / "users"))
    proxy = world.unstarted_proxy()
    proxy.config.write_text(proxy.render([locked, {"name": "self", "address": proxy.address}]))
    proxy.start().await_state("a", "down")
    proxy.await_state("self", "down")
    assert "unauthenticated" in proxy.backend_status("a")["error"]
    assert "mcring itself" in proxy.backend_status("self")["error"]
