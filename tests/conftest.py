import os

import pytest

from anachrony_env.backend import get_backend
from tests.table import Table

EXCUSED_IN_CI = {"needs a CUDA device", "needs Linux", "needs POSIX"}
"""The reasons for a skip that no installation can remove."""

# Only the tests of background compiling turn it on, in processes of their own.
os.environ["ANACHRONY_BACKGROUND_COMPILE"] = "0"


@pytest.fixture(scope="session", autouse=True)
def _default_backend():
    """On an empty cache it prints a line once, which must not land in some test's output."""
    get_backend("auto")


@pytest.fixture
def table():
    """A two-player table in Era 1. Call `Table` for any other."""
    return Table()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_skip_in_ci((yield))


def fail_skip_in_ci(report):
    """A skip would let CI pass without a browser or an extra, and so without their tests."""
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if reason not in EXCUSED_IN_CI:
            report.outcome, report.longrepr = "failed", f"skipped in CI: {reason}"
    return report
