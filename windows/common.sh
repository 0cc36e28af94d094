# Shared by test.sh and build-installer.sh: a Windows Python with geomatch's dependencies, and Wine to run it.
# They need micromamba, uv, and Debian's wine, wine64 and gcc-mingw-w64-x86-64.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${GEOMATCH_BUILD:-$root/build/windows}
python_version=3.12
mkdir -p "$build"

export WINEPREFIX=$build/wine WINEDEBUG=-all MAMBA_ROOT_PREFIX=$build/mamba
# numpy calls a function that Wine's own C runtime lacks, and with Wine's debugger on, a crash would hang.
export WINEDLLOVERRIDES="mscoree,mshtml=;winemenubuilder.exe=d;winedbg.exe=d;ucrtbase=n,b"

# make_python FOLDER REQUIREMENT...
make_python() {
  local folder=$1
  shift
  [ -d "$build/python" ] || micromamba create -qy -p "$build/python" --platform win-64 -c conda-forge "python=$python_version" 2>/dev/null
  rm -rf "$folder"
  mkdir -p "$folder"
  cp -r "$build/python"/{*.exe,*.dll,DLLs,Lib} "$folder"
  cp "$build/python"/Library/bin/*.dll "$folder/DLLs"
  rm -rf "$folder"/Lib/{site-packages/*,test,idlelib,tkinter,turtledemo,ensurepip} "$folder"/DLLs/{_tkinter.pyd,tcl*,tk*}
  # With this file, Python ignores the PYTHONHOME and PYTHONPATH that other GIS programs set.
  printf '%s\r\n' Lib DLLs 'Lib\site-packages' > "$folder/python${python_version/./}._pth"
  # Later versions of Qt need an ICU library that Wine 8 lacks, so they could not be tried.
  uv pip install -q --target "$folder/Lib/site-packages" --python-platform windows --python-version "$python_version" \
    --only-binary :all: --link-mode copy "PySide6-Essentials<6.10" "$@"
  rm -rf "$folder/Lib/site-packages/bin"
}

# What Wine 8 lacks goes into its prefix, so that nothing of it reaches an installer.
make_wine() {
  [ -d "$WINEPREFIX" ] && return
  wine winecfg -v win10
  printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' > "$build/random.def"
  x86_64-w64-mingw32-gcc -shared -nostdlib -Wl,-e,0 "$build/random.def" \
    -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
  wineserver -w
}

# Under Wine, Python's query for the system's version never returns.
without_wmi() {
  rm -f "$1/DLLs/_wmi.pyd"
}
