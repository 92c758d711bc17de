#!/usr/bin/env bash
# run.sh [STEP...]: tests and benchmarks rowcol on this machine's GPU, and ends with a summary.
#
# Steps: tests, large, python, memcheck, racecheck, demo, bench (the default is all of these), or bench:SUITE,SUITE.
# Logs and results.jsonl go to $OUT, by default ./rowcol-results. $FILTER picks among the C++ tests.
set -uo pipefail
here=$(cd "$(dirname "$0")" && pwd)
OUT=$(realpath -m "${OUT:-rowcol-results}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$OUT"
cuda=${CUDA_HOME:-/usr/local/cuda}
export PATH=$here/bin:$PATH:$cuda/bin PYTHONPATH=$here/python ROWCOL_TEST_REQUIRE_GPU=1
export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$cuda/lib64
[[ ! -d $here/data ]] || export ROWCOL_TEST_DATA=$here/data
cd "$work"

ensure_extension() {
  local suffix include sources=$here/extension
  suffix=$(python3 -c 'import sysconfig; print(sysconfig.get_config_var("EXT_SUFFIX"))')
  [[ ! -e $here/python/rowcol/_core$suffix ]] || return 0
  include=$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')
  printf '%s\0' "$sources"/src/*.cpp "$sources/nanobind/src/nb_combined.cpp" |
    xargs -0 -n 1 -P "$(nproc)" c++ -c -std=c++20 -O2 -DNDEBUG -fPIC -fvisibility=hidden -fno-strict-aliasing \
      -DNB_DOMAIN=rowcol -I"$include" -I"$(python3 -c 'import numpy; print(numpy.get_include())')" \
      -I"$sources"/{include,nanobind/include,nanobind/ext/robin_map/include} &&
    c++ -shared ./*.o "$here"/lib/librowcol*.so.0 -Wl,-rpath,'$ORIGIN/../../lib' -o "$here/python/rowcol/_core$suffix"
}

# Some tests provoke errors from CUDA's API on purpose.
sanitize() {
  compute-sanitizer --error-exitcode 1 --report-api-errors no --tool "$1" "${@:3}" rowcol_tests --gtest_brief=1 \
    --gtest_filter="${FILTER:-$2}"
}

# These wait mostly for their serial references, so several processes share them.
step_tests() {
  local filter=${FILTER:-*} shards=$((($(nproc) + 2) / 3))
  [[ $filter == *-* ]] || filter+=-
  ROWCOL_DEVICE=gpu c_classic_test && ROWCOL_DEVICE=gpu c_interface_test || return
  seq 0 $((shards - 1)) | xargs -P 0 -I {} env GTEST_TOTAL_SHARDS=$shards GTEST_SHARD_INDEX={} \
    rowcol_tests --gtest_brief=1 --gtest_filter="$filter:*Large*"
}
# These need the GPU's memory for themselves.
step_large() { rowcol_tests --gtest_brief=1 --gtest_filter="${FILTER:-*Large*}"; }
# Many of these wait for a new process to start the GPU, so pytest-xdist helps if it is there.
step_python() {
  local workers=()
  ! python3 -c 'import xdist' 2>/dev/null || workers=(--numprocesses $((($(nproc) + 2) / 3)))
  ensure_extension && python3 -m pytest --tb=short "${workers[@]}" "$here/tests/python"
}
step_memcheck() { sanitize memcheck '*/gpu:Gpu*:Recursions.*-*Large*'; }
# One test for each kernel and each of its uses of shared memory; this tool is slow.
step_racecheck() { sanitize racecheck 'Transpose.E*/gpu:Reduce*Width/gpu:Reduce*Shares/gpu:Statistics*Shares/gpu:Reduce.OneLaunch*/gpu:Exact*Cancel*/gpu:Matmul.Sizes*/gpu:Gpu*EachKernel*'\
':Box*Tiles/gpu:Box*Long*/gpu:Box*Aligned*/gpu:Pool*Aligned*/gpu:Summed*Vectors/gpu:Summed*Channels/gpu'\
':Box*Stacks/gpu:Summed*Stacks*/gpu'\
':Spmv.Every*/gpu:Spmv.Several*/gpu:Lu.WholeTiles*/gpu:Det.EveryLayout/gpu'\
':Decomposition.EveryLayout/gpu:Blocks.Every*/gpu:Blocks.CholeskyInEach*/gpu'\
':Warps.Columns*/gpu:Recursions.Lu*:TinyMatmul.EveryOp*/gpu'\
':Detection.*Width*/gpu:Endmember.*Width*/gpu:Purified.*EveryCount/gpu:Unmix.*EveryCount/gpu'\
':Unmix.*HoweverMany*/gpu' \
  --kernel-name kns=rowcol; }
step_demo() { "$here/scripts/demo.sh" demo; }
step_bench() { ensure_extension && "$here/scripts/bench.sh" "$OUT/results.jsonl" "$@"; }

(($# > 0)) || set -- tests large python memcheck racecheck demo bench
summary=()
status=0
for step in "$@"; do
  name=${step%%:*}
  suites=${step#"$name"}
  start=$SECONDS
  if "step_$name" ${suites//[:,]/ } >"$OUT/$name.log" 2>&1; then
    verdict=passed
    [[ $name != bench ]] || cat "$OUT/$name.log"
  else
    verdict=FAILED
    status=1
    tail -n 30 "$OUT/$name.log"
  fi
  [[ $name == bench || $name == demo ]] && last= || last=$(tail -n 1 "$OUT/$name.log")
  [[ $name != tests ]] || last=$(awk '/^\[  PASSED  \]/ {n += $4} END {print n + 0, "tests passed"}' "$OUT/tests.log")
  summary+=("$(printf '%-10s %s %4d s  %s' "$name" $verdict $((SECONDS - start)) "$last")")
done
printf '%s\n' "${summary[@]}"
exit $status
