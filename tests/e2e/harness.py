"""Real memcached and a real mcring on loopback, and a client that speaks in exact bytes."""

import json
import os
import re
import signal
import socket
import subprocess
import threading
import urllib.error
import urllib.request
from contextlib import ExitStack, contextmanager
from pathlib import Path

from client import HOST
from process import Process, accepts, memcached_argv, program, reserve_port, wait_for
from relay import Relay

ROOT = Path(__file__).resolve().parents[2]
MCRING = program("MCRING", str(ROOT / "build/mcring"))
MEMCACHED = program("MEMCACHED", "memcached")
SANITIZED = "MCRING_SANITIZED" in os.environ
PATIENCE = 60  # seconds; only a failing test waits this long
UNAVAILABLE = b"SERVER_ERROR backend unavailable\r\n"
VERSION = b"VERSION 1.6.18\r\n"


def until(condition):
    assert wait_for(condition, PATIENCE) is not None, "the condition never held"


def mcring(*arguments, **options):
    return subprocess.run([MCRING, *map(str, arguments)], capture_output=True, text=True, timeout=PATIENCE, **options)


def fetch(port, path, method="GET"):
    request = urllib.request.Request(f"http://{HOST}:{port}{path}", method=method)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, None, PATIENCE) as reply:
            return reply.status, reply.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()
    except OSError:
        return None, b""


def store(key, data, tail=b""):
    return b"set %s 0 0 %d%s\r\n%s\r\n" % (key, len(data), tail, data)


def value(key, data):
    return b"VALUE %s 0 %d\r\n%s\r\n" % (key, len(data), data)


def fill(wire, keys):
    wire.check(b"".join(store(key, key) for key in keys), b"STORED\r\n" * len(keys))


def hits(wire, keys):
    """Those that hold what `fill` stored."""
    reply = wire.ask(b"get %s\r\n" % b" ".join(keys))
    return [key for key in keys if value(key, key) in reply]


def stop(proxy):
    proxy.process.send(signal.SIGTERM)
    assert proxy.await_exit() == 0


@contextmanager
def repeating(step):
    done, errors = threading.Event(), []

    def run():
        try:
            while not done.is_set():
                step()
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
    assert not errors


def reading(proxy, key):
    wire = proxy.wire()
    return repeating(lambda: wire.ask(b"get %s\r\n" % key))


class Wire:
    def __init__(self, address, tls=None):
        if isinstance(address, Path):
            self.sock = socket.socket(socket.AF_UNIX)
            self.sock.connect(str(address))
        else:
            self.sock = socket.create_connection(address, PATIENCE)
        self.sock.settimeout(PATIENCE)
        if tls:
            self.sock = tls.wrap_socket(self.sock, server_hostname="localhost")
        self.stream = self.sock.makefile("rb")

    def close(self):
        self.stream.close()
        self.sock.close()

    def send(self, request):
        self.sock.sendall(request)

    def expect(self, expected):
        received = self.stream.read(len(expected))
        same = received == expected  # apart from the assertion, which would compare megabytes slowly
        assert same, f"expected {expected[:300]!r}, got {received[:300]!r}"

    def check(self, request, expected):
        """The reply is `expected` and nothing more."""
        self.send(request + b"mn\r\n")
        self.expect(expected + b"MN\r\n")

    def ask(self, request):
        self.send(request + b"mn\r\n")
        return b"".join(iter(self._line, b"MN\r\n"))

    def stats(self, group=b""):
        return dict(re.findall(r"STAT (\S+) (.*)\r\n", self.ask(b"stats %s\r\n" % group).decode()))

    def _line(self):
        line = self.stream.readline()
        assert line, "the connection was closed"
        return line


class Backend:
    def __init__(self, world, name, options, host=HOST, port=None):
        self.world, self.name, self.options = world, name, options
        self.host, self.port = host, port or world.port()
        self.address = f"{host}:{self.port}"

    def start(self):
        argv = memcached_argv(MEMCACHED, self.port, 1, self.host)
        self.process = self.world.spawn([*argv, *self.options], self.name)
        self.process.await_ready(lambda: accepts(self.port, self.host))
        return self

    def freeze(self):
        self.process.send(signal.SIGSTOP)
        tasks = Path(f"/proc/{self.process.pid}/task")
        until(lambda: all(") T " in (task / "stat").read_text() for task in tasks.iterdir()))

    def thaw(self):
        self.process.send(signal.SIGCONT)

    def wire(self):
        return self.world.wire((self.host, self.port))


