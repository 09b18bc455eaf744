#!/usr/bin/env bash
# Makes .venv and installs the project into it. Does nothing if that is up to date.
#   --check-only     only what `check` needs: no model, and no compiler
#   --dev            also the test tools and the optional extras
#   --compile        build llama.cpp for this very processor, as for AVX-512
#   --cuda, --metal  build it for that kind of GPU
set -euo pipefail
cd "$(dirname "$0")/.."

extras="" build="" check_only=""
for argument in "$@"; do
  case "$argument" in
    --check-only) check_only=yes ;;
    --dev) extras="[dev,cluster]" ;;
    --compile) build="-DGGML_NATIVE=on" ;;
    --cuda) build="-DGGML_CUDA=on" ;;
    --metal) build="-DGGML_METAL=on" ;;
    *) echo "usage: scripts/install.sh [--check-only | --dev] [--compile | --cuda | --metal]" >&2; exit 2 ;;
  esac
done

python=.venv/bin/python
if ! "$python" -m pip --version >/dev/null 2>&1; then
  "${PYTHON:-python3}" -c 'import sys; sys.exit(sys.version_info < (3, 10) and "Python 3.10 or later is needed; name one in PYTHON")'
  "${PYTHON:-python3}" -m venv .venv
fi

install() { "$python" -m pip install -c requirements.txt "$@"; }

# A wheel that crashes on this processor, or would be slow on it, is no use.
is_fit() { "$python" -m mcts_cpu.engine.instructions >/dev/null 2>&1; }

take_wheel() {
  local index=https://abetlen.github.io/llama-cpp-python/whl/cpu
  if [ "$(uname -sm)" = "Darwin arm64" ]; then index="${index%cpu}metal"; fi
  echo "Looking for a prebuilt llama.cpp." >&2
  install --quiet --retries 0 --timeout 20 --only-binary llama-cpp-python \
    --extra-index-url "${MCTS_CPU_WHEELS:-$index}" llama-cpp-python >/dev/null 2>&1 && is_fit
}

show_progress() {
  local line step='^ *\[ *([0-9]+(%|/[0-9]+))\]' end='\n'
  if [ -t 2 ]; then end='\r'; fi
  while IFS= read -r line; do
    if [[ $line =~ $step ]]; then printf "Compiling llama.cpp: %s$end" "${BASH_REMATCH[1]}" >&2; fi
  done
  echo >&2
}

compile() {
  echo "Compiling llama.cpp, which takes some minutes." >&2
  if ! (
    unset SOURCE_DATE_EPOCH # It turns the vector instructions off.
    export CMAKE_ARGS="-DLLAVA_BUILD=OFF $build ${CMAKE_ARGS:-}"
    export SKBUILD_CMAKE_DEFINE="CMAKE_PROJECT_llama.cpp_INCLUDE=$PWD/scripts/llama.cmake"
    # pip's cache holds whatever was built last, which will not do where a build is asked for.
    install --verbose --force-reinstall --no-deps ${build:+--no-cache-dir} \
      --no-binary llama-cpp-python llama-cpp-python
  ) 2>&1 | tee .venv/build.log | show_progress; then
    tail -n 20 .venv/build.log >&2
    echo "The build failed; .venv/build.log has all of it. Is a C++ compiler installed?" >&2
    exit 1
  fi
}

if [ -n "$check_only" ]; then
  install --quiet -r requirements-check.txt
  CC=false CXX=false install --quiet --no-deps --editable . # The checker needs no kernels.
  exit
fi

stamp=".venv/installed${extras:+-dev}"
# A new compiler is a reason to try the kernels again.
state() {
  { cat setup.cfg setup.py requirements.txt mcts_cpu/kernels/*.*; command -v c++ || true; echo ./*.so; } | cksum
}
is_current() { [ "$(cat "$stamp" 2>/dev/null)" = "$(state)" ]; }

if [ -n "$build" ]; then
  compile
elif ! is_current; then
  # Without an index this succeeds only if the version wanted is there already.
  if ! { install --no-index --no-deps llama-cpp-python >/dev/null 2>&1 && is_fit; }; then
    if [ -n "${CMAKE_ARGS:-}" ] || ! take_wheel; then compile; fi
  fi
fi
if ! is_current; then
  echo "Installing the Python packages, and compiling the kernels." >&2
  install --quiet --editable ".$extras"
  state > "$stamp"
  # This says why, if the kernels cannot be used. The product works without them.
  "$python" -m mcts_cpu.kernels.library || true
fi
