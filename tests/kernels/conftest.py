import platform

import pytest

from mcts_cpu.kernels.library import paths

# Where the kernels should run, a failure to load them is a failure and not a skip.
IS_SUPPORTED = (platform.system(), platform.machine()) == ("Linux", "x86_64")


@pytest.fixture(autouse=True)
def _supported():
    if not IS_SUPPORTED:
        pytest.skip("the kernels are for Linux on x86-64")


def pytest_generate_tests(metafunc):
    if "path" in metafunc.fixturenames:
        metafunc.parametrize("path", paths() if IS_SUPPORTED else [])