class Proxy:
    def __init__(self, world, config, settings):
        self.world, self.config = world, config
        self.port, self.admin = world.port(), world.port()
        self.address = f"{HOST}:{self.port}"
        # A long timeout keeps a slow machine from failing a test that is not about deadlines.
        self.settings = {"listen": self.address, "admin": f"{HOST}:{self.admin}", "threads": 2, "timeout": "20s"}
        self.settings.update({"drain_period": "0s", **settings})

    def render(self, backends, **changes):
        lines = [f"{key}: {json.dumps(setting)}" for key, setting in {**self.settings, **changes}.items()]
        entries = [b if isinstance(b, (str, dict)) else {"name": b.name, "address": b.address} for b in backends]
        return "\n".join([*lines, "backends:", *(f"  - {json.dumps(entry)}" for entry in entries), ""])

    def start(self, argv=None):
        self.process = self.world.spawn(argv or [MCRING, "--config", str(self.config)], f"proxy{self.port}")
        self.world.proxies.append(self)
        self.process.await_ready(lambda: self.fetch("/ready")[0] == 200)
        return self

    def fetch(self, path, method="GET"):
        return fetch(self.admin, path, method)

    def status(self, pool=None):
        return json.loads(self.fetch(f"/status?pool={pool}" if pool else "/status")[1])

    def metrics(self):
        """By the name and labels, as written, less the label of the default pool."""
        lines = re.sub(r'{pool="default"}|pool="default",', "", self.fetch("/metrics")[1].decode()).splitlines()
        return {series: float(figure) for series, figure in (x.rsplit(" ", 1) for x in lines if x[0] != "#")}

    def backend_status(self, name):
        return next(backend for backend in self.status()["backends"] if backend["name"] == name)

    def await_state(self, name, state):
        until(lambda: self.backend_status(name)["state"] == state)

    def await_mark(self, name, mark):
        until(lambda: self.backend_status(name)["failover"] == mark)

    def log(self):
        return self.process.log.read_text(errors="replace")

    def replace_config(self, text):
        staged = self.config.with_suffix(".new")
        staged.write_text(text)
        staged.replace(self.config)

    def handoff(self):
        return self.status()["handoff"]

    def await_licence(self):
        """Until it has read the board, a proxy holds every request."""
        self.wire().check(b"", b"")

    def settle(self):
        until(lambda: not self.handoff()["active"])

    def change(self, backends, **changes):
        self.reload(backends, **changes)
        self.settle()

    def reload(self, backends, **changes):
        self.reload_text(self.render(backends, **changes))

    def reload_text(self, text):
        before = self.status()["generation"]
        self.replace_config(text)
        self.process.send(signal.SIGHUP)
        until(lambda: self.status()["generation"] > before)

    def owners(self, keys):
        lines = mcring("locate", "--config", self.config, input=b"\n".join(keys).decode()).stdout.splitlines()
        return [line.split("\t")[1] for line in lines]

    def keys_of(self, name, count):
        keys = [b"key:%d" % number for number in range(100 + 20 * count)]
        return [key for key, owner in zip(keys, self.owners(keys)) if owner == name][:count]

    def wire(self, tls=None):
        return self.world.wire((HOST, self.port), tls)

    def await_exit(self):
        until(lambda: self.process.exit_code is not None)
        return self.process.exit_code


class World(ExitStack):
    """Owns what a test starts."""

    def __init__(self, directory):
        super().__init__()
        self.directory = directory
        self.proxies = []
        self.wires = []

    def port(self):
        return self.enter_context(reserve_port()).getsockname()[1]

    def spawn(self, argv, name):
        process = Process(argv, self.directory / f"{name}.log")
        self.callback(process.kill)
        return process

    def backend(self, name, *options):
        """Not started yet."""
        return Backend(self, name, options)

    def backends(self, names, *options):
        return [self.backend(name, *options).start() for name in names]

    def hosts(self, names):
        """Backends on one port, each at an address of its own."""
        port = self.port()
        return [Backend(self, name, (), f"127.0.1.{2 + index}", port).start() for index, name in enumerate(names)]

    def relay(self, backend):
        relay = Relay(backend.port)
        self.callback(relay.close)
        return relay, {"name": backend.name, "address": f"{HOST}:{relay.port}"}

    def unstarted_proxy(self, **settings):
        return Proxy(self, self.directory / f"mcring{len(self.proxies)}.yaml", settings)

    def proxy(self, backends, **settings):
        proxy = self.unstarted_proxy(**settings)
        proxy.config.write_text(proxy.render(backends))
        return proxy.start()

    def wire(self, address, tls=None):
        self.wires.append(Wire(address, tls))
        return self.wires[-1]

    def stop_proxies(self):
        """A clean exit also shows that the sanitizers found nothing, leaks included."""
        for wire in self.wires:
            wire.close()
        for proxy in self.proxies:
            if proxy.process.exit_code is None and proxy.fetch("/ready")[0] == 200:
                proxy.process.send(signal.SIGTERM)
            assert proxy.await_exit() == 0, proxy.log()
