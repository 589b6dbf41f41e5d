"""No client takes more than its share, and what a burst took comes back."""

import os
import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from client import HOST
from harness import MCRING, SANITIZED, VERSION, fill, hits, stop, store, until, value

MIB = 1 << 20
BIG = b"x" * 1_000_000
UNSHARED_GET = b"gat 0 big\r\n"  # Equal gets would all hold one value.
KEYS = [b"key:%d" % number for number in range(100)]
measures_memory = pytest.mark.skipif(SANITIZED, reason="the sanitizers multiply memory")


def peak_rss(proxy):
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{proxy.process.pid}/status").read_text())[0]) << 10


def send_in_background(wire, request):
    def send():
        with suppress(OSError):
            wire.send(request)

    threading.Thread(target=send, daemon=True).start()


def test_a_multi_get_that_repeats_a_large_value_is_fetched_as_it_is_read(world):
    (backend,) = world.backends("a")
    proxy = world.proxy([backend], threads=1, handoff=False)
    greedy, other, direct = proxy.wire(), proxy.wire(), backend.wire()
    other.check(store(b"big", BIG), b"STORED\r\n")
    for _ in range(5):  # so that it is expected to get small values
        hits(greedy, KEYS)
    greedy.send(b"get%s\r\n" % (b" big" * 3000))
    greedy.expect(b"VALUE")
    fill(other, KEYS)
    assert int(direct.stats()["get_hits"]) < 64
    greedy.expect(value(b"big", BIG)[5:])
    for _ in range(200):
        greedy.expect(value(b"big", BIG))
        other.check(b"get key:1\r\n", value(b"key:1", b"key:1") + b"END\r\n")


@measures_memory
def test_memory_falls_again_after_a_burst_to_slow_readers(proxy):
    wires = [proxy.wire() for _ in range(40)]
    wires[0].check(store(b"big", BIG), b"STORED\r\n")
    at_rest = proxy.process.rss()
    for wire in wires:
        wire.send(UNSHARED_GET * 16)
    until(lambda: proxy.process.rss() > at_rest + 48 * MIB)
    for wire in wires:
        for _ in range(16):
            wire.expect(value(b"big", BIG) + b"END\r\n")
    until(lambda: proxy.process.rss() < at_rest + 12 * MIB)


@pytest.mark.parametrize("hoard", [UNSHARED_GET * 100, store(b"half", BIG * 4)[:-10], b"get " + b"k " * 4_000_000],
                         ids=["unread replies", "unfinished values", "unfinished lines"])
def test_clients_that_hoard_memory_are_closed_and_the_others_are_served(world, backends, hoard):
    proxy = world.proxy(backends, max_memory="64MiB")
    other = proxy.wire()
    other.check(store(b"big", BIG), b"STORED\r\n")
    for _ in range(100):
        send_in_background(proxy.wire(), hoard)

    def is_served_until_some_are_closed():
        fill(other, KEYS)
        assert hits(other, KEYS) == KEYS
        return "memory is short: closed" in proxy.log()

    until(is_served_until_some_are_closed)
    assert SANITIZED or peak_rss(proxy) < (64 + 24) * MIB


def test_many_large_sets_at_once_wait_their_turn(world, backends):
    proxy = world.proxy(backends, max_memory="32MiB")
    wires = [proxy.wire() for _ in range(100)]
    with ThreadPoolExecutor(len(wires)) as threads:
        replies = threads.map(lambda wire: wire.ask(store(b"big", BIG) * 2), wires)
        assert set(replies) == {b"STORED\r\n" * 2}
    assert SANITIZED or peak_rss(proxy) < (32 + 24) * MIB


def test_a_stored_value_that_is_too_large_to_hold_is_a_miss(world):
    (backend,) = world.backends("a", "-I", "8m")
    backend.wire().check(store(b"huge", BIG * 6) + store(b"k", b"v"), b"STORED\r\n" * 2)
    wire = world.proxy([backend], max_memory="16MiB").wire()
    wire.check(b"get huge k huge\r\n", value(b"k", b"v") + b"END\r\n")
    wire.check(b"mg huge v O1\r\nmg k v\r\n", b"EN O1\r\nVA 1\r\nv\r\n")


def test_clients_past_max_connections_are_turned_away_and_the_log_is_not_flooded(world, backends):
    proxy = world.proxy(backends, max_connections=3)
    served = [proxy.wire() for _ in range(3)]
    assert {proxy.wire().stream.read() for _ in range(300)} == {b"ERROR Too many open connections\r\n"}
    fill(served[2], KEYS)
    until(lambda: "more lines like this are left out" in proxy.log())
    assert proxy.log().count("turned a client away") < 100
    proxy.reload(backends, max_connections=4)
    fill(proxy.wire(), KEYS)


def test_a_log_that_nobody_reads_holds_up_no_request(world, backends):
    proxy = world.unstarted_proxy(max_connections=1)
    proxy.config.write_text(proxy.render(backends))
    pipe = world.directory / "log"
    os.mkfifo(pipe)
    end = os.open(pipe, os.O_RDWR | os.O_NONBLOCK)
    world.callback(os.close, end)
    with suppress(BlockingIOError):
        while True:
            os.write(end, b"." * 4096)
    wire = proxy.start(["sh", "-c", 'exec "$0" --config "$1" 2>"$2"', MCRING, str(proxy.config), str(pipe)]).wire()
    assert {proxy.wire().stream.read() for _ in range(100)} == {b"ERROR Too many open connections\r\n"}
    fill(wire, KEYS)
    stop(proxy)


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need descriptors of their own")
def test_running_out_of_descriptors_marks_no_backend_and_ends_by_itself(world):
    a, b = world.backends("ab")
    relay, entry = world.relay(b)
    proxy = world.proxy([a, entry], threads=1)
    wire, pid, clock = proxy.wire(), proxy.process.pid, a.wire()
    fill(wire, KEYS)

    def limit_descriptors(count):
        subprocess.run(["prlimit", f"--pid={pid}", f"--nofile={count}:"], check=True)

    def cpu_ticks():
        return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15]))

    limit_descriptors(3)
    relay.forget()
    waiting = world.wire((HOST, proxy.port))
    waiting.send(b"version\r\n")
    until(lambda: "cannot accept connections" in proxy.log())
    ticks, began = cpu_ticks(), int(clock.stats()["uptime"])
    until(lambda: int(clock.stats()["uptime"]) > began + 3)
    assert cpu_ticks() - ticks < os.sysconf("SC_CLK_TCK")  # a busy loop would take three times that
    limit_descriptors(1000)
    waiting.expect(VERSION)
    until(lambda: hits(wire, KEYS) == KEYS)
    assert "failover" not in proxy.log()
