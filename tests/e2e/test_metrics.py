"""/metrics, with a real Prometheus and its promtool."""

import json
import re
import subprocess
import urllib.parse

import pytest
from client import HOST
from harness import PATIENCE, ROOT, UNAVAILABLE, fetch, fill, hits, store, until
from process import program

KEYS = [b"key:%d" % number for number in range(300)]
AWKWARD = '<script>"\\ {é}'


def promtool(*arguments, **options):
    argv = [program("PROMTOOL", "promtool"), *arguments]
    result = subprocess.run(argv, capture_output=True, timeout=PATIENCE, **options)
    assert result.returncode == 0, (result.stdout + result.stderr).decode()


def of(backend, command=None):
    labels = f'backend="{backend.name}",address="{backend.address}"'
    return "{%s}" % (f'{labels},command="{command}"' if command else labels)


def test_each_command_is_counted_once_with_its_outcome(proxy):
    wires = proxy.wire(), proxy.wire()  # one on each worker
    for wire in wires:
        wire.ask(store(b"k", b"x") + b"get k none none2\r\ngets k\r\ngat 0 k\r\ngats 0 none\r\nmg k v\r\nmg none q\r\n")
        wire.ask(b"".join(b"%s k 0 0 1\r\nx\r\n" % verb for verb in (b"add", b"replace", b"append", b"prepend")))
        wire.ask(b"cas k 0 0 1 1\r\nx\r\nincr k 1\r\ndecr none 1\r\ntouch k 0\r\ndelete k noreply\r\nms k 1\r\n1\r\n")
        wire.ask(b"ma k\r\nme k\r\nmd k\r\nstats\r\nflush_all\r\nnonsense\r\n")
    metrics = proxy.metrics()

    def counts(name):
        found = {series.split('"')[1]: figure / 2 for series, figure in metrics.items() if series.startswith(name)}
        return {command: figure for command, figure in found.items() if figure}

    once = "set gets gat gats add replace append prepend cas incr decr touch delete ms ma me md stats flush_all"
    assert counts("mcring_requests_total") == {"get": 3, "mg": 2, "other": 5, **dict.fromkeys(once.split(), 1)}
    assert counts("mcring_hits_total") == {"get": 1, "gets": 1, "gat": 1, "mg": 1}
    assert counts("mcring_misses_total") == {"get": 2, "gats": 1, "mg": 1}
    assert counts("mcring_errors_total") == {"incr": 1, "other": 1}
    assert metrics["mcring_request_duration_seconds_count"] == 2 * 22
    assert metrics["mcring_connections"] == metrics["mcring_connections_accepted_total"] == 2


def test_a_backends_share_stands_beside_what_it_holds_and_is_asked(world):
    a, b = world.backends("ab")
    proxy = world.proxy([a, {"name": "b", "address": b.address, "weight": 3}], handoff=False)
    fill(proxy.wire(), KEYS)
    assert hits(proxy.wire(), KEYS) == KEYS
    metrics, owners = proxy.metrics(), proxy.owners(KEYS)
    for backend, share in (a, 0.25), (b, 0.75):
        assert metrics[f"mcring_backend_ring_share_ratio{of(backend)}"] == pytest.approx(share, abs=0.03)
        assert metrics[f"mcring_backend_bytes{of(backend)}"] == int(backend.wire().stats()["bytes"])
        for series in f"items{of(backend)}", f"requests_total{of(backend, 'set')}", f"hits_total{of(backend, 'get')}":
            assert metrics[f"mcring_backend_{series}"] == owners.count(backend.name)
        assert metrics[f"mcring_backend_request_duration_seconds_count{of(backend)}"] == 2 * owners.count(backend.name)


def test_a_slow_backend_shows_in_the_histogram(world):
    relay, entry = world.relay(*world.backends("a"))
    proxy = world.proxy([entry], handoff=False)
    relay.latency = 0.07
    proxy.wire().check(b"get k\r\n", b"END\r\n")
    metrics = proxy.metrics()
    assert [metrics[f'mcring_request_duration_seconds_bucket{{le="{bound}"}}'] for bound in (0.064, "+Inf")] == [0, 1]
    assert 0.07 <= metrics["mcring_request_duration_seconds_sum"] < PATIENCE


