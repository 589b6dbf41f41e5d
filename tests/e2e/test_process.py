"""Starting, listening, resources and stopping."""

import json
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from client import HOST
from harness import MCRING, MEMCACHED, SANITIZED, VERSION, mcring, stop, store, until, value
from process import accepts


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


def round_trip(wire):
    keys = [b"key:%d" % number for number in range(30)]
    wire.check(b"".join(store(key, key) for key in keys), b"STORED\r\n" * 30)
    wire.check(b"get %s\r\n" % b" ".join(keys), b"".join(value(key, key) for key in keys) + b"END\r\n")


def test_unix_sockets_and_host_names_work_on_both_sides(world):
    near, far, port = world.directory / "near.sock", world.directory / "far.sock", world.port()
    world.spawn([MEMCACHED, "-u", "root", "-s", str(far)], "far").await_ready(far.exists)
    with socket.socket(socket.AF_UNIX) as leftover:
        leftover.bind(str(near))
    named = world.backend("named").start()
    proxy = world.proxy([f"unix:{far}", f"localhost:{named.port}"], listen=[f"unix:{near}", f"localhost:{port}"])
    proxy.await_state(f"unix:{far}", "up")
    round_trip(world.wire(near))
    round_trip(world.wire((HOST, port)))
    assert "0" not in (world.wire(far).stats()["curr_items"], named.wire().stats()["curr_items"])
    world.stop_proxies()
    assert not near.exists()


@pytest.mark.skipif(not has_ipv6(), reason="this host has no IPv6 loopback")
def test_ipv6_works_on_both_sides(world):
    backend, port = world.backend("a", "-l", "::1").start(), world.port()
    proxy = world.proxy([f"[::1]:{backend.port}"], listen=f"[::1]:{port}")
    proxy.await_state(f"[::1]:{backend.port}", "up")
    round_trip(world.wire(("::1", port)))


@pytest.mark.parametrize("by", ["options", "variables"])
def test_it_serves_without_a_file(world, backends, by):
    proxy = world.unstarted_proxy()
    admin = f"{HOST}:{proxy.admin}"
    if by == "options":
        argv = [MCRING, "--listen", proxy.address, "--admin", admin, "--drain-period", "0s"]
        argv += ["--backend", backends[0].address, backends[1].address, "--backend", backends[2].address]
    else:
        pool = ",".join(backend.address for backend in backends)
        argv = ["env", f"MCRING_BACKEND={pool}", f"MCRING_LISTEN={proxy.address}", f"MCRING_ADMIN={admin}"]
        argv += ["MCRING_DRAIN_PERIOD=0s", MCRING]
    round_trip(proxy.start(argv).wire())
    assert len(proxy.status()["backends"]) == 3
    proxy.process.send(signal.SIGHUP)
    until(lambda: "no configuration file" in proxy.log())


def test_an_address_in_use_is_reported_and_a_file_in_the_way_is_kept(world, proxy):
    result = mcring("--config", proxy.config)
    assert result.returncode == 1 and f"cannot listen on {proxy.address}" in result.stderr
    assert mcring("--config", proxy.config, "--listen", f"unix:{proxy.config}").returncode == 1
    assert proxy.config.is_file()


def test_the_admin_port_is_read_only_and_keeps_names_as_text(world):
    name = '<script>"\\ \u00e9'
    proxy = world.proxy([{"name": name, "address": world.backend("a").address, "weight": 2}])
    (backend,) = proxy.status()["backends"]
    assert (backend["name"], backend["weight"], backend["share"]) == (name, 2, 1)
    assert proxy.fetch("/live?probe=1") == (200, b"live\n")
    assert proxy.fetch("/ready", "HEAD") == (200, b"")
    assert (proxy.fetch("/none")[0], proxy.fetch("/status", "POST")[0]) == (404, 405)
    for _ in range(100):  # silent visitors do not lock a probe out
        world.wire((HOST, proxy.admin))
    assert proxy.fetch("/live")[0] == 200


def test_sigterm_answers_what_is_in_flight_and_closes_the_rest(world):
    (backend,) = world.backends("a")
    proxy = world.proxy([backend])
    idle, waiting, halfway = proxy.wire(), proxy.wire(), proxy.wire()
    proxy.await_licence()
    backend.freeze()
    for wire, request in (idle, b""), (waiting, b"get k\r\n"), (halfway, b"set j 0 0 2\r\nx"):
        wire.send(b"version\r\n" + request)
        wire.expect(VERSION)
    proxy.process.send(signal.SIGTERM)
    assert idle.stream.read() == b""
    assert (proxy.fetch("/live")[0], proxy.fetch("/ready")[0]) == (200, 503)
    assert not accepts(proxy.port)
    backend.thaw()
    halfway.send(b"y\r\n")
    assert (waiting.stream.read(), halfway.stream.read()) == (b"END\r\n", b"STORED\r\n")
    assert proxy.await_exit() == 0


