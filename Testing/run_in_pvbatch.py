"""Runs pytest as a pvbatch script, so that the same tests cover any number of ranks."""

import sys

import pytest

sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
if pytest.main(sys.argv[1:]) != 0:
    raise RuntimeError("Tests failed.")
