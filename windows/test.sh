#!/usr/bin/env bash
# Runs the whole test suite on Windows Python, under Wine. Arguments go to pytest.
source "$(dirname "$0")/common.sh"
python=$build/test
if [ ! -f "$python/ready" ] || [ "$root/pyproject.toml" -nt "$python/ready" ]; then
  make_python "$python" -r "$root/pyproject.toml" --extra test ipykernel psutil
  make_wine
  without_wmi "$python"
  touch "$python/ready"
fi
printf '%s\r\n' Lib DLLs 'Lib\site-packages' "$(winepath -w "$root")" > "$python/python${python_version/./}._pth"
cd "$root"
# Without a terminal, Wine gives Python no usable standard streams unless they are pipes.
true | wine "$python/python.exe" -m pytest "${@:--n2}" 2>&1 | cat
