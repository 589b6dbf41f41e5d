"""TLS and authentication on both sides, with real memcached and real clients."""

import shutil
import ssl
import sys

import bmemcached
import pylibmc
import pytest
from certificates import Authority
from harness import MCRING, PATIENCE, ROOT, UNAVAILABLE, fill, hits, mcring, store, until, value
from nameserver import Nameserver
from packets import exchange, packet
from pymemcache.client.base import Client as PymemcacheClient
from test_conformance import run

KEYS = [b"key:%d" % number for number in range(300)]
PASSWORD = "s3cret:word"
UNAUTHENTICATED = b"CLIENT_ERROR unauthenticated\r\n"


@pytest.fixture
def authority(world):
    return Authority(world.directory)


@pytest.fixture
def logins(world):
    path = world.directory / "logins"
    path.write_text(f"app:{PASSWORD}\nother:second\n")
    return {"file": str(path)}


def with_tls(files, *more):
    return "-Z", "-o", ",".join([f"ssl_chain_cert={files['certificate']}", f"ssl_key={files['key']}", *more])


def log_in(wire, password=PASSWORD):
    wire.send(store(b"auth", f"app {password}".encode()))
    return wire.stream.readline()


def all_that_is_shown(proxy):
    return proxy.log() + "".join(proxy.fetch(path)[1].decode() for path in ("/status?full", "/metrics"))


def test_backends_behind_tls_and_a_password_act_as_one_memcached(world, authority, logins):
    options = with_tls(authority.issue("server"), "ssl_verify_mode=2", f"ssl_ca_cert={authority.certificate}")
    backends, reference = world.backends("ab", *options, "-Y", logins["file"]), world.backend("reference").start()
    proxy = world.proxy(
        backends, backend_tls={"ca": authority.certificate, **authority.issue("proxy")}, backend_auth=logins
    )
    assert (
        run(sys.executable, ROOT / "tests/differential", proxy.address, reference.address).stdout
        == "460 passed, 0 failed\n"
    )
    assert "warning" not in proxy.log()


def test_the_board_probes_and_the_sweep_use_tls_and_the_password_too(world, authority, logins):
    a, b, c = world.backends("abc", *with_tls(authority.issue("server")), "-Y", logins["file"])
    proxy = world.unstarted_proxy(backend_tls={"ca": authority.certificate}, backend_auth={"env": "LOGIN"})
    proxy.config.write_text(proxy.render([a]))
    wire = proxy.start(["env", f"LOGIN=app:{PASSWORD}", MCRING, "--config", proxy.config]).wire()
    fill(wire, KEYS)
    proxy.change([b, c])
    a.process.kill()
    assert hits(wire, KEYS) == KEYS
    c.process.kill()
    proxy.await_mark("c", "down")
    c.start()
    proxy.await_mark("c", None)
    assert f'mcring_backend_items{{backend="b",address="{b.address}"}}' in proxy.metrics()
    assert "s3cret" not in all_that_is_shown(proxy)


@pytest.mark.parametrize(
    "issued, settings, words",
    [
        ({"valid_for": "DNS:other.test"}, {}, "certificate is refused: IP address mismatch"),
        ({}, {"server_name": "other.test"}, "certificate is refused: hostname mismatch"),
        ({"days": -1}, {}, "certificate is refused: certificate has expired"),
        ({}, None, "certificate is refused: unable to get local issuer certificate"),
    ],
)
def test_a_backend_with_a_bad_certificate_is_refused_and_the_log_says_why(world, authority, issued, settings, words):
    backends = world.backends("a", *with_tls(authority.issue("server", **issued)))
    proxy = world.proxy(backends, backend_tls=True if settings is None else {"ca": authority.certificate, **settings})
    proxy.wire().check(store(b"k", b"x"), UNAVAILABLE)
    until(lambda: words in proxy.log())
    proxy.reload(backends, backend_tls={"verify": False})
    until(lambda: proxy.wire().ask(store(b"k", b"x")) == b"STORED\r\n")


