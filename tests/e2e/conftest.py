import pytest
from harness import World


@pytest.fixture
def world(tmp_path_factory):
    # A short directory name, because the path of a Unix socket has a limit.
    with World(tmp_path_factory.mktemp("w")) as world:
        yield world
        world.stop_proxies()


@pytest.fixture
def backends(world):
    return world.backends("abc")


@pytest.fixture
def proxy(world, backends):
    return world.proxy(backends)
