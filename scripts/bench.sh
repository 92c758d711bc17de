#!/usr/bin/env bash
# bench.sh RESULTS [SUITE...]: runs benchmarks into a results file and prints a summary.
# The suites are "native" or any of its groups (see rowcol_bench), and the scripts named below; by default all.
set -euo pipefail
bench=$(dirname "$0")/../bench
results=$1
shift
(($# > 0)) || set -- native gpu gpu_statistics gpu_windows gpu_linalg gpu_decompositions gpu_large_decompositions \
  gpu_stacks gpu_tiny gpu_spectral gpu_detection programs unchanged_programs accelerated_linalg \
  product_shapes accuracy float64_products host_data command auto cpu cpu_sparse cpu_windows \
  cpu_linalg cpu_decompositions cpu_tiny cpu_spectral cpu_detection

for suite in "$@"; do
  if [[ -e $bench/$suite.py ]]; then
    python3 "$bench/$suite.py"
  elif command -v rowcol_bench >/dev/null; then
    rowcol_bench ${suite#native}
  else
    echo "GPU benchmarks skipped: this build has no CUDA" >&2
  fi
done >"$results"
python3 "$bench/report.py" "$results"
