"""The subcommands that contact no backend."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
from harness import ROOT, mcring
from nameserver import Nameserver


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "pool.yaml"
    path.write_text(
        "backends:\n"
        "  - {name: cache-a, address: a.invalid}\n"
        "  - {name: cache-b, address: b.invalid, weight: 2}\n"
        "  - {name: cache-c, address: c.invalid, weight: 0.5}\n"
        "  - {name: cache-d, address: d.invalid}\n"
    )
    return path


def test_check_prints_each_share_and_the_size_of_the_ring(config):
    result = mcring("check", "--", config)
    assert result.returncode == 0 and "9216 points" in result.stdout
    shares = [float(share) for share in re.findall(r"^cache-. .* ([\d.]+)%$", result.stdout, re.M)]
    assert shares == pytest.approx([100 * weight / 4.5 for weight in (1, 2, 0.5, 1)], rel=0.08)


def test_locate_takes_keys_as_arguments_or_lines(config):
    by_argument = mcring("locate", "--config", config, "key:0", "[a,b]", "--", "-a b")
    assert re.fullmatch(r"key:0\tcache-.\n\[a,b]\tcache-.\n-a b\tcache-.\n", by_argument.stdout)
    assert mcring("locate", "--config", config, input="key:0\r\n\n[a,b]\n-a b").stdout == by_argument.stdout


def test_locate_reports_what_is_not_a_key_and_goes_on(config):
    result = mcring("locate", "--config", config, "k" * 251, "k")
    assert (result.returncode, result.stdout[:2]) == (1, "k\t") and "250 bytes" in result.stderr


@pytest.mark.parametrize(
    "old, new",
    [("cache-d", "cache-e"), ("weight: 2", "weight: 3"), ("backends:", "hash: xxh3\nbackends:")]
    + [("  - {name: cache-a", "#")],
)
def test_plan_agrees_with_where_keys_really_go(config, old, new):
    changed, keys = config.with_name("new.yaml"), "\n".join(f"key:{number}" for number in range(100_000))
    changed.write_text(config.read_text().replace(old, new))
    plan = json.loads(mcring("plan", config, changed, "--json").stdout)
    located = (mcring("locate", "--config", path, input=keys).stdout for path in (config, changed))
    before, after = (text.replace("cache-e", "cache-d").split()[1::2] for text in located)
    moves = Counter(pair for pair in zip(before, after) if pair[0] != pair[1])
    assert plan["moved_fraction"] == pytest.approx(moves.total() / 100_000, abs=0.005)
    planned = {(m["from"].replace("-e", "-d"), m["to"].replace("-e", "-d")): m["fraction"] for m in plan["moves"]}
    expected = {} if plan["rehashed"] else {pair: count / 100_000 for pair, count in moves.items()}
    assert planned == pytest.approx(expected, abs=0.005)


def test_plan_prints_a_table_with_bars_and_counts_a_new_address_as_a_move(config):
    changed = config.with_name("new.yaml")
    changed.write_text(config.read_text().replace("d.invalid", "e.invalid"))
    table = mcring("plan", config, changed).stdout
    share = re.search(r"^cache-d \(d.invalid:11211\) +leaves +(2\d\.\d)\d% +0.00% .* -+$", table, re.M)[1]
    assert re.search(rf"^cache-d \(d.*\)  cache-d \(e.*\) +{share}\d+%  █+$", table, re.M)
    assert mcring("plan", config, config).stdout.endswith("None of the keys would move.\n")
    assert mcring("plan", config, "/dev/null").returncode == 1


@pytest.mark.parametrize(
    "arguments",
    ["", "check", "locate k", "frobnicate", "--backend a:x", "--backend a --config b", "--backend a --threads 0"]
    + ["plan a", "status --admin :", "status --timeout 1s", "status --wait --timeout 1", "-b a --log-level loud"],
)
def test_wrong_usage_exits_2(arguments):
    if arguments in ("", "check", "locate k") and Path("/etc/mcring/mcring.yaml").exists():
        pytest.skip("the installed file would be used")
    result = mcring(*arguments.split())
    assert (result.returncode, result.stdout) == (2, "") and result.stderr


def test_options_are_judged_together_with_the_file_and_blamed_for_their_own_faults(config):
    config.write_text("distribution: ketama\nlisten: 127.0.0.1:11311\nbackends: [a.invalid]\n")
    assert mcring("check", config, env={"MCRING_BACKEND": "b", "MCRING_HASH": "fnv1a_64"}).returncode == 0
    assert mcring("--pools", "{x: {listen: '127.0.0.1:11211', backends: [b]}}", "check", config).returncode == 0
    for pools in "{x: {listen: '127.0.0.1:1', backends: [a.invalid]}}", "{x: {backends: [b], backends: [c]}}", "{x":
        result = mcring("--pools", pools, "check", config)
        assert result.returncode == 2 and result.stderr.startswith("mcring: an option or MCRING_ variable: ")


def test_a_list_in_a_variable_may_hold_ipv6_addresses_and_spaces():
    report = mcring("check", env={"MCRING_BACKEND": "[::1]:1, [::2]"}).stdout
    assert re.findall(r"^\S+ +(\[\S+)", report, re.M) == ["[::1]:1", "[::2]:11211"]
    assert mcring("plan", "", "/dev/null").returncode == 2


def test_every_example_is_valid(world, tmp_path):
    examples = list((ROOT / "config").glob("*.yaml"))
    for page in ROOT / "README.md", *ROOT.glob("docs/*.md"), ROOT / "docker/kubernetes/app.yaml":
        pattern = r"```yaml\n(.*?)```" if page.suffix == ".md" else r"mcring.yaml: \|\n(.*?)---"
        for number, text in enumerate(re.findall(pattern, page.read_text(), re.S)):
            examples.append(tmp_path / f"{page.stem}{number}.yaml")
            examples[-1].write_text(text)
    assert len(examples) >= 4
    own_dns = {"MCRING_NAMESERVER": Nameserver(world).serve().address}
    complaints = [mcring("check", path, env=own_dns).stderr for path in examples]
    # One names secrets, which are looked for only once all the rest has passed.
    assert [complaint for complaint in complaints if complaint and "MEMCACHED_LOGIN' is not set" not in complaint] == []
