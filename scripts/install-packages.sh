#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that are missing for the named groups: build, gdal, python, browser, lint, fuzz, bundle.
set -euo pipefail

declare -A groups=(
  [build]="g++ cmake ninja-build pkg-config ccache libhwy-dev libfmt-dev libcli11-dev
           nlohmann-json3-dev libkainjow-mustache-dev libb64-dev
           libopenblas-dev libpng-dev libtiff-dev libmatio-dev libhdf5-dev libminizip-dev zlib1g-dev libgtest-dev"
  [gdal]="libgdal[0-9]*"
  [python]="python3-dev python3-venv"
  [browser]="chromium"
  [lint]="clang-format clang-tidy"
  [fuzz]="clang libclang-rt-dev"
  [bundle]="patchelf"
)

wanted=()
for group in "$@"; do
  read -r -d '' -a names <<<"${groups[$group]}" || true
  wanted+=("${names[@]}")
done

if ! command -v apt-get >/dev/null; then
  echo "This is not Debian or Ubuntu. The build needs the equivalents of: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  dpkg-query -W -f='${Status}' "$package" 2>/dev/null | grep 'ok installed' >/dev/null || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
echo "Installing ${missing[*]}" >&2
"${as_root[@]}" apt-get update -qq
# GDAL's library has its version in its name. Its headers, which would bring far more packages, tell the current one.
for i in "${!missing[@]}"; do
  [[ ${missing[i]} != libgdal* ]] || missing[i]=$(apt-cache depends libgdal-dev | grep -o 'libgdal[0-9][0-9a-z]*' | sort -u)
done
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
