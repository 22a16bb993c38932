"""report.html of a project with several sources in CRLF, four checks, a pin, a risk and another configuration."""

import json
import shutil
from pathlib import Path

from browser import PageTest

PLATE = Path(__file__).parent.parent / "programs/plate"
CHECKS = "".join(f"[[check]]\npattern = '{name} (.*)'\nrel = 1e-2\n" for name in ("left", "right", "total", "squares"))
CONFIGURATION = ("[build]\nsources = ['main.c', 'relax.c']\nflags = ['-O2']\n[[input]]\nargs = ['300']\n" + CHECKS +
                 "[search]\nobjective = 'model'\nhardware = 'a100'\n"
                 "strategy = 'exhaustive'\nmax_candidates = 12\nstretch = 0\n")


class Project(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.folder = cls.top / "plate"
        shutil.copytree(PLATE, cls.folder)
        for source in cls.folder.glob("*.[ch]"):
            source.write_bytes(source.read_bytes().replace(b"\n", b"\r\n"))
        (cls.folder / "mixtune.toml").write_text(CONFIGURATION + "unpin = ['*::squares']\n")
        cls.summary = cls().run_ok("mixtune tune", cls.folder)

    def setUp(self):
        self.open("plate/mixtune-out")

    def visible(self, selector):
        return self.each(selector, "node.checkVisibility()").count(True)

    def pick(self, words):
        self.one("#filter").send_keys(words)
        self.click("#rows a")

    def test_the_fourth_result_can_be_seen(self):
        self.assertEqual(self.visible("#checks tbody tr"), 3)
        self.click("#checks button", "Show 1 more result")
        self.assertEqual(self.visible("#checks tbody tr"), 4)

    def test_every_report_names_the_other_configurations(self):
        out = self.folder / "mixtune-out"
        for text in (self.text("#claim"), self.summary, (out / "report.md").read_text()):
            self.assertRegex(text, "other configurations.*DDAMPED")
        self.assertIn({"name": "-DDAMPED", "parsed": True},
                      json.loads((out / "report.json").read_text())["configurations"])

    def test_the_summary_starts_with_the_verdict_and_the_next_command(self):
        start = self.summary[self.summary.index("tuned: "):].split("\n\n")[0]
        self.assertTrue(start.endswith("Next: git apply mixtune-out/tuned.patch"), start)

    def test_the_patch_applies_to_every_file(self):
        copy = self.top / "patched"
        shutil.copytree(self.folder, copy)
        self.run_ok(self.copy("#patch-actions", "Copy as a command"), copy)
        self.assertNotEqual((copy / "other/driver.c").read_text(), (PLATE / "other/driver.c").read_text())
        self.assertEqual((copy / "relax.c").read_bytes().count(b"\n"), (copy / "relax.c").read_bytes().count(b"\r\n"))

    def test_every_variable_has_a_reason(self):
        self.assertNotIn("", self.texts("#rows td:last-child"))
        self.assertIn("fp64, pinned", self.texts("#rows .tag"))

    def test_every_point_can_be_picked_and_no_caption_covers_one(self):
        trials = self.each("#scatter [data-trial]", "node.dataset.trial")
        self.assertGreater(len(trials), 3)
        for chart in ("#scatter", "#timeline"):
            for trial in trials:
                self.click(f"{chart} [data-trial='{trial}'] .point")
                self.assertEqual(self.text("#trial h3").split()[1], trial)
            boxes = "(box => [box.left, box.top, box.right, box.bottom])(node.getBoundingClientRect())"
            ((left, top, right, bottom),) = self.each(f"{chart} .caption", boxes)
            self.assertEqual([box for box in self.each(f"{chart} .point", boxes)
                              if box[0] < right and box[2] > left and box[1] < bottom and box[3] > top], [])

    def test_each_picked_variable_is_in_view_on_a_small_screen(self):
        self.open("plate/mixtune-out", 390, 660)
        for name in self.texts("#rows td:first-child a"):
            self.click("#rows td:first-child a", name)
            self.assertTrue(self.each("#code .target .selected", """(box => box.right <= 390 && box.right > 20 &&
                box.top >= 0 && box.bottom <= innerHeight)(node.getBoundingClientRect())""")[0], name)

    def test_the_graph_has_a_legend_and_tells_namesakes_apart(self):
        self.assertIn("fp32", self.text("#graph-legend"))
        names = [name for name in self.texts("#graph .unit text") if not name.endswith(" more")]
        self.assertIn("relax::flux", names)
        self.assertCountEqual(names, set(names))

    def test_unpin_is_explained_and_its_line_works_as_pasted(self):
        self.assertIn("unpin", self.text("#terms"))
        self.pick("main::total")
        line = self.copy("#detail").removeprefix("[search]\n")
        copy = self.top / "unpinned"
        shutil.copytree(self.folder, copy)
        (copy / "mixtune.toml").write_text(CONFIGURATION + line)
        self.run_ok("mixtune tune", copy)
        self.open("unpinned/mixtune-out")
        self.pick("main::total")
        self.assertNotIn("'unpin'", self.text("#detail"))