def test_ready_asks_the_admin_port_whatever_other_variables_need_the_file(proxy):
    variables = {"MCRING_ADMIN": proxy.settings["admin"], "MCRING_HASH": "fnv1a_64"}
    assert mcring("ready", env=variables).returncode == 0
    assert mcring("--admin", "no:such:port", "ready", "--config", proxy.config).returncode == 2


def test_a_proxy_stays_ready_when_its_file_no_longer_fits_its_variables(world, backends):
    proxy, variables = world.unstarted_proxy(), {"MCRING_HASH": "fnv1a_64"}
    proxy.config.write_text(proxy.render(backends, distribution="ketama"))
    proxy.start(["env", "MCRING_HASH=fnv1a_64", MCRING, "--config", proxy.config])
    proxy.replace_config(proxy.render(backends))
    assert mcring("check", proxy.config, env=variables).returncode == 2
    assert mcring("ready", "--config", proxy.config, env=variables).returncode == 0


def test_clients_old_and_new_are_served_through_the_drain_period(world, backends):
    proxy = world.proxy(backends, drain_period="1h")
    early = proxy.wire()
    assert mcring("ready", "--config", proxy.config).returncode == 0
    for _ in range(2):
        proxy.process.send(signal.SIGTERM)
        until(lambda: proxy.fetch("/ready")[0] == 503)
    assert mcring("ready", "--config", proxy.config).returncode == 1
    round_trip(early)
    round_trip(proxy.wire())
    proxy.process.send(signal.SIGINT)
    assert (early.stream.read(), proxy.await_exit()) == (b"", 0)


def test_the_drain_period_ends_by_itself(world, backends):
    proxy = world.proxy(backends, drain_period="200ms")
    stop(proxy)
    assert "serving for 0.2 s more" in proxy.log()


def test_sigterm_delivers_a_reply_to_a_slow_client_that_goes_on_sending(proxy):
    wire, data = proxy.wire(), b"x" * 1_000_000
    wire.check(store(b"big", data), b"STORED\r\n")
    wire.send(b"get big\r\n")
    wire.expect(b"VALUE")
    witness = proxy.wire(), proxy.wire()  # one on each worker
    for other in witness:
        other.check(b"", b"")
    proxy.process.send(signal.SIGTERM)
    assert [other.stream.read() for other in witness] == [b"", b""]
    wire.send(b"get none\r\n")
    wire.expect(value(b"big", data)[5:] + b"END\r\n")
    assert proxy.await_exit() == 0


def test_a_second_interrupt_exits_cleanly_with_requests_in_flight(world):
    (backend,) = world.backends("a")
    proxy = world.proxy([backend], timeout="10m")
    wire = proxy.wire()
    proxy.await_licence()
    backend.freeze()
    wire.send(b"version\r\nget k\r\n" + store(b"k", b"x" * 100_000))
    wire.expect(VERSION)
    proxy.process.send(signal.SIGINT)
    until(lambda: proxy.fetch("/ready")[0] == 503)
    proxy.process.send(signal.SIGINT)
    assert proxy.await_exit() == 0


def test_the_open_file_limit_is_raised_and_clients_leave_descriptors_for_the_backends(world):
    backend, proxy = world.backend("a"), world.unstarted_proxy(threads=1)
    proxy.config.write_text(proxy.render([backend]))
    proxy.start(["prlimit", "--nofile=50:200", MCRING, "--config", str(proxy.config)])
    wires = [proxy.wire() for _ in range(250)]
    assert wires[0].stats()["max_connections"] == "100"
    assert {wire.stream.read() for wire in wires[100:]} == {b"ERROR Too many open connections\r\n"}
    backend.start()
    proxy.await_state("a", "up")
    round_trip(wires[99])
    wires[0].close()
    until(lambda: proxy.status()["clients"] == 99)
    round_trip(proxy.wire())


@pytest.mark.skipif(SANITIZED, reason="the sanitizers replace malloc")
@pytest.mark.parametrize(
    "shape",
    [f"conns=8 depth=8 {protocol}" for protocol in ("", "meta=1", "binary=1")]
    + ["conns=4 multi=20", "conns=1 value=40000"],
)
def test_requests_do_not_allocate_in_steady_state(world, backends, shape):
    build, counter = Path(MCRING).parent, world.directory / "allocations"
    counter.write_bytes(bytes(8))
    proxy = world.unstarted_proxy()
    proxy.config.write_text(proxy.render(backends, threads=1))
    preload = f"LD_PRELOAD={build}/libcount_allocations.so"
    proxy.start(["env", preload, f"ALLOCATION_COUNT_FILE={counter}", MCRING, "--config", str(proxy.config)])

    def allocations_during(requests):
        before = int.from_bytes(counter.read_bytes(), "little")
        command = [build / "bench_load", f"port={proxy.port}", "keys=1000", *shape.split(), f"requests={requests}"]
        result = json.loads(subprocess.check_output([*command, "seconds=300"]))
        assert (result["requests"], result["errors"], result["wrong"]) == (requests, 0, 0)
        return int.from_bytes(counter.read_bytes(), "little") - before

    assert allocations_during(10_000) > 0
    # What remains is per connection, or a queue that reaches a new greatest length.
    assert allocations_during(20_000) < 200
