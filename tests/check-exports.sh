#!/usr/bin/env bash
# check-exports.sh INCLUDE_DIR LIBRARY...: every exported name is public, and every C function is exported.
set -euo pipefail
headers=$1
shift

exported=$(nm --dynamic --defined-only --demangle --just-symbols "$@" | grep -v -e ':$' -e '^$' |
  sed -E 's/^(typeinfo name|typeinfo|vtable) for //; s/[[(].*//; s/^rowcol::(detail::)?([A-Za-z_]+).*/\2/' | sort -u)
status=0
for name in $exported; do
  grep -rqE "ROWCOL_API.*\b$name\b" "$headers" || { echo "exported but not public: $name"; status=1; }
done
for name in $(grep -ohE 'ROWCOL_API[^(]*\(' "$headers"/rowcol/{c/*,classic}.h | grep -oE '\w+\($' | tr -d '('); do
  grep -qx "$name" <<<"$exported" || { echo "public but not exported: $name"; status=1; }
done
exit $status
