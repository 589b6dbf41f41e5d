"""What clients see of a pool change."""

import base64
import re
import subprocess
import sys
import time
from pathlib import Path

import board
import pytest
from harness import ROOT, SANITIZED, UNAVAILABLE, fill, hits, store, until, value

KEYS = [b"key:%d" % number for number in range(300)]

# Each finds its key at the old owner.
COMMANDS = [
    "get K", "gat 500 K", "touch K 500", "delete K", "incr K 5", "decr K 50", "set K 1 0 1|x", "add K 1 0 1|x",
    "replace K 1 0 1|x", "append K 0 0 1|x", "prepend K 0 0 1|x", "append K 0 0 1 noreply|x", "cas K 0 0 1 1|x",
    "mg K v f s k O1", "mg K v T500", "mg K v N30", "mg K v R5000", "mg K q v", "ms K 1 MA|x", "ms K 1 ME q|x",
    "ms K 1 I C1|x", "md K", "md K q C1", "md K I", "ma K v D3", "ma K q N0 J9",
]


def clock(wire):
    return int(wire.stats()["time"])


def moving(world, stage, *options):
    """Every key is on its way from the first backend to the second."""
    old, new = world.backends("ab", *options)
    board.pin(world, [old, new], board.handoff(stage, board.ring([old]), board.ring([new])))
    proxy = world.proxy([new], threads=1)
    board.await_stage(proxy, stage)
    return old, new, proxy


@pytest.mark.parametrize("stage", ["join", "switch", "drain", "leave"])
def test_replies_are_those_of_one_memcached_in_every_stage(world, stage):
    backends, reference = world.backends("abcd"), world.backend("reference").start()
    board.pin(world, backends, board.handoff(stage, board.ring(backends[:3]), board.ring(backends[1:], "xxh3")))
    proxy = world.proxy(backends[1:], hash="xxh3")
    command = [sys.executable, ROOT / "tests/differential", proxy.address, reference.address]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "460 passed, 0 failed\n"
    assert proxy.handoff()["state"] == stage


@pytest.mark.parametrize("stage", ["join", "switch", "drain"])
def test_every_command_finds_a_key_that_has_not_moved_yet(world, stage):
    old, _, proxy = moving(world, stage)
    wire, direct, reference = proxy.wire(), old.wire(), world.backend("reference").start().wire()
    reference.check(store(b"pad", b"so that no item has the token 1"), b"STORED\r\n")
    for number, command in enumerate(COMMANDS):
        key = b"key:%d" % number
        for server in direct, reference:
            server.check(b"set %s 7 1000 2\r\n41\r\n" % key, b"STORED\r\n")
        request = f"{command}|get K|".encode().replace(b"|", b"\r\n").replace(b"K", key)
        assert wire.ask(request) == reference.ask(request), command


def test_a_sweep_keeps_what_is_stale_and_who_may_refill_it(world):
    a, b, reference = world.backends("abr")
    proxy = world.proxy([a])
    histories = ["md K I", "md K I|mg K", "mg K R5000", "md K|mg K N0", "md K|mg K N500", "md K|mg K N500|md K I"]
    wires, keys = (proxy.wire(), reference.wire()), KEYS[: len(histories)]
    for key, history in zip(keys, histories):
        for wire in wires:
            wire.ask(f"ms K 1 T1000 F7|x|{history}|".encode().replace(b"|", b"\r\n").replace(b"K", key))
    proxy.change([b])
    reads = b"".join(b"mg %s v f k\r\n" % key * 2 for key in keys)
    assert wires[0].ask(reads) == wires[1].ask(reads)


