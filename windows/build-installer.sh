#!/usr/bin/env bash
# Builds dist/geomatch-VERSION-setup.exe from this clone. It also needs Debian's nsis.
source "$(dirname "$0")/common.sh"
app=$build/app
version=$(sed -n 's/^VERSION = "\(.*\)"/\1/p' "$root/geomatch/version.py")
rm -rf "$app" "$build/wheel"
uv build -q --wheel --out-dir "$build/wheel" "$root"
make_python "$app/python" "$build"/wheel/*.whl
make_wine
packages=$app/python/Lib/site-packages
rm -rf "$packages"/{pandas,scipy,sklearn,numba,numpy,matplotlib,pyarrow,shapely,geopandas,pyogrio}{,/*,/*/*}/tests
rm -rf "$packages"/{pyarrow/include,PySide6/{qml,include,metatypes,translations,*.exe}} "$packages"/*.dist-info/direct_url.json
printf '@"%%~dp0python\\python.exe" -m geomatch %%*\r\n' > "$app/geomatch.cmd"

mv "$app/python/DLLs/_wmi.pyd" "$build"
true | wine "$app/python/python.exe" -B "$(winepath -w "$root/windows/finish.py")" "$(winepath -w "$app")" \
  "$(winepath -w "$MAMBA_ROOT_PREFIX/pkgs")" 2>&1 | cat
# The installer does not keep the times of files exactly, so the bytecode must not depend on them.
true | wine "$app/python/python.exe" -B -m compileall -qq -f -j 0 --invalidation-mode unchecked-hash \
  -s "$(winepath -w "$app")" "$(winepath -w "$app/python/Lib")" 2>&1 | cat
mv "$build/_wmi.pyd" "$app/python/DLLs"
mkdir "$app/licences/Qt"
cp /usr/share/common-licenses/{LGPL-3,GPL-3} "$app/licences/Qt"

mkdir -p "$root/dist"
makensis -V2 -DVERSION="$version" -DAPP="$app" -DOUTPUT="$root/dist/geomatch-$version-setup.exe" "$root/windows/installer.nsi"
echo "Wrote dist/geomatch-$version-setup.exe"
