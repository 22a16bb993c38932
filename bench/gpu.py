#!/usr/bin/env python3
"""Tunes CUDA programs on a machine that has a card but no Clang, and checks each claim without mixtune.

Where mixtune is built:  bench/gpu.py pack FOLDER [PROJECT...]   (the CUDA examples by default)
Where the card is:       FOLDER/gpu.py run
"""

import argparse
import json
import math
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
SECONDS_IN_ALL = 450
ROUNDS = 7
# The outside median has noise of its own, so it may lie this far outside the claimed interval.
TIMING_ALLOWANCE = 1.1
NUMBER = r"(?<![\w.])[-+]?(?:\d+\.?\d*(?:[eE][-+]?\d+)?|nan|inf)\b"
SYSTEM_LIBRARY = r"lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s)\.so"


def pack(folder: Path, projects: list[Path], build: Path) -> None:
    """Copies mixtune without its analyzer, the libraries that it needs, and each project with its model."""
    import tomllib  # Python 3.11 has it, and the other machine's may be older.

    mixtune = build / "bin/mixtune"
    for name in ("bin", "needed"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    shutil.copy(mixtune, folder / "bin")
    shutil.copy(__file__, folder)
    for name in ("include", "lib/mixtune"):
        shutil.copytree(build / name, folder / name, dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns("*profile*", "mixtune-read"))
    for name, path in re.findall(r"(\S+) => (/.*) \(", subprocess.check_output(["ldd", mixtune], text=True)):
        if not re.match(SYSTEM_LIBRARY, name) and "/" not in name:
            shutil.copy(path, folder / "needed" / name)
    for project in projects:
        copy = folder / "projects" / project.resolve().name
        shutil.copytree(project, copy, dirs_exist_ok=True, ignore=shutil.ignore_patterns("mixtune-out"))
        (copy / "model.json").write_bytes(subprocess.check_output([mixtune, "analyze", "--json"], cwd=copy))
        (copy / "config.json").write_text(json.dumps(tomllib.loads((copy / "mixtune.toml").read_text())))


def share_of_threshold(check: dict[str, Any], original: str, other: str) -> float:
    """Knows `pattern`, `at_most`, and `rel` for each number or in `linf`. Above 1, the check fails."""
    expected, actual = ([float(text) for text in re.findall(check.get("pattern", NUMBER), output)]
                        for output in (original, other))
    if not actual or len(actual) != len(expected) or not all(map(math.isfinite, actual)):
        return math.inf
    if "at_most" in check:
        return max(abs(new) for new in actual) / float(check["at_most"])
    largest = max(abs(old) for old in expected)
    return max(abs(new - old) / max(largest if "norm" in check else abs(old), sys.float_info.min)
               for old, new in zip(expected, actual)) / float(check["rel"])


class Trial:
    """One project: mixtune's run, and then builds and runs of this script's own."""

    def __init__(self, project: Path, scratch: Path, seconds: float) -> None:
        self.project = project
        self.scratch = scratch
        self.seconds = seconds
        self.deadline = time.monotonic() + seconds
        self.config = json.loads((project / "config.json").read_text())

    def call(self, command: list[str], folder: Path, environment: dict[str, str] | None = None) -> str:
        return subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True, text=True,
                              timeout=self.deadline - time.monotonic()).stdout

    def mixtune(self, folder: Path, *arguments: str) -> str:
        libraries = os.pathsep.join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), str(HERE / "needed")]))
        return self.call([str(HERE / "bin/mixtune"), *arguments, "--model", "model.json"], folder,
                         {**os.environ, "LD_LIBRARY_PATH": libraries})

    def build(self, version: str) -> None:
        folder = shutil.copytree(self.project, self.scratch / version)
        if version == "float":
            self.mixtune(folder, "apply", "--uniform", "fp32", "--in-place")
        if version == "tuned" and (folder / "mixtune-out/tuned.patch").stat().st_size > 0:
            self.call(["git", "apply", "mixtune-out/tuned.patch"], folder)
        build = self.config["build"]
        self.call([build.get("compiler", "nvcc"), *build["sources"], *build.get("flags", []), "-o", "program"], folder)

    def run(self, version: str, given: dict[str, Any]) -> tuple[str, float]:
        """What it prints but for its timer, and its time."""
        start = time.monotonic()
        output = self.call(["./program", *given.get("args", [])], self.scratch / version)
        seconds = time.monotonic() - start
        if timer := self.config.get("time", {}).get("pattern"):
            return re.sub(timer, "", output), float(re.findall(timer, output)[-1])
        return output, seconds

    def row(self) -> list[str]:
        self.mixtune(self.project, "tune", "--budget", str(int(self.seconds / 3)))
        report = json.loads((self.project / "mixtune-out/report.json").read_text())
        versions = ["original", "tuned", "float"]
        with ThreadPoolExecutor() as pool:
            list(pool.map(self.build, versions))
        inputs = self.config.get("input", [{}])
        outputs = [{version: self.run(version, given)[0] for version in versions} for given in inputs]
        error = {version: max(share_of_threshold(check, output["original"], output[version])
                              for output in outputs for check in self.config["check"]) for version in versions}
        rounds = [{version: self.run(version, inputs[0])[1] for version in versions[::1 if turn % 2 else -1]}
                  for turn in range(ROUNDS)]
        speedup = {version: statistics.median(each["original"] / each[version] for each in rounds)
                   for version in versions}

        claim = report["speedup"]
        tuned = report["outcome"] == "tuned"
        faults = [fault for fault, found in [
            ("the error is too large", error["tuned"] > 1),
            ("the speedup differs", tuned and not (
                claim["low"] / TIMING_ALLOWANCE <= speedup["tuned"] <= claim["high"] * TIMING_ALLOWANCE)),
            ("the probes gave no values", not (report["reach"] or {"profiled": True})["profiled"])] if found]
        return [f"{claim['median']:.2f} ({claim['low']:.2f}-{claim['high']:.2f})" if tuned else "unchanged",
                f"{speedup['tuned']:.2f}", f"{error['tuned']:.2g}", f"{speedup['float']:.2f}", f"{error['float']:.2g}",
                str(report["search"]["emulated"]), "; ".join(faults) or "holds"]