@pytest.mark.parametrize("entry", ["a.test:{port}", "dns:pool.test:{port}", "srv:_mc._tcp.test"])
def test_a_certificate_is_checked_against_the_name_that_led_to_it(world, authority, entry):
    name = "pool.test" if entry.startswith("dns:") else "a.test"
    backends = world.backends("a", *with_tls(authority.issue("server", f"DNS:{name}")))
    dns = Nameserver(world).serve_pool(backends)
    fill(
        world.proxy(
            [entry.format(port=backends[0].port)], backend_tls={"ca": authority.certificate}, **dns.settings
        ).wire(),
        KEYS,
    )


def test_a_wrong_password_for_a_backend_is_logged_and_put_right_without_a_reload(world, logins):
    own = world.directory / "own"
    own.write_text("app:wrong-s3cret")
    guarded, unguarded = world.backend("a", "-Y", logins["file"]).start(), world.backend("b").start()
    proxy = world.proxy([guarded, unguarded], backend_auth={"file": str(own)}, handoff=False)
    until(lambda: "refuses the user or password of backend_auth" in proxy.log())
    shutil.copy(logins["file"], own)
    proxy.await_state("a", "up")
    assert unguarded.wire().stats()["cmd_set"] == "0" and "s3cret" not in all_that_is_shown(proxy)


def test_a_real_client_uses_tls_and_large_values_pass_both_ways(world, authority):
    backends = world.backends("ab", *with_tls(authority.issue("server")))
    proxy = world.proxy(backends, tls=authority.issue("proxy"), backend_tls={"ca": authority.certificate})
    client = PymemcacheClient(("localhost", proxy.port), tls_context=authority.client(), default_noreply=False)
    items = {f"key:{number}": bytes([number]) * 10 ** (number % 7) for number in range(40)}
    assert client.set_multi(items) == [] and client.get_multi(list(items)) == items
    client.close()

    # Far more than the sockets hold, to a client that starts to read only once it has asked for all.
    wire, data = proxy.wire(authority.client()), items["key:6"]
    wire.send(b"get key:6\r\n" * 60 + b"quit\r\n")
    wire.expect((value(b"key:6", data) + b"END\r\n") * 60)
    assert wire.stream.read() == b"" and "warning" not in proxy.log()


def test_clients_without_a_good_certificate_are_refused_and_the_log_says_why(world, backends, authority):
    proxy = world.proxy(backends, tls={**authority.issue("proxy"), "client_ca": authority.certificate})
    fill(proxy.wire(authority.client(authority.issue("app"))), KEYS)
    for files, words in [
        (None, "peer did not return a certificate"),
        (authority.issue("late", days=-1), "certificate has expired"),
        (Authority(world.directory, "stranger").issue("guest"), "unable to get local issuer certificate"),
    ]:
        with pytest.raises((ssl.SSLError, AssertionError, ConnectionError)):
            proxy.wire(authority.client(files)).ask(b"")
        until(lambda: words in proxy.log())
    proxy.wire().send(b"get key:0\r\n")
    until(lambda: "refused a client at 127.0.0.1: it does not speak TLS" in proxy.log())


def test_a_new_certificate_is_taken_and_no_connection_is_dropped(world, backends, authority):
    files, renewed = authority.issue("proxy"), authority.issue("renewed")
    proxy = world.proxy(backends, tls=files)
    old = proxy.wire(authority.client())

    def subject():
        return proxy.wire(authority.client()).sock.getpeercert()["subject"][0][0][1]

    shutil.copy(renewed["certificate"], files["certificate"])
    until(lambda: proxy.metrics()["mcring_secrets_refused"] == 1)
    assert subject() == "proxy" and "its key cannot be used" in proxy.status()["problems"][0]
    assert "its key cannot be used" in mcring("check", proxy.config).stderr
    shutil.copy(renewed["key"], files["key"])
    until(lambda: proxy.metrics()["mcring_secrets_refused"] == 0)
    assert subject() == "renewed"
    fill(old, KEYS)
    proxy.replace_config(proxy.render(backends, tls=False))
    until(lambda: "cannot be turned on or off" in (proxy.status()["reload"]["error"] or ""))


