"""Holds the tree to the layout that docs/development.md states."""

import graphlib
import re
import unittest
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
MOST_FILES = 32


def stated_folders():
    """The folders of the table under "Layout", from the top down."""
    section = (TOP / "docs/development.md").read_text().split("## Layout")[1].split("\n## ")[0]
    return re.findall(r"^\| `([a-z/]+)` \|", section, re.MULTILINE)


def project_includes():
    """For each source file and header, the project's files that it includes."""
    files = [path for top in ("support", "runtime", "passes", "ga", "tool") for path in (TOP / top).rglob("*")
             if path.suffix in (".c", ".cpp", ".h") and "programs" not in path.parts]
    return {path.relative_to(TOP).as_posix():
            [name for name in re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE) if (TOP / name).exists()]
            for path in files}


def against_direction(folders, includes):
    def row(file):
        return folders.index(max((folder for folder in folders if file.startswith(folder + "/")), key=len))

    return [f"{file} includes {name}" for file, names in includes.items() for name in names
            if name != "passes/llvm_versions.h" and row(name) > row(file)]


class Layout(unittest.TestCase):
    maxDiff = None

    def test_a_folder_uses_only_those_above_it(self):
        self.assertEqual(against_direction(stated_folders(), project_includes()), [])

    def test_an_include_against_the_direction_is_found(self):
        includes = {"ga/predict/cost.h": ["ga/search.h", "support/error.h"], "ga/search.h": ["ga/predict/cost.h"]}
        self.assertEqual(against_direction(stated_folders(), includes), ["ga/predict/cost.h includes ga/search.h"])

    def test_no_header_includes_itself_through_others(self):
        includes = project_includes()
        self.assertGreaterEqual(set(graphlib.TopologicalSorter(includes).static_order()), set(includes))

    def test_no_folder_is_a_heap(self):
        folders = [Path(file).parent.as_posix() for file in project_includes()]
        self.assertEqual({folder for folder in folders if folders.count(folder) > MOST_FILES}, set())
