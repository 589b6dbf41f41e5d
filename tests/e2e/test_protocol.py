"""What clients see while the backends are well."""

import base64
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import VERSION, store, until, value

TOO_LARGE = b"SERVER_ERROR object too large for cache\r\n"


@pytest.mark.parametrize("limit", ["32MiB", "1MiB"], ids=["refused by the backend", "refused by the proxy"])
def test_an_oversized_value_gives_one_error_and_disturbs_nobody(world, limit):
    proxy = world.proxy(world.backends("a"), threads=1, max_value_size=limit)
    culprit, neighbour = proxy.wire(), proxy.wire()
    culprit.check(store(b"big", b"old") + store(b"mine", b"1"), b"STORED\r\n" * 2)
    neighbour.check(store(b"n", b"0"), b"STORED\r\n")
    culprit.send(store(b"big", b"flush_all\r\n" * 190_000) + b"get big mine\r\n")
    neighbour.check(b"incr n 1\r\n" * 9, b"".join(b"%d\r\n" % count for count in range(1, 10)))
    culprit.check(b"", TOO_LARGE + value(b"mine", b"1") + b"END\r\n")


def test_a_backend_with_a_higher_item_limit_needs_no_setting(world):
    data = bytes(range(256)) * 30_000
    wire = world.proxy(world.backends("a", "-I", "8m")).wire()
    wire.check(store(b"big", data) + b"get big\r\n", b"STORED\r\n" + value(b"big", data) + b"END\r\n")


@pytest.mark.parametrize("alive", [True, False])
def test_noreply_is_silent_whatever_happens(world, alive):
    backend = world.backend("a")
    wire = world.proxy([backend.start() if alive else backend]).wire()
    stores = b"".join(
        b"%s %s noreply\r\nx\r\n" % (verb, fields)
        for verb in (b"set", b"add", b"replace", b"append", b"prepend")
        for fields in (b"k 0 0 1", b"k x 0 1", b"k" * 251 + b" 0 0 1")
    )
    lines = [b"incr k 1", b"decr k 1", b"incr k x", b"touch k 1", b"touch k x", b"delete k", b"delete k", b"delete k 5"]
    lines += [b"flush_all", b"flush_all x", b"verbosity 1", b"verbosity x"]
    others = b"cas k 0 0 1 1 noreply\r\nx\r\nset k 0 0 1 noreply\r\nxyz" + store(b"big", b"x" * 2_000_000, b" noreply")
    wire.check(stores + b"".join(line + b" noreply\r\n" for line in lines) + others + b"version\r\n", VERSION)


def test_bad_requests_are_answered_as_by_memcached_and_the_connection_stays_open(proxy):
    wire = proxy.wire()
    wire.check(
        store(b"k", b"text") + b"get %s\r\nincr k 0.2\r\nincr k 1\r\nfrobnicate\r\nget k\r\n" % (b"k" * 251),
        b"STORED\r\nCLIENT_ERROR bad command line format\r\nCLIENT_ERROR invalid numeric delta argument\r\n"
        b"CLIENT_ERROR cannot increment or decrement non-numeric value\r\nERROR\r\n"
        + value(b"k", b"text") + b"END\r\n",
    )


def test_quiet_meta_reads_come_before_their_fence_and_base64_names_the_same_item(proxy):
    wire, keys = proxy.wire(), [b"key:%d" % number for number in range(60)]
    assert set(proxy.owners(keys[::2])) == {"a", "b", "c"}
    wire.check(b"".join(store(key, b"x", b" noreply") for key in keys[::2]), b"")
    wire.check(
        b"".join(b"mg %s b v q O%d\r\n" % (base64.b64encode(key), number) for number, key in enumerate(keys)),
        b"".join(b"VA 1 O%d\r\nx\r\n" % number for number in range(0, 60, 2)),
    )


@pytest.mark.parametrize("key", [b"a b", b"\n", b"x\r\nVALUE other 0 5\r\nwrong\r\nEND\r\n"])
def test_a_binary_key_that_memcached_echoes_raw_keeps_the_connection_in_step(world, key):
    backend, reference = world.backends("ab")
    proxy = world.proxy([backend])
    script = b"ma KEY b N0 J9\r\nma KEY b v k\r\nms KEY 1 b MA k\r\n0\r\nmg KEY b v\r\nmg KEY b k v\r\nmd KEY b k\r\n"
    script = (store(b"other", b"right") + script + b"mg KEY b N30 v\r\n").replace(b"KEY", base64.b64encode(key))
    wire = proxy.wire()
    wire.check(script, reference.wire().ask(script))
    replies = wire.ask(b"me %s b\r\nget other\r\n" % base64.b64encode(key))
    assert replies.endswith(value(b"other", b"right") + b"END\r\n")
    assert "warning" not in proxy.log()