def test_a_text_client_logs_in_as_it_would_to_memcached(world, backends, logins):
    proxy, reference = world.proxy(backends, auth=logins), world.backend("reference", "-Y", logins["file"]).start()
    for wire in proxy.wire(), reference.wire():
        for request in b"get key:0 key:1\r\n", b"flush_all\r\n", b"version\r\n":
            wire.send(request)
            wire.expect(UNAUTHENTICATED)
        wire.send(store(b"auth", b"no-space"))
        wire.expect(b"CLIENT_ERROR bad authentication token format\r\n")
        assert log_in(wire, "second") == b"CLIENT_ERROR authentication failure\r\n"
        assert log_in(wire) == b"STORED\r\n"
        wire.check(store(b"k", b"x" * 10_000) + b"get auth\r\n", b"STORED\r\nEND\r\n")
    stranger = proxy.wire()
    stranger.send(store(b"k", b"x" * 100_000) + b"delete k noreply\r\nmd k\r\n")
    stranger.expect(UNAUTHENTICATED * 2)
    assert log_in(stranger) == b"STORED\r\n" and stranger.ask(b"mg k s\r\n") == b"HD s10000\r\n"
    until(lambda: "refused a client at 127.0.0.1: wrong user or password" in proxy.log())
    assert "s3cret" not in all_that_is_shown(proxy) and "second" not in proxy.log()


def test_binary_clients_log_in_by_sasl(world, backends, logins, authority):
    proxy = world.proxy(backends, auth=logins)
    client = pylibmc.Client([proxy.address], binary=True, username="app", password=PASSWORD)
    assert client.set("k", "x") and client.get("k") == "x"
    wrong = exchange(proxy.wire(), packet("version") + packet("auth", b"PLAIN", b"\0app\0guess") + packet("get", b"k"))
    assert [reply and reply.status for reply in wrong] == [0, 0x20, 0x20, None]

    sealed = world.proxy(backends, auth=logins, tls=authority.issue("proxy"))
    address, context = f"localhost:{sealed.port}", authority.client()
    assert bmemcached.Client([address], "other", "second", socket_timeout=PATIENCE, tls_context=context).set("j", 1)
    with pytest.raises(bmemcached.exceptions.MemcachedException, match="Auth failure"):
        bmemcached.Client([address], "other", "first", socket_timeout=PATIENCE, tls_context=context).get("j")


@pytest.mark.parametrize("written", ["app:s3cret", {"file": "app:s3cret"}, {"app": "s3cret"}, {"file": "LOGINS"}])
def test_a_password_in_the_wrong_place_is_not_repeated_in_the_error(world, written):
    proxy, path = world.unstarted_proxy(auth=written), world.directory / "bad"
    path.write_text("app s3cret\n")
    proxy.config.write_text(proxy.render(["127.0.0.1:1"]).replace("LOGINS", str(path)))
    result = mcring("--config", proxy.config)
    assert result.returncode == 1 and "USER:PASSWORD" in result.stderr and "s3cret" not in result.stderr


def test_a_pool_with_prefixes_is_guarded_on_its_own_listener_too(world, logins):
    (a, b), port = world.backends("ab"), world.port()
    world.proxy([a], auth=logins, pools={"s": {"prefixes": "s:", "listen": f"{a.host}:{port}", "backends": b.address}})
    wire = world.wire((a.host, port))
    wire.send(b"get s:1\r\n")
    wire.expect(UNAUTHENTICATED)


def test_it_does_not_start_without_its_secrets(world):
    proxy = world.unstarted_proxy(auth={"file": "/dev/stdin"})
    proxy.config.write_text(proxy.render(["127.0.0.1:1"]))
    result = mcring("--config", proxy.config, input="app:secret")
    assert result.returncode == 1 and "cannot be a pipe" in result.stderr


def test_tls_on_one_side_only_is_named(world, authority):
    proxy = world.proxy(world.backends("a", *with_tls(authority.issue("server"))))
    with pytest.raises((ssl.SSLError, ConnectionError)):
        proxy.wire(authority.client())
    until(lambda: "set backend_tls" in proxy.log() and "refused a client that speaks TLS" in proxy.log())


def test_a_reply_reaches_a_slow_tls_client_that_has_sent_more_after_quit(world, backends, authority):
    wire, data = world.proxy(backends, tls=authority.issue("proxy")).wire(authority.client()), b"x" * 1_000_000
    wire.check(store(b"big", data), b"STORED\r\n")
    wire.send(b"get big\r\nquit\r\n" + b"version\r\n" * 5000)
    wire.expect(value(b"big", data) + b"END\r\n")
