#!/usr/bin/env bash
# Installs what the tests need, then lints, checks types and layers, and tests. Takes any option of pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/install.sh --dev
.venv/bin/ruff check .
.venv/bin/ruff format --check .
.venv/bin/mypy
scripts/check_kernels.sh
.venv/bin/lint-imports
.venv/bin/pytest "$@"
