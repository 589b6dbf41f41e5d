"""`cmake --install` and the Debian package, each used outside the checkout."""

import os
import subprocess
from pathlib import Path

import pytest
from harness import MCRING, SANITIZED, fill

pytestmark = pytest.mark.skipif(SANITIZED, reason="only the optimised build is installed")
BUILD = Path(MCRING).parent


def output(*argv):
    return subprocess.run(argv, check=True, capture_output=True, text=True).stdout


def serve_from(prefix, world):
    proxy = world.unstarted_proxy()
    proxy.config.write_text(proxy.render(world.backends("a")))
    proxy.start(["env", "--chdir=/", f"{prefix}/bin/mcring", "--config", str(proxy.config)])
    fill(proxy.wire(), [b"k"])
    assert b"<title>mcring</title>" in proxy.fetch("/")[1]
    unit = (prefix / "lib/systemd/system/mcring.service").read_text()
    assert "ExecStart=mcring --config /etc/mcring/mcring.yaml" in unit
    assert "Valid" in output(prefix / "bin/mcring", "check", prefix / "share/doc/mcring/config/full.yaml")


def test_an_install_works_and_stays_under_its_prefix(world):
    output("env", f"DESTDIR={world.directory}/root", "cmake", "--install", BUILD, "--prefix", "/opt/mcring")
    assert os.listdir(world.directory / "root") == ["opt"]
    serve_from(world.directory / "root/opt/mcring", world)


def test_the_package_works_and_keeps_an_edited_file(world):
    output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", world.directory)
    (package,), root = world.directory.glob("mcring_*.deb"), world.directory / "root"
    output("dpkg-deb", "--raw-extract", package, root)
    assert "libc-ares" in output("dpkg-deb", "--field", package, "Depends")
    # The system's C++ runtime is older than the compiler's.
    assert "libstdc++" not in output("ldd", root / "usr/bin/mcring")
    assert (root / "DEBIAN/conffiles").read_text() == "/etc/mcring/mcring.yaml\n"
    assert "Valid" in output(root / "usr/bin/mcring", "check", root / "etc/mcring/mcring.yaml")
    serve_from(root / "usr", world)
