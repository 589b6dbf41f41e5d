"""The binary protocol, beside one plain memcached."""

import random
import struct
import subprocess

import board
import pytest
from client import HOST
from harness import store, until, value
from packets import HEADER, exchange, packet, put, read_reply

KEYS = [b"key:%d" % number for number in range(8)]
KEYS += [
    b"a b",
    b"a\r\nb",
    b"end\r",
    b"\0",
    b"\xff\xfe",
    b"x kx b",
    b"k" * 250,
    b" " * 186,
    b"a b" * 83,
    b"a b" * 82 + b"a_b",
]
VALUES = [b"", b"x", b"41", b"18446744073709551615", b"\r\nEND\r\n", b"text" * 30, bytes(range(256)) * 200]
EXPIRIES = [0, 0, 1000, 2_592_001, 2_100_000_000, 0xFFFFFFFE]


class Side:
    """One server. Its tokens are its own, so a request names one by how it was come by."""

    def __init__(self, wire):
        self.wire, self.tokens = wire, {}

    def run(self, requests):
        packets = b""
        for opaque, (name, key, data, extras, token) in enumerate(requests):
            number = {None: 0, "latest": self.tokens.get(key, 0), "wrong": 2**62 + 1}[token]
            packets += packet(name, key, data, extras, number, opaque)
        seen = []
        for reply in exchange(self.wire, packets):
            name, key = requests[reply.opaque][:2]
            # A counter that shrinks is padded or not, by timing.
            seen.append((name, reply._replace(token=bool(reply.token), value=reply.value.replace(b" ", b""))))
            if reply.token:
                self.tokens[key] = reply.token
        return seen


def random_request(choose, with_tokens):
    key, quiet, expiry = choose(KEYS), choose(["", "q"]), choose(EXPIRIES)
    token = choose([None, None, None, "latest", "wrong"] if with_tokens else [None, None, "wrong"])
    kind = choose(
        ["get", "get", "gat", "touch", "store", "store", "store", "join", "count", "count", "delete", "other"]
    )
    if kind == "get":
        return choose(["get", "getk"]) + quiet, key, b"", b"", None
    if kind in ("gat", "touch"):
        return choose(["gat", "gatk"]) + quiet if kind == "gat" else kind, key, b"", struct.pack(">I", expiry), None
    if kind == "store":
        extras = struct.pack(">II", choose([0, 7, 0xFFFFFFFF]), expiry)
        return choose(["set", "set", "add", "replace"]) + quiet, key, choose(VALUES), extras, token
    if kind == "join":
        return choose(["append", "prepend"]) + quiet, key, choose([b"", b" tail"]), b"", token
    if kind == "count":
        extras = struct.pack(
            ">QQI", choose([0, 1, 50, 2**64 - 1]), choose([0, 9, 2**64 - 1]), choose([0, 1000, 0xFFFFFFFF])
        )
        return choose(["incr", "decr"]) + quiet, key, b"", extras, token
    return (
        ("delete" + quiet, key, b"", b"", token) if kind == "delete" else (choose(["noop", 0x77]), b"", b"", b"", None)
    )


def compare(proxy, reference, seed, rounds, with_tokens=True):
    sides, choose = (Side(proxy.wire()), Side(reference.wire())), random.Random(seed).choice
    for _ in range(rounds):
        requests = [random_request(choose, with_tokens) for _ in range(choose([1, 3, 20]))]
        requests += [(choose(["flush", "flushq"]), b"", b"", choose([b"", bytes(4)]), None)] * (choose(range(100)) == 0)
        ours, theirs = (side.run(requests) for side in sides)
        for mine, expected in zip(ours, theirs):
            assert mine == expected, repr([one for one in requests if one[1] == requests[expected[1].opaque][1]])[:900]
        assert len(ours) == len(theirs)


@pytest.mark.parametrize("seed", [1, 2])
def test_random_requests_are_answered_as_by_one_memcached(world, proxy, seed):
    compare(proxy, world.backend("reference").start(), seed, 1000)
    assert "warning" not in proxy.log()


@pytest.mark.parametrize("stage, is_down", [("join", False), ("drain", False), ("stable", True)])
def test_so_they_are_during_a_handoff_and_at_stand_ins(world, stage, is_down):
    backends, reference = world.backends("abcd"), world.backend("reference").start()
    pinned = board.handoff(stage, board.ring(backends[:3]), board.ring(backends[1:], "xxh3"))
    if is_down:
        pinned["marks"] = {backends[1].address: {"state": "down", "id": 1, "void": True}}
    board.pin(world, backends, pinned)
    compare(world.proxy(backends[:3]), reference, 3, 300)


