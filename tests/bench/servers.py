"""What the benchmarks share: the proxy has the first CPU, and the load and the backends the second."""

import json
import os
import resource
import socket
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

PROXY_CPU, LOAD_CPU = sorted(os.sched_getaffinity(0))[:2]
MCRING = os.environ.get("MCRING", "build/mcring")
Figures = dict[str, float]
resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)

WORKLOADS = {
    "single": "conns=1",
    "many-clients": "conns=256",
    "pipelined": "conns=32 depth=32",
    "multiget-20": "conns=64 multi=20 sets=0",
    "multiget-200": "conns=8 multi=200 sets=0",
    "write-heavy": "conns=32 depth=16 sets=0.5 value=1000 keys=20000",
    "meta": "conns=32 depth=32 meta=1",
    "large": "conns=16 value=100000 keys=500",
}


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def start(stack: ExitStack, cpu: int | str, address: int | Path, command: list[str]) -> int:
    """Start a server on some CPUs, wait until it listens on the port or path, and return its process id."""
    process = subprocess.Popen(
        ["taskset", "-c", str(cpu), *command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    stack.callback(process.wait)
    stack.callback(process.kill)
    is_port = isinstance(address, int)
    for _ in range(2000):
        with socket.socket(socket.AF_INET if is_port else socket.AF_UNIX) as probe:
            if probe.connect_ex(("127.0.0.1", address) if is_port else str(address)) == 0:
                return process.pid
        time.sleep(0.005)
    sys.exit(f"{command[0]} did not start")


def memcached(binary: str, address: int | Path, threads: int = 1) -> list[str]:
    where = f"-l 127.0.0.1 -p {address}" if isinstance(address, int) else f"-s {address}"
    return [binary, *f"-u root -U 0 -t {threads} -m 2048 -c 12000 {where}".split()]


def with_tls(pem: Path) -> list[str]:
    return ["-Z", "-o", f"ssl_chain_cert={pem},ssl_key={pem}"]


def start_backends(stack: ExitStack, count: int, *options: str) -> list[int]:
    """Their ports. Beyond eight they share processes, whose idle threads would otherwise fill the CPU."""
    with ExitStack() as reserved:
        ports = [reserved.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]
    for first, port in enumerate(ports[:8]):
        more = [option for other in ports[first + 8::8] for option in ("-l", f"127.0.0.1:{other}")]
        start(stack, LOAD_CPU, port, [*memcached("memcached", port), *more, *options])
    return ports


def start_mcring(stack: ExitStack, cpu: int, folder: Path, settings: dict[str, Any]) -> tuple[int, int]:
    """Its port and its process id."""
    port = free_port()
    path = folder / f"{port}.yaml"
    path.write_text(json.dumps({"listen": f"127.0.0.1:{port}", "admin": False, "threads": 1, **settings}))
    return port, start(stack, cpu, port, [MCRING, "--config", str(path)])


def build_load(folder: Path) -> Path:
    load = folder / "load"
    source = Path(__file__).with_name("load") / "main.cpp"
    subprocess.run(["g++", "-std=c++23", "-O2", source, "-o", load, "-lssl"], check=True)
    return load


def make_certificate(folder: Path) -> Path:
    """With its key."""
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=bench -keyout /dev/stdout".split()
    (folder / "pem").write_bytes(subprocess.run(request, capture_output=True, check=True).stdout)
    return folder / "pem"


def medians(runs: list[Figures | None]) -> Figures | None:
    """None if any run has failed."""
    good = [run for run in runs if run]
    return {name: statistics.median(run[name] for run in good) for name in good[0]} if good == runs else None


def fill(load: Path, address: int | Path, pid: int, options: str) -> bool:
    return drive(load, address, pid, f"{options} fill=1 meta=0 binary=0 reconnect=0 conns=8 depth=8") is not None


def cpu_seconds(pid: int) -> float:
    return sum(int(t.read_text().split()[0]) for t in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def drive(load: Path, address: int | Path, pid: int, options: str) -> Figures | None:
    """One run of the load; None if any reply was missing, an error or wrong."""
    before = cpu_seconds(pid)
    where = f"port={address}" if isinstance(address, int) else f"path={address}"
    command = ["taskset", "-c", str(LOAD_CPU), str(load), where, *options.split()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    if done.returncode != 0:
        return None
    run = json.loads(done.stdout)
    if run["misses"] or run["errors"] or run["wrong"]:
        return None
    return {
        "cpu_us": (cpu_seconds(pid) - before) * 1e6 / run["requests"],
        "per_second": run["requests"] / run["seconds"],
        "p50_us": run["p50_us"],
        "p99_us": run["p99_us"],
    }
