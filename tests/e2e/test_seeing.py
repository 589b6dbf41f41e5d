"""The status page in a real browser, `mcring status`, and the log."""

import json
import os
import re
import subprocess
from html.parser import HTMLParser

from client import HOST
from harness import MCRING, PATIENCE, fill, hits, mcring, reading, stop, until
from process import program

KEYS = [b"key:%d" % number for number in range(300)]
HOSTILE = ['<script>"', "</td><img src=x onerror=\"document.title='run'\">"]


class Page(HTMLParser):
    """The document, once its script has looked at the proxy a few times."""

    def __init__(self, proxy):
        super().__init__()
        self.tags, self.rows, self.cell = [], [], None
        argv = [program("CHROMIUM", "chromium"), "--headless", "--disable-gpu", "--no-first-run", "--no-proxy-server"]
        argv += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        argv += [f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {HOST}", f"--user-data-dir={proxy.config}.browser"]
        argv += ["--no-sandbox"] if os.geteuid() == 0 else []
        argv += ["--virtual-time-budget=2500", "--dump-dom", f"http://{HOST}:{proxy.admin}/"]
        self.source = subprocess.run(argv, capture_output=True, text=True, timeout=2 * PATIENCE, check=True).stdout
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        if tag == "tr":
            self.is_backend = bool(attributes)
            self.rows += [[]] * self.is_backend
        if tag == "td" and self.is_backend:
            self.cell = []

    def handle_data(self, text):
        if self.cell is not None:
            self.cell.append(text)

    def handle_endtag(self, tag):
        if tag == "td" and self.is_backend:
            self.rows[-1].append(self.cell[0])
            self.cell = None


def status(proxy, *options):
    return mcring("status", "--admin", f"{HOST}:{proxy.admin}", *options)


def test_the_page_draws_each_backend_and_keeps_names_as_text(world, backends):
    names = [*HOSTILE, "c"]
    proxy = world.proxy([{"name": n, "address": b.address} for n, b in zip(names, backends)], handoff=False)
    fill(proxy.wire(), KEYS)
    with reading(proxy, b"<img/src=x>"):
        until(lambda: proxy.status()["hot_keys"])
        page, owners = Page(proxy), proxy.owners(KEYS)
    assert '<td title="&lt;img/src=x&gt;">&lt;img/src=x&gt;</td>' in page.source
    shown = {name: (health, items) for name, health, share, requests, items, *rest in page.rows}
    assert shown == {name: ("up", str(owners.count(name))) for name in names}
    assert [page.tags.count(tag) for tag in ("script", "img", "path")] == [1, 0, 6]
    assert "<title>mcring</title>" in page.source and ">All backends up<" in page.source
    assert b"//" not in re.sub(rb"(?m)^ *//.*", b"", proxy.fetch("/")[1]), "it names an outside address"


def test_the_page_shows_a_handoff_and_puts_trouble_first_among_200_backends(world, backends):
    proxy, closed = world.proxy(backends, handoff={"sweep_rate": 1}), world.port()
    fill(proxy.wire(), KEYS)
    proxy.reload(backends[:2])
    until(lambda: proxy.handoff()["state"] == "drain")
    page = Page(proxy)
    assert page.rows[0][:2] == ["c", "leaving"] and re.search(r">Handoff, \d+% done<", page.source)
    assert f"keep running: c ({backends[2].address})" in page.source

    dead = [{"name": f"dead-{number}", "address": f"127.0.1.{number + 2}:{closed}"} for number in range(199)]
    large = world.proxy([*world.backends("d"), *dead], handoff=False)
    until(lambda: all(backend["state"] != "connecting" for backend in large.status()["backends"]))
    page = Page(large)
    assert [row[0] for row in page.rows] == [*(backend["name"] for backend in dead), "d"]
    assert ">199 of 200 backends out<" in page.source


def test_status_prints_a_table_and_what_is_wrong(world, backends):
    proxy = world.proxy(backends, handoff=False)
    fill(proxy.wire(), KEYS)
    backends[2].process.kill()
    hits(proxy.wire(), KEYS)
    proxy.replace_config("backends: [")
    until(lambda: proxy.status()["reload"]["error"] and proxy.backend_status("c")["state"] == "down")
    table = status(proxy).stdout
    assert re.search(rf"^a +{backends[0].address} +up +3\d\.\d% +\d+ .* 100\.0% +0$", table, re.M)
    assert re.search(r"^c .* down .* Connection refused$", table, re.M) and "The file was refused" in table
    assert "with --admin" in mcring("status", "--config", proxy.config).stderr
    waited = status(proxy, "--wait")
    assert waited.returncode == 1 and "has refused its file" in waited.stderr
    stop(proxy)
    assert status(proxy).returncode == 1 and "check that mcring runs" in status(proxy).stderr


def test_wait_returns_when_a_backend_that_was_just_removed_can_be_switched_off(world, backends):
    proxy = world.proxy(backends, handoff={"sweep_rate": 50})
    wire = proxy.wire()
    fill(wire, KEYS)
    proxy.settle()
    proxy.replace_config(proxy.render(backends[:2]))
    waited = mcring("status", "--config", proxy.config, "--wait")
    backends[2].process.kill()
    assert waited.returncode == 0 and hits(wire, KEYS) == KEYS
    assert re.search(r"^\[█+ +] +\d+%  drain, \d+ keys swept$", waited.stdout, re.M)
    assert waited.stdout.endswith(f"These can be switched off: c ({backends[2].address})\n")


def test_wait_says_what_is_in_the_way_and_can_give_up(world, proxy, backends):
    proxy.settle()
    assert [status(proxy, "--wait", "--timeout", "1s", "--without", name).returncode for name in "cd"] == [1, 0]
    proxy.reload([*backends, world.backend("absent")])
    until(lambda: proxy.handoff()["problem"] and proxy.backend_status("absent")["state"] == "down")
    waited = status(proxy, "--wait", "--timeout", "1s")
    assert waited.returncode == 1 and "does not answer" in waited.stdout and "not stable yet" in waited.stderr


def test_the_log_has_one_json_line_for_each_event_from_the_chosen_level(world):
    entry = {"name": HOSTILE[0], "address": world.backend("a").address}
    proxy = world.unstarted_proxy(log_level="warning", handoff=False)
    proxy.config.write_text(proxy.render([entry]))
    proxy.start(["env", "MCRING_LOG_FORMAT=json", MCRING, "--config", str(proxy.config)])
    until(lambda: "is down" in proxy.log())
    proxy.reload([entry], log_level="info")
    stop(proxy)
    events = [json.loads(line) for line in proxy.log().splitlines()]
    assert all(re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", event["time"]) for event in events)
    said = [(event["level"], event["message"]) for event in events]
    assert ("warning", f'backend <script>" ({entry["address"]}) is down: Connection refused') in said
    assert said[-1] == ("info", "stopped") and "is listening" not in proxy.log()
