"""Membership from DNS, with a real DNS server."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import MCRING, fill, hits, mcring, stop, store, until, value
from nameserver import Nameserver

KEYS = [b"key:%d" % number for number in range(2000)]
SRV = {"srv": "_mc._tcp.test"}


@pytest.fixture
def dns(world):
    return Nameserver(world)


def addresses(proxy):
    return sorted(backend["address"] for backend in proxy.status()["backends"])


def await_pool(proxy, backends):
    until(lambda: addresses(proxy) == sorted(backend.address for backend in backends))
    proxy.settle()


def await_lookups(proxy):
    enough = proxy.metrics()["mcring_dns_lookups_total"] + 3 * proxy.status()["dns"]["names"]
    until(lambda: proxy.metrics()["mcring_dns_lookups_total"] >= enough)


def named(backend):
    return f"{backend.name}.test:{backend.port}"


@pytest.mark.parametrize("kind", ["dns", "srv"])
def test_records_come_and_go_under_traffic_and_no_hit_is_lost(world, dns, kind):
    a, b, c, d = world.hosts("abcd")
    dns.serve_pool([a, b, c])
    proxy = world.proxy([SRV if kind == "srv" else {"dns": f"pool.test:{a.port}"}], **dns.settings)
    wire = proxy.wire()
    fill(wire, KEYS)

    def scale():
        dns.serve_pool([d, a, b, c])
        await_pool(proxy, [a, b, c, d])
        moved = len(hits(d.wire(), KEYS))
        dns.serve_pool([d, b, c])
        await_pool(proxy, [b, c, d])
        return moved

    with ThreadPoolExecutor() as pool:
        scaling = pool.submit(scale)
        while not scaling.done():
            assert hits(wire, KEYS[::10]) == KEYS[::10]
    assert scaling.result() == pytest.approx(len(KEYS) / 4, rel=0.25)
    a.process.kill()
    assert hits(wire, KEYS) == KEYS
    assert proxy.status()["generation"] == 1 and "dns: removes" in proxy.log()


def test_the_same_records_in_another_order_move_nothing(world, dns):
    backends = world.hosts("abc")
    proxy = world.proxy([SRV], **dns.serve_pool(backends).settings)
    proxy.settle()
    board = proxy.handoff()["board"]
    dns.serve_pool(backends[::-1])
    await_lookups(proxy)
    assert (proxy.handoff()["board"], proxy.handoff()["active"]) == (board, False)
    assert [backend["name"] for backend in proxy.status()["backends"]] == list(map(named, backends))


def test_a_name_that_resolves_late_keeps_its_share_and_connects_unaided(world, dns):
    a, b, c = backends = world.hosts("abc")
    proxy = world.proxy(list(map(named, backends)), **dns.serve_pool([a, b]).settings)
    assert proxy.backend_status(named(c))["share"] == pytest.approx(1 / 3, rel=0.1)
    assert [failing["name"] for failing in proxy.status()["dns"]["failing"]] == ["c.test"]
    wire, own = proxy.wire(), proxy.keys_of(named(a), 20)
    fill(wire, own)
    dns.serve_pool(backends)
    await_pool(proxy, backends)
    assert hits(wire, own) == own
    fill(wire, KEYS)
    assert hits(c.wire(), KEYS) == [key for key, owner in zip(KEYS, proxy.owners(KEYS)) if owner == named(c)]


def test_a_proxy_whose_only_service_has_no_records_yet_misses_until_it_has(world, dns):
    proxy = world.proxy([SRV], **dns.serve().settings)
    wire = proxy.wire()
    wire.check(b"get k\r\n", b"END\r\n")
    backends = world.hosts("ab")
    dns.serve_pool(backends)
    await_pool(proxy, backends)
    fill(wire, KEYS)
    assert hits(wire, KEYS) == KEYS


def test_a_name_is_repointed_and_back_and_no_old_value_returns(world, dns):
    old, new = world.hosts("xy")
    proxy = world.proxy([f"a.test:{old.port}"], **dns.serve([("a.test", old.host)]).settings)
    wire = proxy.wire()
    fill(wire, KEYS)
    dns.serve([("a.test", new.host)])
    await_pool(proxy, [new])
    assert hits(new.wire(), KEYS) == KEYS
    old.wire().check(store(KEYS[0], b"leftover"), b"STORED\r\n")
    wire.check(b"delete %s\r\n" % KEYS[0], b"DELETED\r\n")
    dns.serve([("a.test", old.host)])
    await_pool(proxy, [old])
    wire.check(b"get %s\r\n" % KEYS[0], b"END\r\n")
    assert hits(wire, KEYS) == KEYS[1:]


def test_proxies_that_see_different_records_use_the_same_server(world, dns):
    old, new, other = world.hosts("xyb")
    entries, early = [f"a.test:{old.port}", other], Nameserver(world)
    slow, quick = (world.proxy(entries, **one.serve([("a.test", old.host)]).settings) for one in (dns, early))
    wires, keys = (slow.wire(), quick.wire()), slow.keys_of(entries[0], 10)
    fill(wires[0], keys)
    early.serve([("a.test", new.host)])
    until(lambda: new.address in addresses(quick) and quick.handoff()["held_by"])
    for turn, key in enumerate(keys):
        wires[turn % 2].check(store(key, b"new"), b"STORED\r\n")
        wires[1 - turn % 2].check(b"get %s\r\n" % key, value(key, b"new") + b"END\r\n")


def test_no_old_value_outlasts_a_split_by_a_proxy_that_started_on_all_new_records(world, dns):
    old, new = world.hosts("xy")
    entries, early = [f"a.test:{old.port}"], Nameserver(world).serve([("a.test", new.host)])
    slow = world.proxy(entries, **dns.serve([("a.test", old.host)]).settings)
    quick = world.proxy(entries, **early.settings)
    quick.wire().check(store(b"k", b"first"), b"STORED\r\n")
    slow.wire().check(store(b"k", b"second"), b"STORED\r\n")
    until(lambda: quick.handoff()["driver"])
    dns.serve([("a.test", new.host)])
    await_pool(slow, [new])
    for proxy in slow, quick:
        assert proxy.wire().ask(b"get k\r\n") in (b"END\r\n", value(b"k", b"second") + b"END\r\n")


def test_an_address_that_dns_has_given_up_is_left_to_its_next_holder(world, dns):
    (gone,), other = world.hosts("a"), world.backends("b")[0]
    proxy = world.proxy([{"dns": f"pool.test:{gone.port}"}, other], **dns.serve_pool([gone]).settings)
    proxy.settle()
    dns.serve()
    await_lookups(proxy)
    gone.process.kill()
    until(lambda: proxy.backend_status(gone.address)["error"] == "its name does not resolve")
    stranger = gone.start().wire()
    before = stranger.stats()["total_connections"]
    until(lambda: proxy.backend_status(gone.address)["failover"] == "down")
    fill(proxy.wire(), KEYS)
    await_lookups(proxy)
    assert int(stranger.stats()["total_connections"]) <= int(before) + 1  # the probe of start() may count late
    dns.serve_pool([gone])
    proxy.await_mark(gone.address, None)


def test_a_proxy_that_starts_without_dns_takes_nothing_out_of_the_pool(world, dns):
    a, b, c = world.hosts("abc")
    entries = [a, {"dns": f"pool.test:{a.port}"}]
    first = world.proxy(entries, **dns.serve_pool([b, c]).settings)
    fill(first.wire(), KEYS)
    stop(first)
    second = world.proxy(entries, **dns.serve().settings)
    until(lambda: "does not resolve" in (second.handoff()["problem"] or ""))
    assert second.handoff()["state"] == "stable" and hits(second.wire(), KEYS) == KEYS


@pytest.mark.parametrize("fault", ["no records", "timeout", "refusal"])
def test_the_last_good_pool_stays_when_dns_fails_and_a_metric_shows_it(world, dns, fault):
    backends = world.hosts("ab")
    proxy = world.proxy([{"dns": f"pool.test:{backends[0].port}"}], **dns.serve_pool(backends).settings)
    wire = proxy.wire()
    fill(wire, KEYS)
    assert proxy.metrics()["mcring_dns_names_failing"] == 0
    if fault == "no records":
        dns.serve()
        await_lookups(proxy)
    else:
        dns.process.send(signal.SIGSTOP if fault == "timeout" else signal.SIGKILL)
    until(lambda: proxy.metrics()["mcring_dns_names_failing"] == 1)
    assert not proxy.handoff()["active"] and hits(wire, KEYS) == KEYS
    assert "keeping its last records" in proxy.log()
    dns.serve_pool(backends)
    until(lambda: proxy.metrics()["mcring_dns_names_failing"] == 0)
    assert addresses(proxy) == [backend.address for backend in backends]


def test_a_lookup_that_hangs_holds_up_neither_requests_nor_other_names(world, dns):
    a, b = world.hosts("ab")
    entries = [{"address": "a.slow.test", "weight": 0}, {"name": "a", "address": named(a)}]
    proxy = world.proxy(entries, **dns.serve_pool([a]).settings)
    wire = proxy.wire()
    fill(wire, KEYS)
    dns.serve([("a.test", b.host)])
    until(lambda: proxy.backend_status("a")["address"] == b.address)
    assert hits(wire, KEYS) == KEYS
    assert "a.slow.test" in [failing["name"] for failing in proxy.status()["dns"]["failing"]]


def test_an_answer_too_large_for_a_datagram_is_taken_whole(world, dns):
    hosts = [("pool.test", f"127.0.{2 + number // 200}.{1 + number % 200}") for number in range(400)]
    proxy = world.unstarted_proxy(**dns.serve([*hosts, ("pool.test", "::1")]).settings)
    proxy.config.write_text(proxy.render([{"dns": "pool.test:7", "weight": 0.5}]))
    report = mcring("check", proxy.config).stdout
    assert "Backends: 401. Ring: 410624 points" in report and "[::1]:7" in report


def test_a_service_can_come_from_the_environment_alone(world, dns):
    backends, proxy = world.hosts("ab"), world.unstarted_proxy()
    variables = [f"MCRING_{name.upper()}={setting}" for name, setting in proxy.settings.items()]
    variables += [f"MCRING_NAMESERVER={dns.serve_pool(backends).address}", "MCRING_BACKEND=srv:_mc._tcp.test"]
    await_pool(proxy.start(["env", *variables, MCRING]), backends)
    assert mcring("ready", env=dict(variable.split("=") for variable in variables)).returncode == 0


def test_the_offline_commands_follow_services_and_say_when_they_cannot(world, dns):
    a, b = world.hosts("ab")
    proxy, listed = world.proxy([SRV], **dns.serve_pool([a, b]).settings), world.directory / "listed.yaml"
    fill(proxy.wire(), KEYS)
    assert hits(a.wire(), KEYS) == [key for key, owner in zip(KEYS, proxy.owners(KEYS)) if owner == named(a)]
    listed.write_text(proxy.render([named(a), named(b)]))
    assert json.loads(mcring("plan", listed, proxy.config, "--json").stdout)["moved_fraction"] == 0
    dns.serve()
    checked, located = mcring("check", proxy.config), mcring("locate", "--config", proxy.config, "k")
    assert checked.returncode == 0 and "shares are not known" in checked.stdout
    assert (located.returncode, located.stdout) == (1, "") and "cannot resolve _mc._tcp.test" in located.stderr
