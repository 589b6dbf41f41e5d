"""A scenario in which a few keys take most of a fleet's reads."""

from __future__ import annotations

import random
import time
from collections import Counter
from collections.abc import Callable

from cluster import Client, Cluster
from workload import Load, Model, Report, key_range, outdated, percent, stop_all

Step = Callable[[], Counter[str]]


def _reader(client: Client, model: Model, keys: list[str]) -> Step:
    def step() -> Counter[str]:
        asked = random.choices(keys, weights=[9, 3, 1])
        known = model.snapshot()
        return known.judge(asked, client.get(asked))

    return step


def _writer(clients: list[Client], model: Model, keys: list[str]) -> Step:
    """It writes through one proxy, and at once reads through all."""

    def step() -> Counter[str]:
        key = [random.choice(keys)]
        failed = model.store(random.choice(clients), key, delete=random.random() < 0.2)
        return sum((model.read(client, key) for client in clients), Counter(writes=1, failed_writes=len(failed)))

    return step


def hot_fleet(cluster: Cluster, report: Report) -> None:
    """3 proxies read and write 3 hot keys, through a handoff and an outage: 0 stale, and copies in use."""
    *pool, spare = cluster.nodes("abcdefghi")
    pool[0], relay = cluster.relay(pool[0])
    proxies = [cluster.proxy(pool) for _ in range(3)]
    model, keys = Model(), key_range("hot", 3)
    model.fill(cluster.client(proxies[0].port), keys)

    def run_while(action: Callable[[], object]) -> Counter[str]:
        loads = [Load(cluster, _reader(cluster.client(proxy.port), model, keys), 0) for proxy in proxies * 2]
        loads.append(Load(cluster, _writer([cluster.client(proxy.port) for proxy in proxies], model, keys), 0.02))
        action()
        return stop_all(loads)

    def disturb() -> None:
        relay.cut()
        time.sleep(15)
        relay.heal()
        time.sleep(10)
        for proxy in proxies:
            proxy.change([*pool, spare])
        time.sleep(35)

    calm = run_while(lambda: time.sleep(25))
    from_copies = percent(sum(proxy.copy_reads() for proxy in proxies), calm.total())
    both = calm + run_while(disturb)
    report.note(reads=both["hits"] + both["absent"] + both["misses"], writes=both["writes"])
    report.note(failed_writes=both["failed_writes"], reads_of_copies=sum(proxy.copy_reads() for proxy in proxies))
    report.zero(stale=outdated(both), wrong=both["wrong_key"] + both["damaged"])
    report.zero(failed_writes_while_calm=calm["failed_writes"])
    report.at_least("percent_from_copies_while_calm", from_copies, 10)
