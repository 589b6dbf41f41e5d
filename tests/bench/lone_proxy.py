"""One mcring whose pool a benchmark changes or breaks."""

import http.client
import json
import re
import statistics
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from servers import MCRING, PROXY_CPU, Figures, free_port, start


class Proxy:
    def __init__(self, stack: ExitStack, folder: Path, backends: list[int], rate: int = 10_000) -> None:
        self.port, self.admin, self.config, self.rate = free_port(), free_port(), folder / "mcring.yaml", rate
        self.write(backends)
        self.pid = start(stack, PROXY_CPU, self.admin, [MCRING, "--config", str(self.config)])

    def write(self, backends: list[int]) -> None:
        self.config.write_text(
            f"listen: 127.0.0.1:{self.port}\nadmin: 127.0.0.1:{self.admin}\nthreads: 1\n"
            f"handoff: {{sweep_rate: {self.rate}}}\nbackends: {[f'127.0.0.1:{port}' for port in backends]}\n"
        )

    def status(self) -> dict[str, Any]:
        link = http.client.HTTPConnection("127.0.0.1", self.admin)
        link.request("GET", "/status")
        return dict(json.load(link.getresponse()))

    def peak_mib(self) -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[0]) / 1024


def show(**phases: list[Figures]) -> None:
    print(f"{'':8}{'req/s':>11}{'CPU us/req':>12}{'p99 us':>9}{'worst p99':>11}")
    for label, runs in phases.items():
        middle = {name: statistics.median(run[name] for run in runs) for name in runs[0]}
        worst = max(run["p99_us"] for run in runs)
        print(f"{label:8}{middle['per_second']:11,.0f}{middle['cpu_us']:12.2f}{middle['p99_us']:9.0f}{worst:11.0f}")
