#!/usr/bin/env bash
# bundle.sh BUILD_DIR FOLDER: a folder that tests and benchmarks rowcol on a GPU machine without network.
set -euo pipefail
build=$1
bundle=$2
rm -rf "$bundle"
mkdir -p "$bundle"/{bin,lib,python,scripts,tests,extension/nanobind}

for program in rowcol rowcol_tests rowcol_bench plain_cublas declined_cublas cublas_program \
  c_classic_test c_interface_test check_product make_scene; do
  [[ ! -e $build/bin/$program ]] || cp "$build/bin/$program" "$bundle/bin"
done
cp -L "$build"/lib/librowcol*.so.0 "$bundle/lib"
[[ ! -d $build/lib/rowcol-run ]] || cp -r "$build/lib/rowcol-run" "$bundle/lib"
ldd "$build/bin/rowcol" | awk '/lib(hwy|fmt|png|minizip)/ {print $3}' | xargs cp -L -t "$bundle/lib"
cp -rL "$build/python/rowcol" "$bundle/python"
cp -r bench examples pyproject.toml "$bundle"
cp -r tests/python "$bundle/tests"
cp scripts/{bench,demo}.sh "$bundle/scripts"
cp scripts/run-bundle.sh "$bundle/run.sh"
if [[ -d ${ROWCOL_TEST_DATA:-} ]]; then
  mkdir "$bundle/data"
  data=$(realpath "$bundle/data")
  find "$ROWCOL_TEST_DATA" -name '*.npy' -exec cp -t "$bundle/data" {} +
  for folder in images sparse hyper formats/{png,pnm,tiff,mtx}; do
    [[ ! -d $ROWCOL_TEST_DATA/$folder ]] || (cd "$ROWCOL_TEST_DATA" && cp -r --no-preserve=mode --parents "$folder" "$data")
  done
fi

# For another version of Python, run.sh compiles the extension from these.
cp -r include python/src "$bundle/extension"
cp -r "$(python -m nanobind --cmake_dir)"/../{include,src,ext} "$bundle/extension/nanobind"

find "$bundle" -name __pycache__ -prune -exec rm -r {} +
for binary in "$bundle"/bin/* "$bundle"/lib/*.so* "$bundle"/python/rowcol/*.so; do
  patchelf --set-rpath '$ORIGIN:$ORIGIN/../lib:$ORIGIN/../../lib' "$binary"
done
tar -czf "$bundle.tar.gz" -C "$(dirname "$bundle")" "$(basename "$bundle")"
du -h "$bundle.tar.gz"