def run_all() -> bool:
    end = time.monotonic() + SECONDS_IN_ALL
    print("Card:", subprocess.check_output(["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"], text=True))
    print("| Program | Claimed speedup | Measured | Error / threshold | All-float speedup | Its error / threshold "
          "| Emulated runs | Verdict |\n" + "|---" * 8 + "|", flush=True)
    projects = sorted((HERE / "projects").iterdir())
    verdicts = []
    for done, project in enumerate(projects):
        with tempfile.TemporaryDirectory() as scratch:
            try:
                row = Trial(project, Path(scratch), (end - time.monotonic()) / (len(projects) - done)).row()
            except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as failure:
                print(failure, failure.stderr or "", sep="\n", file=sys.stderr)
                row = [""] * 6 + ["out of time" if isinstance(failure, subprocess.TimeoutExpired) else "failed"]
        print("|", " | ".join([project.name, *row]), "|", flush=True)
        verdicts.append(row[-1])
    return all(verdict == "holds" for verdict in verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    packing = commands.add_parser("pack")
    packing.add_argument("folder", type=Path)
    packing.add_argument("projects", type=Path, nargs="*", default=sorted(HERE.parent.glob("examples/*-cuda")))
    packing.add_argument("--build", type=Path, default=HERE.parent / "build", help="mixtune's build folder")
    commands.add_parser("run")
    options = parser.parse_args()
    if options.command == "pack":
        pack(options.folder, options.projects, options.build.resolve())
        return 0
    if not (HERE / "projects").is_dir():
        parser.error("run the copy of this script that 'pack' puts in its folder")
    if not shutil.which("nvidia-smi") or not shutil.which("nvcc"):
        parser.error("nvidia-smi and nvcc must be in PATH")
    return 0 if run_all() else 1


if __name__ == "__main__":
    sys.exit(main())
