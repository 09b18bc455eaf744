#!/usr/bin/env bash
# Checks the format of the kernels, and compiles them with warnings as errors.
#   --sanitize    then runs their tests under the address and undefined-behaviour sanitizers
set -euo pipefail
cd "$(dirname "$0")/.."

.venv/bin/clang-format --dry-run --Werror mcts_cpu/kernels/*.cpp mcts_cpu/kernels/*.h
[ "$(uname -sm)" = "Linux x86_64" ] || exit 0

scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
mapfile -t flags < <(.venv/bin/python -m mcts_cpu.kernels.sources)
compile() {
  "${CXX:-c++}" "${flags[@]}" "$@" -shared -fPIC mcts_cpu/kernels/*.cpp -o "$scratch/_mcts_cpu_kernels.so"
}

compile -Wall -Wextra -Werror
if [ "${1:-}" = --sanitize ]; then
  compile -g -fsanitize=address,undefined -fno-sanitize-recover=all
  # Python is built without the sanitizer, and never frees all that it holds.
  LD_PRELOAD="$("${CXX:-c++}" -print-file-name=libasan.so) libstdc++.so.6" ASAN_OPTIONS=detect_leaks=0 \
    .venv/bin/pytest --capture=sys -o pythonpath="$scratch . tests/support" tests/kernels
fi