def test_a_counter_continues_add_is_refused_and_only_the_latest_token_wins(world):
    old, new, proxy = moving(world, "switch")
    wire, direct = proxy.wire(), old.wire()
    direct.check(store(b"n", b"41") + store(b"a", b"x") + store(b"c", b"x"), b"STORED\r\n" * 3)
    wire.check(b"incr n 1\r\nincr n 1\r\nadd a 0 0 1\r\ny\r\n", b"42\r\n43\r\nNOT_STORED\r\n")

    token = wire.ask(b"gets c\r\n").split()[4]
    raw = int(direct.ask(b"gets c\r\n").split()[4])
    wire.check(b"cas c 0 0 1 %s\r\ny\r\n" % token, b"STORED\r\n")
    assert direct.ask(b"get n a c\r\n") == b"END\r\n"

    # A fresh backend's own count for the key is made to equal the old owner's.
    fresh, other = world.backends("xy")
    proxies = [world.proxy([backend], handoff=False).wire() for backend in (fresh, other)]
    for each in proxies:
        for _ in range(raw):
            each.check(store(b"c", b"x"), b"STORED\r\n")
    assert fresh.wire().ask(b"gets c\r\n") == other.wire().ask(b"gets c\r\n")
    proxies[1].check(b"cas c 0 0 1 %s\r\nz\r\n" % proxies[0].ask(b"gets c\r\n").split()[4], b"EXISTS\r\n")
    wire.check(b"cas c 0 0 1 %s\r\nz\r\nget c\r\n" % token, b"EXISTS\r\n" + value(b"c", b"y") + b"END\r\n")
    assert new.wire().ask(b"get n\r\n") == value(b"n", b"43") + b"END\r\n"


def test_a_moved_key_keeps_its_flags_and_its_end(world):
    a, b = world.backends("ab")
    proxy = world.proxy([a])
    proxy.change([a], virtual_nodes=100)  # by now it knows that it is alone, and changes are quick
    wire, old, new = proxy.wire(), a.wire(), b.wire()
    far = clock(old) + 90 * 86400
    wire.check(b"set short 123 8 1\r\nx\r\nset far 5 %d 1\r\nx\r\n" % far + store(b"ever", b"x"), b"STORED\r\n" * 3)
    born = time.monotonic()
    proxy.change([b])
    reply = wire.ask(b"get short\r\n")
    assert reply == b"VALUE short 123 1\r\nx\r\nEND\r\n" or time.monotonic() - born > 5
    assert abs(clock(new) + int(new.ask(b"mg far t\r\n")[4:]) - far) <= 3
    new.check(b"mg ever t\r\nmg far f\r\n", b"HD t-1\r\nHD f5\r\n")
    until(lambda: wire.ask(b"get short\r\n") == b"END\r\n")


def test_keys_of_any_bytes_and_values_of_any_size_are_swept(world):
    a, b = world.backends("ab")
    proxy = world.proxy([a])
    wire = proxy.wire()
    binary = [b"a b", b"a\r\nb", b"\0", b"%41", b"\xff" * 186, b" " * 186, b"plain", b"x kx b"]
    texts = [b"\x10" * 250, b"caf\xc3\xa9", b"ends\r", b"noreply", b"b"]
    reads = b"".join(b"mg %s b v k\r\n" % base64.b64encode(key) for key in binary)
    reads += b"".join(b"mg %s v k\r\n" % key for key in [*texts, b"big", b"empty"])
    wire.ask(b"".join(b"ms %s 1 b\r\nx\r\n" % base64.b64encode(key) for key in binary))
    wire.ask(b"".join(store(key, b"x") for key in texts) + store(b"big", b"x" * 1_048_000) + store(b"empty", b""))
    before = wire.ask(reads)
    proxy.change([b])
    a.process.kill()
    assert len(re.findall(rb"VA \d", before)) == len(binary + texts) + 2
    wire.check(reads, before)
    until(lambda: proxy.handoff()["keys_moved"]["by_sweep"] == len(binary + texts) + 2)
    until(lambda: f"these can be switched off: a ({a.address})" in proxy.log())


def test_a_deleted_key_does_not_return_with_a_rollback(world):
    a, b = world.backends("ab")
    fill(b.wire(), KEYS)  # as after a sweep that did not finish
    proxy = world.proxy([a])
    wire = proxy.wire()
    fill(wire, KEYS[:200])
    for pool, deleted in ([a, b], KEYS[:50]), ([a], KEYS[50:100]), ([b], KEYS[100:150]):
        proxy.reload(pool)
        wire.check(b"".join(b"delete %s\r\n" % key for key in deleted), b"DELETED\r\n" * 50)
        proxy.settle()
    assert hits(wire, KEYS) == KEYS[150:200]