def test_failures_and_refused_files_are_counted_and_a_silent_backend_holds_up_no_scrape(world, backends):
    a, b, c = backends
    proxy = world.proxy(backends, failover=False)
    wire, (key,) = proxy.wire(), proxy.keys_of("a", 1)
    a.process.kill()
    wire.check(store(key, b"x"), UNAVAILABLE)
    proxy.await_state("a", "down")
    b.freeze()
    proxy.replace_config("backends: [")
    until(lambda: proxy.metrics()["mcring_config_refused"] == 1)
    metrics = proxy.metrics()
    assert [metrics[f"mcring_backend_up{of(backend)}"] for backend in (a, c)] == [0, 1]
    assert metrics[f"mcring_backend_errors_total{of(a, 'set')}"] == metrics['mcring_errors_total{command="set"}'] == 1
    assert [f"mcring_backend_items{of(backend)}" in metrics for backend in (a, b)] == [False, False]
    assert metrics['mcring_reloads_total{result="refused"}'] == 1
    b.thaw()


def test_a_handoff_shows_its_progress_and_the_backend_that_leaves(world):
    a, b = world.backends("ab")
    proxy = world.proxy([a, b], handoff={"sweep_rate": 1})
    fill(proxy.wire(), KEYS)
    proxy.reload([a])
    until(lambda: proxy.metrics()["mcring_handoff_progress_ratio"] > 0.2)
    metrics = proxy.metrics()
    assert metrics["mcring_handoff_active"] == metrics['mcring_handoff_state{state="drain"}'] == 1
    assert metrics["mcring_handoff_progress_ratio"] < 0.9 and metrics[f"mcring_backend_ring_share_ratio{of(b)}"] == 0
    proxy.change([a], handoff={})
    metrics = proxy.metrics()
    assert (metrics["mcring_handoff_active"], metrics["mcring_handoff_progress_ratio"]) == (0, 1)
    assert metrics["mcring_handoff_keys_swept"] > 0 and f"mcring_backend_up{of(b)}" not in metrics


def test_prometheus_scrapes_it_and_names_stay_text(world):
    a, b = world.backends("ab")
    proxy = world.proxy([{"name": AWKWARD, "address": a.address}, b])
    fill(proxy.wire(), KEYS)
    promtool("check", "metrics", input=proxy.fetch("/metrics")[1])

    config, port = world.directory / "prometheus.yml", world.port()
    job = {"job_name": "mcring", "scrape_interval": "1s", "static_configs": [{"targets": [f"{HOST}:{proxy.admin}"]}]}
    config.write_text(json.dumps({"scrape_configs": [job], "rule_files": [str(ROOT / "config/alerts.yml")]}))
    argv = [program("PROMETHEUS", "prometheus"), f"--config.file={config}", f"--web.listen-address={HOST}:{port}"]
    world.spawn([*argv, f"--storage.tsdb.path={world.directory}/data"], "prometheus")

    def sets_by_backend():
        query = urllib.parse.quote('mcring_backend_requests_total{command="set"}')
        code, body = fetch(port, f"/api/v1/query?query={query}")
        found = json.loads(body)["data"]["result"] if code == 200 else []
        return {series["metric"]["backend"]: int(series["value"][1]) for series in found}

    until(sets_by_backend)
    assert sets_by_backend() == {name: proxy.owners(KEYS).count(name) for name in (AWKWARD, "b")}


def test_the_alert_rules_are_valid_and_use_only_metrics_that_exist(proxy):
    rules = ROOT / "config/alerts.yml"
    promtool("check", "rules", rules)
    promtool("test", "rules", ROOT / "tests/e2e/alerts_test.yml")
    proxy.await_state("a", "up")
    text = proxy.fetch("/metrics")[1].decode()
    assert set(re.findall(r"mcring_\w+", rules.read_text())) - set(re.findall(r"mcring_\w+", text)) == set()


def test_the_manual_names_every_metric(proxy):
    manual = (ROOT / "docs/monitoring.md").read_text()
    names = re.findall(r"# TYPE mcring_(\w+)", proxy.fetch("/metrics")[1].decode())
    assert names and [name for name in names if f"`{name}`" not in manual] == []
