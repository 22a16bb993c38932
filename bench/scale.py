"""Measures mixtune's own time and memory on generated programs of growing size."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from runs import MIXTUNE

VARIABLES_PER_KERNEL = 6
CANDIDATES = 8

# Every eighth kernel is chaotic, and so needs double.
KERNEL = """
__attribute__((noinline)) static void kernel_{number}(int passes) {{
  static double source[256], state[256];
  const double growth = {growth};
  for (int i = 0; i < 256; i++) source[i] = 1.0 + i * 1e-5, state[i] = 0.5;
  while (passes-- > 0)
    for (int i = 0; i < 256; i++) {{
      const double room = source[i] - state[i];
      state[i] = growth * state[i] * room;
    }}
  const double middle = state[128], last = state[255];
  printf("%.12e %.12e\\n", middle, last);
}}
"""


def program(kernels: int) -> str:
    bodies = "".join(KERNEL.format(number=k, growth=(3.7 if k % 8 == 0 else 2.1) + k * 1e-4) for k in range(kernels))
    calls = "".join(f"  kernel_{k}({2_000_000 // kernels} * argc);\n" for k in range(kernels))
    return f"#include <stdio.h>\n{bodies}\nint main(int argc, char **argv) {{\n{calls}}}\n"


def measure(variables: int, folder: Path) -> str:
    (folder / "scale.c").write_text(program(variables // VARIABLES_PER_KERNEL))
    command = [str(MIXTUNE), "tune", "scale.c", "--rel", "1e-4", "--max-candidates", str(CANDIDATES),
               "--", "-O2", "-march=native"]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit("mixtune failed")
    search = json.loads((folder / "mixtune-out/report.json").read_text())["search"]
    own = search["seconds"] - search["external_seconds"]
    cells = [variables, search["executed"], search["emulated"], f"{search['seconds']:.1f}", f"{own:.2f}",
             usage.ru_maxrss >> 10]
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> None:
    print("| Variables | Candidates | Emulated | Search, s | Own, s | Largest process, MiB |")
    print("|---|---|---|---|---|---|", flush=True)
    for variables in map(int, sys.argv[1:] or ["600", "6000"]):
        with tempfile.TemporaryDirectory() as folder:
            print(measure(variables, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
