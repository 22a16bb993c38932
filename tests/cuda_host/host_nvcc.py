"""Stands in for nvcc, and makes programs whose kernels run on the host.

The real nvcc does all the compiling. A program is then linked a second time, with its PTX translated to C and with
runtime.cpp in place of CUDA's runtime. With `-Xcompiler -fsanitize=address`, the kernels' accesses are watched too.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from ptx_module import Module

NO_LINK = {"-c", "--compile", "-E", "-M", "-MM", "-ptx", "--ptx", "--version", "-V", "--dryrun", "-dryrun", "--help"}


def run(command):
    if (status := subprocess.run(command).returncode) != 0:
        sys.exit(status)


def main(nvcc, runtime, *given):
    # Only the PTX is of use, and nvcc leaves it out for a card that is present.
    command = [nvcc, "--no-compress", "-arch=compute_75", *(word for word in given if not word.startswith("-arch="))]
    if NO_LINK & set(given):
        return run(command)
    command += ["-cudart", "none", runtime]
    run(command)
    program = Path(given[given.index("-o") + 1] if "-o" in given else "a.out")
    sanitizers = re.findall(r"-fsanitize=\w+", " ".join(given))
    with tempfile.TemporaryDirectory() as folder:
        for count, ptx in enumerate(re.findall(rb"\.version \d+\.\d+\n\.target [^\0]*", program.read_bytes())):
            source = Path(folder, f"{count}.c")
            source.write_text(Module(ptx.decode()).to_c())
            command.append(source.with_suffix(".o"))
            run(["gcc", "-O1", "-march=native", "-ffp-contract=off", "-fno-math-errno", "-fwrapv", "-w",
                 "-fno-strict-aliasing", *sanitizers, "-I", Path(__file__).parent, "-c", source, "-o", command[-1]])
        return run(command)


if __name__ == "__main__":
    main(*sys.argv[1:])
