"""A real DNS server, dnsmasq, for the zone `test`."""

import socket

from process import accepts, program

# An address that nothing else binds, so that the UDP port is as free as the reserved TCP one.
ADDRESS = "127.0.5.3"


class Nameserver:
    def __init__(self, world):
        self.world, self.port, self.process = world, world.port(), None
        self.address = f"{ADDRESS}:{self.port}"
        self.settings = {"nameservers": self.address, "dns_refresh": "100ms"}
        # Names under slow.test are passed on to this socket, which never answers.
        self.void = world.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        self.void.bind((ADDRESS, 0))

    def serve(self, hosts=(), targets=()):
        """Replaces all records: (name, IP) for A or AAAA, and (name, port) for the SRV records of _mc._tcp.test."""
        if self.process:
            self.process.kill()
        argv = [program("DNSMASQ", "dnsmasq"), "--no-daemon", "--conf-file=/dev/null", "--no-resolv", "--no-hosts"]
        argv += ["--bind-interfaces", f"--listen-address={ADDRESS}", f"--port={self.port}", "--local=/#/"]
        argv += [f"--server=/slow.test/{ADDRESS}#{self.void.getsockname()[1]}"]
        argv += [f"--host-record={name},{ip}" for name, ip in hosts]
        argv += [f"--srv-host=_mc._tcp.test,{name},{port},0,{100 // len(targets)}" for name, port in targets]
        self.process = self.world.spawn(argv, f"dnsmasq{self.port}")
        self.process.await_ready(lambda: accepts(self.port, ADDRESS))
        return self

    def serve_pool(self, backends):
        """All of them as pool.test and _mc._tcp.test, and each as NAME.test."""
        hosts = [(name, backend.host) for backend in backends for name in ("pool.test", f"{backend.name}.test")]
        return self.serve(hosts, [(f"{backend.name}.test", backend.port) for backend in backends])