def test_a_delete_wins_a_race_with_a_move_from_a_slow_old_owner(world):
    old, new = world.backends("ab")
    relay, entry = world.relay(old)
    slow = {**board.ring([]), "backends": [[entry["name"], entry["address"], 1]]}
    board.pin(world, [old, new], board.handoff("drain", slow, board.ring([new])))
    old.wire().check(store(b"k", b"doomed"), b"STORED\r\n")
    mover, deleter, direct = world.proxy([new]).wire(), world.proxy([new]).wire(), old.wire()
    relay.inject("stall", b"doomed", every=1)
    mover.send(b"touch k 0\r\n")
    until(lambda: relay.injected == 1)  # it has read the value, and holds the lock
    direct.check(b"delete k\r\n", b"DELETED\r\n")  # as if evicted, so that only the lock tells of the move
    attempts = int(direct.stats()["cmd_set"])
    deleter.send(b"delete k\r\n")
    until(lambda: int(direct.stats()["cmd_set"]) > attempts + 100)
    relay.heal()
    mover.check(b"", b"TOUCHED\r\n")
    deleter.check(b"get k\r\n", b"DELETED\r\nEND\r\n")


def test_with_the_old_owner_dead_reads_end_at_once_and_its_removal_completes(world):
    a, b = world.backends("ab")
    proxy = world.proxy([a, b], timeout="10m")
    wire, (lost,), kept = proxy.wire(), proxy.keys_of("b", 1), proxy.keys_of("a", 20)
    fill(wire, kept)
    b.process.kill()
    proxy.await_state("b", "down")
    proxy.reload([a])
    until(lambda: wire.ask(b"get %s\r\n" % lost) == b"END\r\n" and not proxy.handoff()["active"])
    fill(wire, [lost])
    assert hits(wire, [*kept, lost]) == [*kept, lost]


def test_in_a_handoff_a_dead_old_owner_gives_misses_and_write_errors(world):
    old, new = world.backend("a"), world.backend("b").start()
    board.pin(world, [new], board.handoff("drain", board.ring([old]), board.ring([new])))
    new.wire().check(store(b"moved", b"x"), b"STORED\r\n")
    wire = world.proxy([new], timeout="10m").wire()
    wire.check(b"get absent moved\r\ndelete absent\r\n", value(b"moved", b"x") + b"END\r\n" + UNAVAILABLE)


def test_many_small_writes_to_large_values_are_all_served(world):
    old, _, proxy = moving(world, "drain", "-m", "512")
    data = b"x" * 1_000_000
    old.wire().check(b"".join(store(key, data) for key in KEYS), b"STORED\r\n" * len(KEYS))
    before = proxy.process.rss()
    proxy.wire().check(b"".join(b"touch %s 0\r\n" % key for key in KEYS), b"TOUCHED\r\n" * len(KEYS))
    peak = int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{proxy.process.pid}/status").read_text())[0]) << 10
    assert SANITIZED or peak - before < 150 << 20


def test_a_key_that_moves_does_not_escape_a_delayed_flush(world):
    old, new, proxy = moving(world, "switch")
    fill(old.wire(), [b"k"])
    proxy.wire().check(b"flush_all 500\r\nappend k 0 0 0\r\n\r\n", b"OK\r\nSTORED\r\n")
    assert 400 < int(new.wire().ask(b"mg k t\r\n")[4:]) < 500


@pytest.mark.parametrize("change", [{"hash": "xxh3"}, {"virtual_nodes": 300}, {"hash_tag": ":5"}])
def test_a_new_hash_or_number_of_points_keeps_every_key(proxy, backends, change):
    wire = proxy.wire()
    fill(wire, KEYS)
    before = proxy.owners(KEYS)
    proxy.change(backends, **change)
    owners = proxy.owners(KEYS)
    assert owners != before and hits(wire, KEYS) == KEYS
    for backend in backends:
        assert hits(backend.wire(), KEYS) == [key for key, owner in zip(KEYS, owners) if owner == backend.name]


def test_the_same_server_under_another_address_keeps_its_keys(world):
    a, b = world.backends("ab", "-l", "127.0.1.2")
    proxy = world.proxy([a, b])
    fill(proxy.wire(), KEYS)
    proxy.change([a, f"127.0.1.2:{b.port}"])
    assert hits(proxy.wire(), KEYS) == KEYS
    assert "switched off" not in proxy.log()
