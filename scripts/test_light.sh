#!/bin/sh
# Install the library alone, without the lock and without torch, and run its tests.
set -eu

prefix=$PWD/.tools/light
.venv/bin/python -m venv "$prefix"
"$prefix/bin/python" -m pip install --quiet --prefer-binary . hypothesis pandas pytest pytest-xdist
"$prefix/bin/python" -c 'from importlib.util import find_spec
assert not find_spec("torch") and not find_spec("fastcore"), "the install is not light"'
"$prefix/bin/pytest" -q -rfE --numprocesses auto --maxprocesses 4 --dist worksteal
