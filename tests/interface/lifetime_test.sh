#!/usr/bin/env bash
# lifetime_test.sh INCLUDE_DIR COMPILER: the compiler objects to the marked lines of dangling_views.cc, and no others.
set -euo pipefail
command -v "$2" >/dev/null || exit 77
source=$(dirname "$0")/dangling_views.cc
mark='// warns$'
"$2" --version | grep -q clang && mark='// (Clang )?warns$'
warned=$({ "$2" -std=c++20 -fsyntax-only -I"$1" "$source" 2>&1 || true; } |
  sed -nE 's/.*\.cc:([0-9]+):[0-9]+: (warning|error).*/\1/p' | sort -nu)
diff <(grep -nE "$mark" "$source" | cut -d: -f1) <(echo "$warned")
