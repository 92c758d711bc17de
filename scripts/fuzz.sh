#!/usr/bin/env bash
# fuzz.sh LIBRARY FOLDER SECONDS [TARGET...]: builds the fuzz targets in FOLDER and runs each for that long.
# FOLDER keeps the inputs that were found, for the next run, and any that fails.
set -euo pipefail
library=$1 folder=$2 seconds=$3
shift 3
targets=("$@")
((${#targets[@]} > 0)) || mapfile -t targets < <(ls tests/fuzz/seeds)

cmake -S tests/fuzz -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++ -DROWCOL_LIBRARY="$library"
cmake --build "$folder" --target "${targets[@]/#/fuzz_}"
for target in "${targets[@]}"; do
  mkdir -p "$folder/corpus/$target"
  log=$folder/$target.log
  # No input this short has a reason to take a second or 64 MiB; the spare time is for a busy machine.
  if ! "$folder/fuzz_$target" -max_total_time="$seconds" -max_len=1024 -timeout=5 -malloc_limit_mb=64 \
    -dict=tests/fuzz/words.dict -artifact_prefix="$folder/$target-" \
    "$folder/corpus/$target" "tests/fuzz/seeds/$target" 2>"$log"; then
    tail -n 60 "$log"
    exit 1
  fi
  echo "$target: $(tail -n 1 "$log")"
done
