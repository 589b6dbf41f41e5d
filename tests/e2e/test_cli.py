"""The subcommands that contact no backend."""

import re

import pytest
from harness import ROOT, mcring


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
    "arguments",
    ["", "check", "locate k", "frobnicate", "--backend a:x", "--backend a --config b", "--backend a --threads 0"],
)
def test_wrong_usage_exits_2(arguments):
    result = mcring(*arguments.split())
    assert (result.returncode, result.stdout) == (2, "") and result.stderr


def test_every_example_is_valid(tmp_path):
    examples = list((ROOT / "config").glob("*.yaml"))
    for page in ROOT / "README.md", ROOT / "docs/configuration.md", ROOT / "docs/scaling.md":
        for number, text in enumerate(re.findall(r"```yaml\n(.*?)```", page.read_text(), re.S)):
            examples.append(tmp_path / f"{page.stem}{number}.yaml")
            examples[-1].write_text(text)
    assert len(examples) >= 4
    assert [mcring("check", path).stderr for path in examples] == [""] * len(examples)
