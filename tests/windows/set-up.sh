#!/usr/bin/env bash
# Makes FOLDER/python: a Windows CPython under Wine that imports this checkout and has the test requirements.
# Usage: set-up.sh FOLDER UV
# Needs micromamba, and Debian's wine, wine64 and gcc-mingw-w64-x86-64-win32.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/../.." && pwd)
folder=$(realpath -m "$1")
uv=$2
packages=$folder/cpython/Lib/site-packages

for program in micromamba wine x86_64-w64-mingw32-gcc; do
    command -v "$program" >/dev/null || { echo "$0: $program is not installed" >&2; exit 2; }
done
rm -rf "$folder/cpython" "$folder/prefix" "$folder/python"
mkdir -p "$folder"

# Later versions of Python ask Windows for things that Wine 8 does not have.
micromamba create --quiet --yes --prefix "$folder/cpython" --platform win-64 --channel conda-forge python=3.11
"$uv" pip install --quiet --target "$packages" --python-platform x86_64-pc-windows-msvc --python-version 3.11 \
    --only-binary :all: --requirements "$checkout/pyproject.toml" --extra test --extra panel --extra mcp
printf 'Z:%s\n' "$checkout/engine" "$checkout/cli" >"$packages/policy_check.pth"

export WINEPREFIX=$folder/prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
wine wineboot --init >/dev/null 2>&1
x86_64-w64-mingw32-gcc -shared -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" \
    "$checkout/tests/windows/random_bytes.c" -lbcrypt

cat >"$folder/python.new" <<SCRIPT
#!/usr/bin/env bash
set -o pipefail
export WINEPREFIX='$WINEPREFIX' WINEDEBUG=-all WINEDLLOVERRIDES='$WINEDLLOVERRIDES' LC_ALL=C.UTF-8
export WINEPATH='Z:$folder/cpython;Z:$folder/cpython/Library/bin'
# The tests start hundreds of processes, and each would compile all that it imports.
unset PYTHONDONTWRITEBYTECODE
# Under Wine, Python starts only if its standard streams are pipes or a terminal.
: | wine '$folder/cpython/python.exe' "\$@" 2>&1 | cat
SCRIPT
chmod +x "$folder/python.new"
mv "$folder/python.new" "$folder/python"
