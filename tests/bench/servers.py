"""What the benchmarks share: the proxy has the first CPU, and the load and the backends the second."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

PROXY_CPU, LOAD_CPU = sorted(os.sched_getaffinity(0))[:2]
MCRING = os.environ.get("MCRING", "build/mcring")
Figures = dict[str, float]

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


def start(stack: ExitStack, cpu: int, port: int, command: list[str]) -> int:
    """Start a server on one CPU, wait until it listens, and return its process id."""
    process = subprocess.Popen(
        ["taskset", "-c", str(cpu), *command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    stack.callback(process.wait)
    stack.callback(process.kill)
    for _ in range(200):
        try:
            socket.create_connection(("127.0.0.1", port)).close()
            return process.pid
        except OSError:
            time.sleep(0.025)
    sys.exit(f"{command[0]} did not start")


def memcached(binary: str, port: int) -> list[str]:
    return [binary, *f"-u root -l 127.0.0.1 -U 0 -t 1 -m 2048 -c 4096 -p {port}".split()]


def start_mcring(stack: ExitStack, cpu: int, folder: Path, settings: dict[str, Any]) -> tuple[int, int]:
    """Its port and its process id."""
    port = free_port()
    path = folder / f"{port}.yaml"
    path.write_text(json.dumps({"listen": f"127.0.0.1:{port}", "admin": False, "threads": 1, **settings}))
    return port, start(stack, cpu, port, [MCRING, "--config", str(path)])


def build_load(folder: Path) -> Path:
    load = folder / "load"
    subprocess.run(["g++", "-std=c++20", "-O2", Path(__file__).with_name("load.cpp"), "-o", load], check=True)
    return load


def cpu_seconds(pid: int) -> float:
    return sum(int(t.read_text().split()[0]) for t in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def drive(load: Path, port: int, pid: int, options: str) -> Figures | None:
    """One run of the load; None if any reply was missing, an error or wrong."""
    before = cpu_seconds(pid)
    command = ["taskset", "-c", str(LOAD_CPU), str(load), f"port={port}", *options.split()]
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
