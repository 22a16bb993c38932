"""report.html of real programs. The commands and the lines of configuration that it prints are run."""

import json
import shutil
import tomllib
from pathlib import Path

from browser import PageTest, shell

PROGRAMS = Path(__file__).parent.parent / "programs"
EXAMPLES = Path(__file__).parents[4] / "examples"
RELEASED = Path(__file__).parent.parent.parent / "programs/released"


def configure(folder, check, arguments=(), search=""):
    """Speeds are predicted, so that no outcome depends on a clock."""
    (folder / "mixtune.toml").write_text(
        f"[build]\nsources = ['namesakes.cpp']\nflags = ['-O2']\n[[input]]\nargs = {list(arguments)}\n"
        f"[search]\nobjective = 'model'\nmax_candidates = 1\nmax_emulated = 0\n{search}\n[[check]]\n" +
        "".join(f"{name} = {json.dumps(value)}\n" for name, value in check.items()))


class Programs(PageTest):
    def project(self, name):
        folder = self.top / name
        folder.mkdir()
        shutil.copy(PROGRAMS / "namesakes.cpp", folder)
        return folder

    def marks_on_line_with(self, text):
        """The line, with each marked name replaced by the variable whose details a click on it shows."""
        number = next(n for n, line in enumerate(self.texts("#code .line"), 1) if text in line)
        return self.each(f"#code .line:nth-child({number})", """[...node.childNodes].map(piece => {
            if (piece.nodeName != 'MARK') return piece.nodeName == '#text' ? piece.data : '';
            piece.click();
            return `<${document.querySelector('#detail h3').textContent.replace('namesakes.cpp::', '')}>`;
        }).join('').trim()""")[0]

    def test_marks_each_namesake_as_the_variable_that_it_is(self):
        folder = self.project("marks")
        source = folder / "namesakes.cpp"
        source.write_bytes(b"\xef\xbb\xbf" + source.read_bytes().replace(b"\n", b"\r\n").replace(b"/* ", b"/* \xff "))
        self.run_ok("mixtune tune namesakes.cpp --rel 1e-4 --objective model --max-candidates 1 -- -O2", folder)
        self.open("marks/mixtune-out")
        self.assertEqual(self.text("#program"), "namesakes.cpp")
        self.assertEqual(self.marks_on_line_with("count.x"),
                         "/* \ufffd é x */ near.<Near::x>[p * count.x] = other-><Box::x>[p] / 3 + <main::x>; // x")
        self.assertEqual(self.marks_on_line_with("+="),
                         "(&near)-><Near::x>[p] += <half::return>(<main::x>) * SQUARE(other-><Box::x>[p]) / row[p];")
        self.assertEqual(self.marks_on_line_with("double half"),
                         "static double <half::return>(double <half::x>) { return <half::x> / 2; }")
        self.assertEqual(self.marks_on_line_with("printf(\"x"), 'printf("x %.12e\\n", near.<Near::x>[5]);')

    def test_applies_a_trial_that_passed_and_is_not_the_patch(self):
        folder = self.project("it's here")
        configure(folder, {"rel": 1e-4}, search="strategy = 'delta'\nmin_gain = 100")
        self.run_ok("mixtune tune --config \"it's here/mixtune.toml\"", self.top)
        self.open("it's here/mixtune-out")
        self.assertEqual(self.text("#trial h3"), "Trial 0 passed")
        self.assertIn("passed: ", self.run_ok(self.copy("#take"), self.top))
        self.assertIn("float", (folder / "namesakes.cpp").read_text())

    def test_commands_repeat_the_options_of_a_run_with_no_configuration(self):
        folder = self.project("options")
        self.run_ok("mixtune tune namesakes.cpp --rel 1e-4 --abs 1e-5 --args \"'a b'\" --out 'my out' --switch WIDE "
                    "--objective model --max-candidates 1 -- -O2", folder)
        self.open("options/my out")
        # The page does not show them for this trial, which is the patch.
        output = self.run_ok(self.browser.execute_script("return data.trials[0].commands"), folder)
        self.assertIn("input 0 ('a b')", output)
        self.assertIn("WIDE", (folder / "mixtune_switch.h").read_text())

    def test_the_lines_of_a_warning_let_the_failed_trial_pass(self):
        for key, arguments, check in (("ignore", ["residual"], {"rel": 1e-4}), ("rel", [], {"rel": 1e-11})):
            with self.subTest(key):
                folder = self.project(key)
                configure(folder, check, arguments)
                self.run_ok("mixtune tune", folder)
                self.open(f"{key}/mixtune-out")
                self.assertIn("The nearest miss is trial 0", self.text("#checks"))
                self.run_ok(self.copy("#take"), folder)
                (advice,) = tomllib.loads(self.copy("#notes"))["check"]
                self.assertEqual(list(advice), [key])
                check.update(advice)
                configure(folder, check, arguments)
                self.run_ok("mixtune check --vector trial-0.toml", folder)

    def test_applies_a_trial_when_widening(self):
        folder = self.top / "widened"
        folder.mkdir()
        source = ("#include <stdio.h>\nint main(void) {\n  float step = 0.5f, total = 0;\n"
                  "  for (int i = 0; i < 9000; i++) total += step * i;\n  printf(\"%.12e\\n\", total);\n}\n")
        (folder / "sum.c").write_text(source)
        (folder / "mixtune.toml").write_text("[build]\nsources = ['sum.c']\nflags = ['-O2']\n[[check]]\nrel = 1e-9\n")
        self.run_ok("mixtune tune --widen --objective model", folder)
        self.open("widened/mixtune-out")
        scripts = self.browser.execute_script(
            "return report.trials.filter(trial => trial.passed).map(({trial}) => data.trials[trial].commands)")
        self.assertEqual({"mixtune check" in script for script in scripts}, {False, True})
        for script in {"mixtune check" in script: script for script in scripts}.values():
            (folder / "sum.c").write_text(source)
            self.run_ok(script, folder)
            self.assertIn("double", (folder / "sum.c").read_text())

    def test_the_advice_for_a_chaotic_program_works_as_pasted(self):
        folder = self.top / "chaos"
        shutil.copytree(EXAMPLES / "lorenz", folder)
        start = "[build]\nsources = ['lorenz.c']\nflags = ['-O2']\n[search]\nobjective = 'model'\nstretch = 0\n"
        for arguments, has_snippet in ((["30000"], False), (["30000", "1.0"], True)):
            (folder / "mixtune.toml").write_text(f"{start}[[input]]\nargs = {arguments}\n[[check]]\nrel = 1e-4\n")
            self.run_ok("mixtune tune --max-candidates 1", folder)
            self.open("chaos/mixtune-out")
            self.assertIn("chaotic", self.text("#notes"))
            self.assertEqual("ensemble = true" in self.text("#notes"), has_snippet)
        (folder / "mixtune.toml").write_text(start + self.copy("#notes"))
        self.assertIn("tuned: ", self.run_ok("mixtune tune --max-candidates 1", folder))

    def test_says_when_the_programs_own_check_fails(self):
        folder = self.project("own")
        (folder / "namesakes.cpp").write_text(
            "#include <stdio.h>\nstatic double a[4096];\nint main() {\n  for (int step = 0; step < 99; step++)\n"
            "    for (int i = 0; i < 4096; i++) a[i] = 0.5 * a[i] + 0.05;\n"
            "  printf(\"%.12e\\n\", a[3]);\n  return a[3] > 0.1000000001L || a[3] < 0.0999999999L;\n}\n")
        configure(folder, {"rel": 1e-4})
        self.run_ok("mixtune tune --max-candidates 40", folder)
        self.open("own/mixtune-out")
        self.assertRegex(self.text("#claim"), "the program's own check; trial . exited with status 1")

    def test_an_outcome_of_the_first_release_gives_a_page_whose_commands_work(self):
        folder = self.top / "released"
        shutil.copytree(RELEASED, folder)
        self.run_ok("mixtune report --out out", folder)
        self.open("released/out")
        self.assertEqual(self.text("h1"), "rod.c 2.00× faster")
        self.assertIn("rod.c::heat, fp32", self.each("#code mark", "node.title"))
        self.click("#trial-list [role=button]", "Trial 0")
        self.run_ok(self.copy("#take"), folder)
        self.assertEqual(shell("mixtune check --vector trial-0.toml", folder).returncode, 1)
        self.run_ok(self.copy("#patch-actions", "Copy as a command"), folder)
        self.assertIn("float", (folder / "rod.c").read_text())
