"""How proxies agree, and what they do with backends that will not help."""

import socket
import socketserver
import threading

import board
import pytest
from client import HOST
from harness import UNAVAILABLE, fill, hits, stop, store, until, value
from process import SetupError

KEYS = [b"key:%d" % number for number in range(300)]


def await_problem(proxy, words):
    until(lambda: words in (proxy.handoff()["problem"] or "") and words in proxy.log())


def test_one_old_file_holds_a_change_back_and_is_named(world, backends):
    first, second = world.proxy(backends[:2]), world.proxy(backends[:2])
    fill(first.wire(), KEYS)
    for ahead, behind in (first, second), (second, first):  # one of them drives
        ahead.reload(backends)
        until(lambda: behind.address in (ahead.handoff()["held_by"] or "") and "held back by" in ahead.log())
        assert (ahead.handoff()["active"], ahead.handoff()["state"]) == (True, "stable")
        assert (behind.handoff()["active"], behind.handoff()["held_by"]) == (False, None)
        assert hits(ahead.wire(), KEYS) == KEYS and not hits(backends[2].wire(), KEYS)
        if ahead is first:
            first.change(backends[:2])
    stop(first)
    second.settle()
    assert hits(second.wire(), KEYS) == KEYS and hits(backends[2].wire(), KEYS)


def test_a_proxy_restarted_with_an_edited_file_hands_off(world, backends):
    before = world.proxy(backends[:2])
    fill(before.wire(), KEYS)
    until(lambda: before.handoff()["driver"] and all(board.read(backend.wire()) for backend in backends[:2]))
    stop(before)
    assert backends[0].wire().ask(b"mg mcring:default:driver\r\n") == b"EN\r\n"
    after = world.proxy(backends[1:])
    assert hits(after.wire(), KEYS) == KEYS
    after.settle()
    backends[0].process.kill()
    assert hits(after.wire(), KEYS) == KEYS


@pytest.mark.parametrize("loss", [b"flush_all\r\n", store(board.KEY, b"garbage")])
def test_a_lost_board_is_put_back_as_it_was(proxy, backends, loss):
    proxy.change(backends[:2])
    wires = [backend.wire() for backend in backends[:2]]
    before = board.read(wires[0])
    for wire in wires:
        wire.ask(loss)
    fill(proxy.wire(), KEYS)
    until(lambda: all(board.read(wire) == before for wire in wires))
    assert before["version"] == 8 and hits(proxy.wire(), KEYS) == KEYS


def test_a_pool_whose_backends_are_all_replaced_recovers(world):
    a, b = world.backends("ab")
    proxy = world.proxy([a])
    wire = proxy.wire()
    fill(wire, KEYS)
    a.process.kill()
    until(lambda: "too few backends show the board" in proxy.log())
    wire.check(b"get k\r\ndelete k\r\n", b"END\r\n" + UNAVAILABLE)
    proxy.change([b])
    fill(wire, KEYS)


def test_a_backend_from_another_pool_does_not_bring_that_pool_along(world):
    a, b, elsewhere = world.backends("abx")
    board.write([b], {"format": 1, "version": 500, "stage": "stable", "from": board.ring([b, elsewhere])})
    proxy = world.proxy([a])
    fill(proxy.wire(), KEYS)
    proxy.change([a, b])
    assert hits(proxy.wire(), KEYS) == KEYS and board.read(elsewhere.wire()) is None


def test_a_new_proxy_prefers_a_live_board_to_a_leftover(world):
    a, b, elsewhere = world.backends("abx")
    board.write([b], {"format": 1, "version": 500, "stage": "stable", "from": board.ring([b, elsewhere])})
    first = world.proxy([a])
    fill(first.wire(), KEYS)
    until(lambda: a.wire().ask(b"mg mcring:default:driver\r\n") == b"HD\r\n")
    assert hits(world.proxy([a, b]).wire(), KEYS) == KEYS


