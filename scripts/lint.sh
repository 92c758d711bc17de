#!/usr/bin/env bash
# lint.sh BUILD_DIR: formatters in checking mode, clang-tidy, ruff and mypy.
set -euo pipefail

find include src cli python tests bench examples -regextype posix-extended -regex '.*\.(c|h|cpp|hpp|cu|cuh)' -print0 |
  xargs -0 clang-format --dry-run --Werror
ruff format --check .
ruff check .
mypy

# clang cannot read nvcc's commands, so the kernels are checked as the emulator compiles them.
database=$1/lint
mkdir -p "$database"
python3 - "$1/compile_commands.json" "$database/compile_commands.json" <<'PYTHON' | xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy --quiet -p "$database"
import json, sys
entries = {e["file"]: e for e in json.load(open(sys.argv[1])) if "nvcc" not in e["command"] and "site-packages" not in e["file"]}
json.dump(list(entries.values()), open(sys.argv[2], "w"))
print(*entries, sep="\n")
PYTHON
