"""Taking over a pool from real twemproxy, and from PHP's own sharding."""

import subprocess
from pathlib import Path

import pytest
from client import HOST
from harness import MCRING, MEMCACHED, PATIENCE, Backend, fill, hits, mcring, store
from process import accepts, program

HASHES = "one_at_a_time md5 crc16 crc32 crc32a fnv1_64 fnv1a_64 fnv1_32 fnv1a_32 hsieh murmur jenkins".split()


def make_keys(count):
    shapes = ["key:%d", "käse:%dé", "%d€", "user{%d}:名前", "{}%d" + "x" * 40]
    return [(shapes[number % 5] % number + "y" * (number % 7)).encode() for number in range(count)]


def in_parts(keys, size):
    count = -(-len(keys) // size)
    return [keys[start::count] for start in range(count)]


def pool_text(name, listen, servers, **settings):
    lines = [f"  {key}: {setting}" for key, setting in {"listen": listen, **settings}.items()]
    return "\n".join([f"{name}:", *lines, "  servers:", *(f"   - {server}" for server in servers), ""])


def write_through_twemproxy(world, text, port, keys):
    """Returns its file. It has stopped, so that mcring can take its port."""
    path = world.directory / "nutcracker.yml"
    path.write_text(text)
    process = world.spawn(
        [program("NUTCRACKER", "nutcracker"), "-c", path, "-a", HOST, "-s", str(world.port())], "twem"
    )
    process.await_ready(lambda: accepts(port))
    wire = world.wire((HOST, port))
    for part in in_parts(keys, 2000):
        wire.send(b"".join(store(key, key) for key in part))
        wire.expect(b"STORED\r\n" * len(part))
    process.kill()
    return path


def take_over(world, path, port):
    proxy, converted = world.unstarted_proxy(), mcring("import-twemproxy", path)
    assert converted.returncode == 0, converted.stderr
    proxy.config.write_text(converted.stdout)
    proxy.port = port
    return proxy.start([MCRING, "--config", proxy.config, "--admin", f"{HOST}:{proxy.admin}", "--drain-period", "0s"])


def all_hit(proxy, keys):
    wire = proxy.wire()
    return all(hits(wire, part) == part for part in in_parts(keys, 100))


@pytest.mark.parametrize("hash", HASHES)
def test_keys_are_where_twemproxy_put_them_with_each_hash(world, hash):
    servers = [f"{b.address}:{weight}" for b, weight in zip(world.backends("abcde"), (1, 1, 1, 10, 12))]
    keys, port = make_keys(3000), world.port()
    text = pool_text("alpha", f"{HOST}:{port}", [servers[0] + " named", *servers[1:]], hash=hash, hash_tag='"{}"')
    assert all_hit(take_over(world, write_through_twemproxy(world, text, port, keys), port), keys)


def test_a_pool_from_twemproxy_stays_warm_and_moves_to_the_native_ring(world):
    socket = world.directory / "m.sock"
    world.spawn([MEMCACHED, "-u", "root", "-s", str(socket)], "unix").await_ready(socket.exists)
    usual = Backend(world, "usual", (), "127.0.9.1", 11211).start() if not accepts(11211, "127.0.9.1") else None
    servers = [f"{socket}:1", *(f"{b.address}:2" for b in [*world.backends("ab"), usual] if b)]
    keys, port, other = make_keys(100_000), world.port(), world.port()
    text = pool_text("alpha", f"{HOST}:{port}", servers, timeout=20_000)
    text += pool_text("beta", f"{HOST}:{other}", [f"{world.backends('z')[0].address}:1"], timeout=20_000)
    proxy = take_over(world, write_through_twemproxy(world, text, port, keys), port)
    assert all_hit(proxy, keys)
    fill(world.wire((HOST, other)), [b"only-beta"])
    assert hits(proxy.wire(), [b"only-beta"]) == []

    native = "handoff: {sweep_rate: 1000000}\n"
    proxy.reload_text(proxy.config.read_text().replace("distribution: ketama\nhash: fnv1a_64\n", native, 1))
    assert all_hit(proxy, keys[::10])
    proxy.settle()
    assert proxy.status()["ring"]["hash"] == "murmur3" and all_hit(proxy, keys)


def test_keys_are_where_php_put_them(world):
    entries = [{"address": b.address, "weight": weight} for b, weight in zip(world.backends("abc"), (1, 3, 2))]
    keys, script = make_keys(20_000), Path(__file__).with_name("clients") / "ketama.php"
    servers = [f"{entry['address']}:{entry['weight']}" for entry in entries]
    subprocess.run(["/usr/bin/php", script, *servers], input=b"\n".join(keys), check=True, timeout=PATIENCE)
    assert all_hit(world.proxy(entries, distribution="ketama"), keys)


def test_import_names_what_it_cannot_carry_over(tmp_path):
    path = tmp_path / "nutcracker.yml"
    path.write_text(
        pool_text("reds", "127.0.0.1:1", ["10.0.0.1:6379:1"], redis="true", redis_auth="hunter2")
        + pool_text("default", "/run/a.sock 0666", ["::1:7:1", "Cache:11211:2"], auto_eject_hosts="true")
        + pool_text("mod", "127.0.0.1:2", ["10.0.0.2:1:1"], distribution="modula")
        + pool_text("twin", "127.0.0.1:3", ["Cache:11211:2", "::1:7:1"])
        + pool_text("overlap", "127.0.0.1:4", ["cache:11211:1"])
        + pool_text("my pool", "127.0.0.1:5", ["10.0.0.3:1:1 no"], hash="md5", timeout=400)
    )
    result = mcring("import-twemproxy", path)
    assert result.returncode == 1 and "hunter2" not in result.stdout + result.stderr
    for words in "'reds' is left out", "'modula'", "shares cache:11211", "auto_eject_hosts", "mode of its socket":
        assert words in result.stderr and words in result.stdout
    assert [line for line in result.stdout.splitlines() if line[0] != "#"] == [
        'listen: ["unix:/run/a.sock", "127.0.0.1:3"]',
        "distribution: ketama",
        "hash: fnv1a_64",
        "backends:",
        '  - {name: "::1:7", address: "[::1]:7", weight: 1}',
        '  - {name: "Cache", address: "Cache:11211", weight: 2}',
        "pools:",
        "  pool1:",
        '    listen: ["127.0.0.1:5"]',
        "    distribution: ketama",
        "    hash: md5",
        "    timeout: 400ms",
        "    failover: false",
        "    backends:",
        '      - {name: "no", address: "10.0.0.3:1", weight: 1}',
    ]
    path.write_text(pool_text("alpha", "127.0.0.1:1", ["10.0.0.1:11211"]))
    result = mcring("import-twemproxy", path)
    assert (result.returncode, result.stdout) == (
        1,
        "",
    ) and "nutcracker.yml:4: '10.0.0.1:11211' is not" in result.stderr