def test_a_backend_that_another_pool_uses_is_not_taken_but_that_whole_pool_can_be_joined(world):
    a, b, c = world.backends("abc")
    theirs, ours = world.proxy([a, b]), world.proxy([c])
    fill(theirs.wire(), KEYS)
    until(lambda: b.wire().ask(b"mg mcring:default:driver\r\n") == b"HD\r\n")
    before = board.read(b.wire())
    ours.reload([b, c])
    await_problem(ours, f"{b.address} is in use by another pool")
    assert hits(ours.wire(), KEYS) == []
    ours.change([a, b])
    assert hits(theirs.wire(), KEYS) == hits(ours.wire(), KEYS) == KEYS and board.read(b.wire()) == before


def test_a_distant_backend_is_heard_beside_a_near_one(world):
    a, b = world.backends("ab")
    relay, distant = world.relay(a)
    relay.latency = 0.3
    first = world.proxy([distant])
    board.await_stage(first, "stable")
    second = world.proxy([distant])
    first.reload([distant, b])
    until(lambda: second.address in (first.handoff()["held_by"] or ""))
    assert board.read(a.wire())["version"] == 1


def test_a_rollback_does_not_wait_for_a_new_backend_that_has_died(world):
    a, b = world.backends("ab")
    proxy = world.proxy([a], handoff={"sweep_rate": 1})
    fill(proxy.wire(), KEYS)
    proxy.reload([a, b])
    board.await_stage(proxy, "drain")
    b.process.kill()
    proxy.change([a], handoff=True)
    fill(proxy.wire(), KEYS)


def test_a_change_that_too_few_backends_can_be_reached_for_says_so(world):
    a, b, c = world.backends("abc")
    b.freeze()
    c.freeze()
    proxy = world.proxy([a])
    proxy.reload([a, b, c])
    await_problem(proxy, "too few backends of the file")
    fill(proxy.wire(), KEYS)


def test_a_board_too_large_to_store_blocks_the_change_and_loses_nothing(world):
    try:
        (a,) = world.backends("a", "-I", "1k", "-o", "slab_chunk_max=1024")
    except SetupError:  # later versions take it in KiB
        (a,) = world.backends("a", "-I", "1k", "-o", "slab_chunk_max=1")
    proxy = world.proxy([a])
    fill(proxy.wire(), KEYS)
    proxy.reload([a, *({"name": backend.name * 250, "address": backend.address} for backend in world.backends("bcde"))])
    await_problem(proxy, "object too large for cache; make room there")
    assert hits(proxy.wire(), KEYS) == KEYS and proxy.handoff()["state"] == "stable"


def test_a_new_backend_is_waited_for(world):
    a, b = world.backend("a").start(), world.backend("b")
    proxy = world.proxy([a])
    proxy.reload([a, b])
    await_problem(proxy, f"the new backend {b.address} does not answer (Connection refused)")
    fill(proxy.wire(), KEYS)
    b.start()
    proxy.settle()
    assert hits(proxy.wire(), KEYS) == KEYS


def test_without_dumps_a_new_backend_is_flushed_and_keys_in_use_move_until_linger(world):
    a, b = world.backends("ab", "-X")
    fill(b.wire(), [b"leftover"])
    proxy = world.proxy([a])
    wire = proxy.wire()
    fill(wire, KEYS)
    proxy.reload([b])
    await_problem(proxy, "refuses dumps, so only its keys in use move")
    assert hits(wire, KEYS[:50]) == KEYS[:50]
    until(lambda: proxy.handoff()["keys_moved"]["by_requests"] == 50)
    assert (proxy.handoff()["state"], proxy.handoff()["leaving"]) == ("drain", [f"a ({a.address})"])
    proxy.change([b], handoff={"linger": "1ms"})
    assert hits(wire, [*KEYS, b"leftover"]) == KEYS[:50]


def test_without_dumps_a_backend_in_use_is_emptied_only_if_the_file_allows_it(world):
    a, b = world.backend("a", "-X").start(), world.backend("b").start()
    proxy = world.proxy([a, b])
    wire = proxy.wire()
    fill(wire, KEYS)
    of_b = hits(b.wire(), KEYS)
    proxy.reload([a])
    await_problem(proxy, "set handoff.flush_if_no_dump")
    assert hits(wire, KEYS) == KEYS
    proxy.change([a], handoff={"flush_if_no_dump": True})
    assert hits(wire, KEYS) == of_b