@pytest.mark.parametrize(
    "request_bytes",
    [
        packet("get"),
        packet("get", b"k", extras=bytes(4)),
        packet("get", b"k" * 251),
        packet("set", b"k", b"v"),
        packet("incr", b"k", extras=bytes(8)),
        packet("delete", b"k", b"v"),
        packet("flush", extras=bytes(2)),
        packet("version", b"k"),
        HEADER.pack(0x80, 0, 5, 0, 0, 0, 4, 0, 0) + b"abcde",
        packet("noop") + b"get k\r\n" + bytes(17),
        packet(0x77, value=b"v" * 100),
        packet("stat", b"nonsense"),
        packet("stat", b"reset"),
        packet("mechanisms") + packet("auth", b"PLAIN", b"\0a\0b"),
        packet("quit") + packet("noop"),
        packet("quitq"),
        put(b"k", b"old") + put(b"k", bytes(2_000_000), "setq") + packet("get", b"k"),
        put(b"k", b"old")
        + put(b"k", bytes(2_000_000), "add")
        + put(b"k", bytes(1_048_000), "add")
        + packet("get", b"k"),
    ],
    ids=lambda request: request[:12].hex(),
)
def test_bad_and_unusual_packets_are_answered_as_by_one_memcached(world, request_bytes):
    backend, reference = world.backends(["a", "reference"])
    ours, theirs = (exchange(server.wire(), request_bytes) for server in (world.proxy([backend]), reference))
    assert [reply and reply._replace(token=0) for reply in ours] == [r and r._replace(token=0) for r in theirs]


def test_memccapable(proxy):
    result = subprocess.run(["memccapable", "-b", "-t", "30", "-h", HOST, "-p", str(proxy.port)], capture_output=True)
    assert (result.returncode, result.stdout.count(b"[pass]")) == (0, 27), result.stdout


def test_both_protocols_see_the_same_items_tokens_and_stats(proxy):
    text, binary = proxy.wire(), proxy.wire()
    (stored,) = exchange(binary, put(b"k", b"pear"))
    text.check(b"gets k\r\n", b"VALUE k 0 4 %d\r\npear\r\nEND\r\n" % stored.token)
    text.check(store(b"k", b"plum"), b"STORED\r\n")
    assert exchange(binary, packet("get", b"k"))[0].value == b"plum"
    *stats, end = exchange(binary, packet("stat", opaque=9))
    assert [reply.key.decode() for reply in stats] == list(text.stats()) and end[1:] == (0, 9, 0, b"", b"", b"")
    assert exchange(binary, packet("version"))[0].value == b"1.6.18"


def test_a_packet_may_arrive_a_byte_at_a_time(proxy):
    wire = proxy.wire()
    for byte in put(b"k", b"pear", "setq") + packet("getk", b"k"):
        wire.send(bytes([byte]))
    assert read_reply(wire)[-2:] == (b"k", b"pear")


def test_a_value_over_the_limit_is_skipped_and_only_a_set_takes_the_old_one_with_it(world, backends):
    wire, large = world.proxy(backends, max_value_size="1KiB").wire(), bytes(100_000)
    requests = put(b"k", b"old", "setq") + put(b"k", large, "replace") + packet("get", b"k")
    assert [reply.status for reply in exchange(wire, requests + put(b"k", large) + packet("get", b"k"))] == [3, 0, 3, 1]


def test_a_dead_backend_costs_misses_and_errors_and_reserved_keys_are_refused(world, backends):
    proxy = world.proxy(backends, failover=False)
    wire, (lost,), (kept,) = proxy.wire(), proxy.keys_of("a", 1), proxy.keys_of("b", 1)
    exchange(wire, put(lost, b"x") + put(kept, b"y"))
    backends[0].process.kill()
    requests = packet("getkq", lost) + packet("getkq", kept) + packet("get", lost) + put(lost, b"z", "setq")
    replies = exchange(wire, requests + put(b"mcring:x", b"") + packet("get", b"mcring:default:board"))
    assert [reply.status for reply in replies] == [0, 1, 0x82, 4, 1] and replies[2].value == b"backend unavailable"


def test_keys_that_text_cannot_name_follow_a_handoff(world, backends):
    proxy = world.proxy(backends[:1])
    wire = proxy.wire()
    exchange(wire, b"".join(put(key, key) for key in KEYS))
    proxy.change(backends[1:])
    backends[0].process.kill()
    replies = exchange(wire, b"".join(packet("getkq", key) for key in KEYS))
    assert [(reply.key, reply.value) for reply in replies] == [(key, key) for key in KEYS]
    proxy.wire().check(b"get key:0\r\n", value(b"key:0", b"key:0") + b"END\r\n")


def test_reads_move_their_keys_from_a_backend_that_refuses_dumps_and_their_tokens_hold(world):
    old, new = world.backend("old", "-X").start(), world.backend("new").start()
    proxy = world.proxy([old])
    wire = proxy.wire()
    exchange(wire, b"".join(put(key, key) for key in KEYS))
    proxy.reload([new])
    until(lambda: "refuses dumps" in (proxy.handoff()["problem"] or ""))
    tokens = [reply.token for reply in exchange(wire, b"".join(packet("get", key) for key in KEYS))]
    assert proxy.handoff()["keys_moved"]["by_requests"] == len(KEYS)
    assert exchange(wire, b"".join(packet("deleteq", key, token=token) for key, token in zip(KEYS, tokens))) == []
