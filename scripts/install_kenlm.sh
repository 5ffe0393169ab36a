#!/bin/sh
# Install the kenlm module, with which the tests and benchmarks compare. Its release holds C++ that
# Cython wrote for older Pythons, so that file is written anew from the release's own source.
set -eu

bin=$PWD/.venv/bin
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

"$bin/python" -m pip download --quiet --no-deps --no-binary=kenlm kenlm==0.3.0
tar -xzf kenlm-0.3.0.tar.gz
"$bin/cython" --cplus -3 kenlm-0.3.0/python/kenlm.pyx
"$bin/python" -m pip install --quiet ./kenlm-0.3.0