def test_a_pipelined_get_never_passes_a_delete(proxy):
    wire = proxy.wire()
    with ThreadPoolExecutor() as pool:
        pool.submit(wire.send, (store(b"k", b"x") + b"delete k\r\nget k\r\n") * 10_000)
        wire.expect(b"STORED\r\nDELETED\r\nEND\r\n" * 10_000)


def test_a_multi_get_far_larger_than_any_buffer_arrives_whole(world, backends):
    proxy = world.proxy(backends, threads=1)  # so that stats queue behind the values
    wire, keys = proxy.wire(), [b"key:%d" % number for number in range(120)]
    for key in keys:
        wire.check(store(key, key.ljust(900_000)), b"STORED\r\n")
    wire.check(b"get none\r\n" * 200, b"END\r\n" * 200)  # small replies open the client's window
    wire.send(b"get %s\r\n" % b" ".join(keys))
    # Reading starts only once every value has come in, so most of them find no room.
    observer = proxy.wire()
    until(lambda: int(observer.stats()["get_hits"]) >= len(keys))
    for key in keys:
        wire.expect(value(key, key.ljust(900_000)))
    wire.check(b"", b"END\r\n")
    assert int(observer.stats()["get_hits"]) > len(keys)


def test_keys_are_stored_where_locate_says(world, backends):
    proxy = world.proxy(backends, hash="xxh3", hash_tag="{}")
    keys = [b"user{%d}:%s" % (number, part) for number in range(50) for part in (b"name", b"mail")]
    proxy.wire().check(b"".join(store(key, b"x", b" noreply") for key in keys), b"")
    owners = proxy.owners(keys)
    assert owners[::2] == owners[1::2] and len(set(owners)) == 3
    for backend in backends:
        held = b"".join(value(key, b"x") for key, owner in zip(keys, owners) if owner == backend.name)
        backend.wire().check(b"get %s\r\n" % b" ".join(keys), held + b"END\r\n")


def test_flush_all_reaches_a_backend_that_owns_nothing(world):
    a, b = world.backends("ab")
    b.wire().check(store(b"k", b"x"), b"STORED\r\n")
    world.proxy([a, {"address": b.address, "weight": 0}]).wire().check(b"flush_all\r\n", b"OK\r\n")
    b.wire().check(b"get k\r\n", b"END\r\n")


def test_a_line_full_of_tokens_is_still_one_request(world):
    wire = world.proxy(world.backends("a")).wire()
    wire.check(store(b"other", b"x"), b"STORED\r\n")
    for padding in range(1940, 2040, 10):
        assert b"ERROR" in wire.ask(b"ms k 12 C2 C2 C2 C2 E2 O%s\r\ndelete other\r\n" % (b"x" * padding))
    wire.check(b"get other\r\n", value(b"other", b"x") + b"END\r\n")


def test_administrative_commands_do_not_reach_the_backends(world):
    (backend,) = world.backends("a", "--enable-shutdown")
    wire = world.proxy([backend]).wire()
    wire.check(b"shutdown\r\ncache_memlimit 9\r\nverbosity 2\r\nwatch\r\n", b"ERROR\r\nERROR\r\nOK\r\nERROR\r\n")
    settings = backend.wire().stats(b"settings")
    assert (settings["maxbytes"], settings["verbosity"]) == (str(128 << 20), "0")


def test_stats_has_every_field_of_memcached_with_cache_figures_summed(world, backends):
    proxy = world.proxy(backends, handoff=False)  # the board's keys and polls would count too
    wire, keys = proxy.wire(), [b"key:%d" % number for number in range(50)]
    wire.ask(b"".join(store(key, b"x") for key in keys) + b"get none %s\r\n" % b" ".join(keys))
    stats = wire.stats()
    assert stats.keys() == backends[0].wire().stats().keys() | {"mcring_version"}
    expected = {"curr_items": 50, "cmd_set": 50, "get_hits": 50, "get_misses": 1, "limit_maxbytes": 3 * (128 << 20)}
    expected.update(pid=proxy.process.pid, curr_connections=1, threads=2, pointer_size=64)
    assert {name: int(stats[name]) for name in expected} == expected
    assert wire.stats(b"items")["items:1:number"] == "50"
    assert wire.stats(b"slabs")["1:chunk_size"] == backends[0].wire().stats(b"slabs")["1:chunk_size"]
    assert wire.stats(b"settings")["tcpport"] == str(proxy.port)
    wire.check(b"stats reset\r\n", b"RESET\r\n")
    assert wire.stats()["get_hits"] == "0"


@pytest.mark.parametrize("opening", [b"quit\r\nflush_all\r\n", b"POST / HTTP/1.1\r\n\r\nflush_all\r\n"])
def test_another_protocol_is_turned_away_at_once(proxy, opening):
    wire = proxy.wire()
    wire.send(opening)
    assert wire.stream.read() == b""
    assert proxy.wire().stats()["cmd_flush"] == "0"