def test_a_backend_that_cannot_be_cleaned_blocks_the_change_until_it_is_undone(world):
    a, b = world.backend("a").start(), world.backend("b", "-X", "-F").start()
    proxy = world.proxy([a])
    fill(proxy.wire(), KEYS)
    proxy.reload([a, b])
    await_problem(proxy, "refuses both dumps and flush_all")
    proxy.change([a])
    assert hits(proxy.wire(), KEYS) == KEYS
    until(lambda: "called off" in proxy.log())


@pytest.fixture
def old_memcached(world):
    """No package has one that old. It knows `version`, `set` and `get`, and holds nothing."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            replies = {b"version": b"VERSION 1.4.39\r\n", b"set": b"STORED\r\n", b"get": b"END\r\n"}
            for line in self.rfile:
                verb = b"".join(line.split()[:1])
                if verb == b"set":
                    self.rfile.readline()
                self.wfile.write(replies.get(verb, b"ERROR\r\n"))

    server = world.enter_context(socketserver.ThreadingTCPServer((HOST, 0), Handler))
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    world.callback(server.shutdown)
    return f"{HOST}:{server.server_address[1]}"


def test_without_meta_commands_the_file_decides_and_such_a_backend_cannot_join(world, old_memcached):
    (a,) = world.backends("a")
    proxy = world.proxy([a, old_memcached])
    fill(proxy.wire(), KEYS)
    await_problem(proxy, "has no meta commands")
    assert (proxy.handoff()["state"], proxy.handoff()["active"]) == ("plain", False)
    proxy.reload([a])
    board.await_stage(proxy, "stable")
    proxy.reload([a, old_memcached])
    await_problem(proxy, "or 'handoff: false'")


def test_a_backend_with_no_room_for_the_board_still_serves(world):
    (a,) = world.backends("a", "-M", "-m", "2", "-I", "512k", "-o", "slab_chunk_max=256")
    direct = a.wire()
    for size in range(20, 300, 10):
        direct.ask(b"".join(store(b"%d:%d" % (size, n), b"x" * size, b" noreply") for n in range(12_000)))
    proxy = world.proxy([a])
    proxy.wire().check(b"get 20:0\r\n", value(b"20:0", b"x" * 20) + b"END\r\n")
    await_problem(proxy, "does not store the board: SERVER_ERROR out of memory")


def test_a_board_from_a_later_release_is_left_alone(world):
    (a,) = world.backends("a")
    board.write([a], {"format": 2})
    proxy = world.proxy([a])
    fill(proxy.wire(), KEYS)
    await_problem(proxy, "upgrade mcring")
    assert board.read(a.wire()) == {"format": 2}


def test_with_handoffs_off_the_board_goes_and_a_new_one_comes_when_they_are_on_again(world):
    a, b = world.backends("ab")
    proxy = world.proxy([a])
    proxy.wire().ask(b"".join(store(key, b"old") for key in KEYS))
    proxy.change([a, b], handoff=False)
    fill(proxy.wire(), KEYS)
    until(lambda: board.read(a.wire()) is None)
    assert b.wire().stats()["total_items"] == str(len(hits(b.wire(), KEYS)))
    proxy.reload([a, b], handoff=True)
    board.await_stage(proxy, "stable")
    proxy.change([a])
    assert hits(proxy.wire(), KEYS) == KEYS


def test_an_address_that_only_the_board_names_must_be_allowed(world):
    (a,) = world.backends("a")
    stranger = world.enter_context(socket.create_server((HOST, 0)))
    named = {**board.ring([]), "backends": [["x", "%s:%d" % stranger.getsockname(), 1]]}
    board.pin(world, [a], board.handoff("join", named, board.ring([a])))
    proxy = world.proxy([a], handoff={"allow": []})
    proxy.wire().check(b"delete k\r\n", UNAVAILABLE)
    until(lambda: "within handoff.allow" in proxy.log())
    stranger.setblocking(False)
    with pytest.raises(BlockingIOError):
        stranger.accept()

    proxy.reload([a], handoff={"allow": [f"{HOST}/32"]})
    stranger.setblocking(True)
    with stranger.accept()[0] as visitor:
        visitor.sendall(b"220 not memcached\r\n")
        assert visitor.makefile("rb").readline() == b"version\r\n"
