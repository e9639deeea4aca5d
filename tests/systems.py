"""Marks for tests of what only some operating systems have. CI excuses their skips."""

import os
import sys

import pytest

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
