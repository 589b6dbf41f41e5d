"""Changing the file under a running proxy."""

import itertools
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import mcring, store, until, value

KEYS = [b"key:%d" % number for number in range(300)]

BAD_FILES = {
    "bad indentation": ("backends:\n  - name: a\n     address: x\n", 3, "check the indentation"),
    "misspelt key": ("backends: [x]\ntimout: 1s\n", 2, "did you mean 'timeout'?"),
    "repeated name": ("backends:\n  - {name: a, address: x}\n  - {name: a, address: y}\n", 3, "rename it"),
    "unset variable": ("backends:\n  - ${MCRING_TEST_UNSET}\n", 2, "give a default"),
    "unquoted IPv6": ("backends:\n  - [::1]:11211\n", 2, "in quotes"),
    "empty": ("", 1, "list at least one address"),
}


def names(proxy):
    return [backend["name"] for backend in proxy.status()["backends"]]


@pytest.mark.parametrize("how", ["in place", "rename", "ConfigMap"])
def test_a_changed_file_is_noticed_without_a_signal(world, backends, how):
    proxy = world.unstarted_proxy()

    def publish(version, text):
        """As the kubelet does it."""
        (world.directory / version).mkdir()
        (world.directory / version / proxy.config.name).write_text(text)
        (world.directory / "..data_tmp").symlink_to(version)
        (world.directory / "..data_tmp").replace(world.directory / "..data")

    publish("..1", proxy.render(backends[:1]))
    proxy.config.symlink_to(f"..data/{proxy.config.name}")
    proxy.start()
    for count in 2, 3:
        text = proxy.render(backends[:count])
        if how == "in place":
            proxy.config.write_text(text)
        elif how == "rename":
            proxy.replace_config(text)
        else:
            publish(f"..{count}", text)
        until(lambda: len(names(proxy)) == count)
        assert proxy.status()["generation"] == count


def test_unchanged_backends_keep_their_connections_and_keys(world, backends):
    proxy = world.proxy(backends[:2], threads=1)
    wire, direct = proxy.wire(), backends[0].wire()
    wire.check(b"".join(store(key, key, b" noreply") for key in KEYS), b"")

    def connections():
        return {address for name, address in direct.stats(b"conns").items() if name.endswith(":addr")}

    before = connections()
    proxy.change(backends[::-1])
    wire.check(b"get %s\r\n" % b" ".join(KEYS), b"".join(value(key, key) for key in KEYS) + b"END\r\n")
    assert before <= connections()


def test_a_removed_backend_answers_what_it_was_asked_and_is_then_let_go(world):
    a, b = world.backends("ab")
    proxy = world.proxy([a, b], threads=1, handoff=False)
    wire, direct, (key,) = proxy.wire(), b.wire(), proxy.keys_of("b", 1)
    wire.check(store(key, b"x"), b"STORED\r\n")
    b.freeze()
    wire.send(b"version\r\nget %s\r\n" % key)
    wire.stream.readline()  # so the get has been routed
    proxy.change([a])
    b.thaw()
    wire.check(b"", value(key, b"x") + b"END\r\n")
    until(lambda: direct.stats()["curr_connections"] == "1")


def test_pipelining_clients_notice_nothing_while_a_backend_comes_and_goes(world, backends):
    proxy = world.proxy(backends[:2])
    done = threading.Event()

    def keep_busy(client, wire):
        rounds = 0
        while not done.is_set():
            keys = [b"%d:%d:%d" % (client, rounds % 3, number) for number in range(20)]
            # The opaques show the order.
            replies = wire.ask(b"".join(b"ms %s 1 O%s\r\nx\r\nmg %s O%s\r\n" % ((key,) * 4) for key in keys))
            assert replies == b"".join(b"HD O%s\r\n" % key * 2 for key in keys)
            rounds += 1
        return rounds

    with ThreadPoolExecutor(20) as pool:
        clients = [pool.submit(keep_busy, client, proxy.wire()) for client in range(20)]
        try:
            for _ in range(50):
                proxy.change(backends)
                proxy.change(backends[:2])
        finally:
            done.set()
        assert all(client.result() > 0 for client in clients)
    assert backends[2].wire().stats()["cmd_set"] != "0"


def test_the_same_names_at_new_addresses_get_the_same_keys(world, backends):
    proxy = world.proxy(backends)
    proxy.wire().check(b"".join(store(key, b"x", b" noreply") for key in KEYS), b"")
    read = b"get %s\r\n" % b" ".join(KEYS)
    held = [backend.wire().ask(read) for backend in backends]
    replacements = world.backends("abc")
    proxy.change(replacements)
    assert [backend.wire().ask(read) for backend in replacements] == held and b"END\r\n" not in held


@pytest.mark.parametrize("fault", BAD_FILES)
def test_a_bad_file_is_refused_with_file_line_and_remedy(proxy, backends, fault):
    text, line, remedy = BAD_FILES[fault]
    wire = proxy.wire()
    wire.check(store(b"k", b"x"), b"STORED\r\n")
    proxy.replace_config(text)
    until(lambda: proxy.status()["reload"]["error"])
    error = proxy.status()["reload"]["error"]
    assert error.startswith(f"{proxy.config}:{line}: ") and remedy in error
    until(lambda: error in proxy.log())
    assert (proxy.status()["generation"], names(proxy)) == (1, ["a", "b", "c"])
    wire.check(b"get k\r\n", value(b"k", b"x") + b"END\r\n")

    for command in ["--config"], ["check"]:
        result = mcring(*command, proxy.config)
        assert (result.returncode, result.stderr) == (1, f"mcring: {error}\n")

    proxy.reload(backends[:2])
    assert proxy.status()["reload"]["error"] is None


def test_a_missing_file_leaves_the_pool_serving(proxy):
    proxy.config.unlink()
    until(lambda: "cannot be read" in (proxy.status()["reload"]["error"] or ""))
    proxy.wire().check(store(b"k", b"x"), b"STORED\r\n")


def test_a_setting_that_needs_a_restart_says_so_and_the_rest_is_taken(proxy, backends):
    proxy.reload(backends[:2], threads=3)
    status = proxy.status()
    assert (status["reload"]["restart_required"], status["threads"], names(proxy)) == (["threads"], 2, ["a", "b"])
    until(lambda: "threads needs a restart" in proxy.log())
    proxy.reload(backends[:2])
    assert proxy.status()["reload"]["restart_required"] == []


def test_sighup_takes_a_file_that_has_not_come_to_rest(proxy, backends):
    edits = itertools.count()

    def edit_and_signal():
        proxy.replace_config(proxy.render(backends[:2]) + f"# edit {next(edits)}\n")
        proxy.process.send(signal.SIGHUP)
        return names(proxy) == ["a", "b"]

    until(edit_and_signal)


def test_sighup_with_an_unchanged_file_changes_nothing(proxy):
    proxy.process.send(signal.SIGHUP)
    until(lambda: "is unchanged" in proxy.log())
    assert proxy.status()["generation"] == 1
