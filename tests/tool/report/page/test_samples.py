"""report.html of the made-up outcomes of write_sample_reports.cpp, used with a mouse and a keyboard."""

import json
import re
import subprocess

from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from browser import BUILD, PageTest

SOURCES = ("long", "tabs", "crlf", "no_final_newline", "latin1")


class Samples(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        subprocess.run([BUILD / "tests/bin/write_sample_reports", cls.top], check=True)

    def names(self):
        return [text.removeprefix("a.c::main::") for text in self.texts("#rows td:first-child")]

    def formats(self):
        return self.texts("#rows .tag")

    def pick_trial(self, number):
        self.click("#trial-list [role=button]", f"Trial {number}")

    def focused(self):
        return self.browser.switch_to.active_element.get_attribute("aria-label")

    # The first screen

    def test_names_the_program_and_each_errors_share(self):
        self.open("crowded")
        self.assertEqual(self.text("h1"), "solver 1.90× faster")
        self.assertEqual(self.browser.title, "solver: 1.90× faster")
        self.assertEqual(self.texts("#checks td:nth-child(4)")[:3], ["5.0%", "70.0%", "0%"])
        self.assertEqual(self.texts("#checks td div"), ["energy: 2.000000000 → 2.000000100"])

    def test_gives_the_control_and_the_load(self):
        self.open("crowded")
        self.assertRegex(self.text("#conditions"), r"Control: .*1\.01x.* Load: other work took 25%")

    def test_risks_and_error_budget_are_on_the_first_screen(self):
        self.open("crowded")
        self.assertTrue(self.is_in_view("#risks .warning"))
        self.assertTrue(self.is_in_view("#budget tbody tr"))
        self.assertIn("70.0%", self.text("#checks"))
        self.assertRegex(self.text("#budget"), "45.0%.*35 times")
        self.assertNotIn("product 8", self.text("#risks"))
        self.click("#risks button", "Show 7 more risks")
        self.assertIn("product 8", self.text("#risks"))
        self.click("#risks a", "a.c:50")
        self.assertIn("v48", self.text("#code .target"))

        self.open("crowded", 390, 660)
        self.assertTrue(self.is_in_view("#glance dd:last-child"))
        self.assertEqual(self.facts("#glance"), {"Largest error": "70.0% of its threshold", "Risks": "9 risks",
                                                 "Error budget": "45.0% goes to v48 in main"})

    def test_each_show_more_reveals_all_that_it_holds(self):
        self.open("crowded")
        self.assertEqual(set(self.each(".extra", "node.checkVisibility()")), {False})
        self.assertLessEqual({"TR", "DIV"}, set(self.each(".extra", "node.nodeName")))
        for text in self.texts("#verdict button.plain"):
            self.click("#verdict button.plain", text)
        self.assertEqual(set(self.each(".extra", "node.checkVisibility()")), {True})

    def test_markdown_lists_every_risk_of_the_json(self):
        risks = json.loads((self.top / "crowded/report.json").read_text())["risks"]
        markdown = (self.top / "crowded/report.md").read_text()
        self.assertIn("## Risks", markdown)
        self.assertEqual(re.findall(r"\*\*Risk:\*\* a\.c:\d+: (.*)\. Remedy", markdown), [r["text"] for r in risks])

    def test_unchanged_gives_the_size_of_the_miss(self):
        self.open("unchanged")
        self.assertTrue(self.is_in_view("#checks p"))
        self.assertIn("trial 2, whose error is 35 times the threshold. It ran 1.40x", self.text("#checks"))
        self.assertIn("passed in the search is trial 3. It ran 1.01x", self.text("#checks"))
        self.assertNotIn("git apply", self.text("main"))
        self.assertIn("35 times the threshold", (self.top / "unchanged/report.md").read_text())

    def test_shows_an_outcome_with_nothing_in_it(self):
        self.open("empty")
        self.assertIn("Unchanged There is no floating-point variable.", self.text("#verdict"))

    def test_users_text_stays_text(self):
        self.open("hostile")
        self.pick_trial(0)
        self.assertEqual(self.texts("img"), [])
        for part in ("program", "code", "diff", "file", "risks", "notes", "checks", "rows", "detail", "scatter",
                     "trial", "trial-list"):
            self.assertIn("=</script><img src=x onerror=alert(1)>\"'", self.texts(f"#{part}")[0], part)

    # The vector

    def test_filters_and_sorts_five_thousand_variables(self):
        self.open("large")
        self.assertEqual([len(self.each(part, "0")) for part in ("#code mark", "#rows tr", "#graph .cluster")],
                         [5000, 25, 10])
        self.one("#filter").send_keys("V499")
        self.assertEqual(self.text("#row-count"), "11 of 5,000 variables")
        self.click("#headings button", "Line")
        self.click("#headings button", "Line")
        self.click("#rows a")
        self.assertEqual(self.text("#detail h3"), "a.c::main::v4999")
        self.assertEqual(self.texts("#code .selected"), ["v4999"])
        self.assertTrue(self.is_in_view("#code .selected"))

    def test_a_formats_name_filters_by_format(self):
        self.open("packed")
        self.one("#filter").send_keys("fp16")
        self.assertEqual(self.names(), ["v0", "v1", "v6", "v7"])
        self.one("#filter").send_keys(Keys.BACKSPACE * 4)
        Select(self.one("#format")).select_by_value("bf16")
        self.assertEqual(self.names(), ["v4", "v5"])

    def test_the_filter_knows_the_words_of_c(self):
        for word, names in (("double", ["v10", "v11"]), ("Float", ["v2", "v3", "v8", "v9"]),
                            ("narrowed", ["v0", "v1", "v4", "v5", "v6", "v7"])):
            self.open("packed")
            self.one("#filter").send_keys(word)
            self.assertCountEqual(self.names(), names)

    def test_show_more_hands_the_focus_to_the_first_new_row(self):
        self.open("crowded")
        for row in (25, 100):
            self.one("#more").send_keys(Keys.ENTER)
            self.assertEqual(self.each(":focus", "node.closest('tr').sectionRowIndex"), [row])

    def test_sorts_by_format(self):
        self.open("packed")
        widening = ["bf16"] * 2 + ["fp16"] * 4 + ["fp32"] * 4 + ["fp64"] * 2
        self.click("#headings button", "Format")
        self.assertEqual(self.formats(), widening)
        self.click("#headings button", "Format")
        self.assertEqual(self.formats(), widening[::-1])

    def test_each_format_has_its_colour(self):
        self.open("packed")
        colour = "getComputedStyle(node).backgroundColor"
        legend = dict(zip(self.texts("#legend .tag"), self.each("#legend .tag", colour)))
        self.assertEqual(len(set(legend.values())), 4)
        self.assertEqual(self.each("#code mark", colour)[::2],
                         [legend[each] for each in ("fp16", "fp32", "bf16", "fp16", "fp32", "fp64")])

    def test_the_filter_agrees_with_its_rows_after_back_and_forward(self):
        def shown():
            return self.each("#format, #filter", "node.value"), set(self.formats()), self.text("#row-count")

        self.open("packed")
        Select(self.one("#format")).select_by_value("fp64")
        self.one("#filter").send_keys("v11")
        filtered = (["v11", "fp64"], {"fp64"}, "1 of 12 variables")
        self.browser.back()
        self.browser.forward()
        self.assertEqual(shown(), filtered)
        self.browser.refresh()
        self.assertEqual(shown(), filtered)

        self.click("#claim a", "6 of 12 variables")
        changed = (["", ""], {"fp16", "bf16"}, "6 of 12 variables")
        self.assertEqual(shown(), changed)
        self.browser.back()
        self.wait_for(lambda: shown() == filtered)
        self.browser.forward()
        self.wait_for(lambda: shown() == changed)

    def test_a_group_and_its_rest_lead_to_their_variables(self):
        self.open("crowded")
        self.click("#graph .cluster text")
        self.assertTrue(self.is_in_view("#row-count"))
        self.assertEqual(self.text("#row-count"), "200 of 400 variables")
        self.assertEqual(set(self.texts("#rows td:nth-child(3)")), {"0"})
        rest = next(text for text in self.texts("#graph .unit text") if text.endswith(" more"))
        self.click("#graph .unit text", rest)
        self.assertEqual(self.text("#row-count"), f"{rest.split()[0]} of 400 variables")
        self.click("#only button")
        self.assertEqual(self.text("#row-count"), "400 of 400 variables")

        self.pick_trial(0)
        rest = self.texts("#trial a")[-1]
        self.click("#trial a", rest)
        self.assertEqual(self.text("#row-count"), f"{int(rest.split()[0]) + 6} of 400 variables")

    # The trials

    def test_a_trial_says_which_way_each_variable_differs(self):
        self.open("packed")
        self.pick_trial(1)
        self.assertEqual(self.facts("#trial dl:last-child"), {"Keeps as fp32": "v0, v1", "Narrows to fp16": "v2, v3"})

    def test_a_trials_list_shows_the_trials_formats(self):
        self.open("crowded")
        self.pick_trial(0)
        self.click("#trial a", self.texts("#trial a")[-1])
        self.assertEqual(set(self.formats()), {self.text("#only").split(".")[0].split()[-1]})

    def test_the_front_passes_through_its_trials(self):
        for sample, front in (("packed", [0, 1]), ("crowded", [0, 2])):
            self.open(sample)
            self.assertEqual(self.each("#trial-list .front", "node.closest('tr').sectionRowIndex"), front)
            on_line = self.each("#scatter [data-trial]", """[Number(node.dataset.trial),
                [...document.querySelectorAll('#scatter .steps')].some(line => line.getAttribute('d')
                    .includes(node.getAttribute('transform').replace(/.*\\((.*) (.*)\\)/, 'H$1V$2')))]
                """)
            self.assertEqual(sorted(trial for trial, is_on in on_line if is_on), front)

    def test_lists_all_trials_and_marks_the_picked_one(self):
        def picked():
            return self.each("[aria-current=true]", "Number(node.dataset.trial ?? node.sectionRowIndex)")

        self.open("crowded")
        self.assertEqual([" ".join(text.split()) for text in self.texts("#trial-list td:first-child")],
                         ["Trial 0 failed front", "Trial 1 failed", "Trial 2 passed chosen front", "Trial 3 passed",
                          "Trial 4 failed"])
        self.assertEqual(picked(), [2, 2, 2])
        self.click("#scatter [data-trial='3'] .point")
        self.assertEqual(picked(), [3, 3, 3])
        self.assertEqual(self.each("#scatter .ring", "getComputedStyle(node).stroke != 'none'"), [False, True, False])

    def test_a_failed_trial_says_so_and_has_no_command_that_applies_it(self):
        self.open("crowded")
        for trial in (0, 4):
            self.pick_trial(trial)
            self.assertEqual(self.text("#trial h3"), f"Trial {trial} failed")
            self.assertIn("failed, so do not apply it", self.text("#take"))
            self.assertNotIn("mixtune apply", self.text("#trials"))

    # The patch

    def assert_applies(self, name, script):
        folder = self.top / name
        original = (folder / "a.c").read_bytes()
        self.run_ok(script, folder)
        patched = (folder / "a.c").read_bytes()
        (folder / "a.c").write_bytes(original)
        self.assertEqual(patched, (folder / "expected").read_bytes())

    def test_the_patch_applies_however_it_is_taken(self):
        for name in SOURCES:
            with self.subTest(name):
                self.open(f"{name}/out")
                saved = self.top / name / "tuned.patch"
                command = self.copy("#patch-help")
                self.browser.execute_cdp_cmd("Browser.setDownloadBehavior",
                                             {"behavior": "allow", "downloadPath": str(saved.parent)})
                self.click("#download")
                self.wait_for(lambda: saved.exists() and saved.stat().st_size > 0)
                self.assert_applies(name, command)
                self.assert_applies(name, self.copy("#patch-actions", "Copy as a command"))
                if name == "latin1":
                    self.assertEqual(self.texts("#patch-actions button"), ["Copy as a command"])
                    self.assertIn("a copy of its text would not apply", self.text("#patch"))
                    continue
                saved.write_bytes(self.copy("#patch-actions").encode())
                self.assert_applies(name, command)

                self.browser.execute_script("return navigator.clipboard.writeText('')")
                self.click("#diff .line")
                ActionChains(self.browser).key_down(Keys.CONTROL).send_keys("ac").key_up(Keys.CONTROL).perform()
                saved.write_bytes(self.wait_for(self.clipboard).encode())
                self.assert_applies(name, command)

    def test_a_patch_that_is_selected_with_the_mouse_applies(self):
        self.open("tabs/out")
        self.assertEqual(self.texts("#patch-help code"), ["a.c"])
        self.assertEqual(self.text("#patch-size"), "2 lines added, 2 removed")
        self.click("#diff .line")
        (ActionChains(self.browser, duration=0)
         .move_to_element(self.one("#diff .line")).click_and_hold()
         .move_to_element(self.one("#diff .line:last-child")).release()
         .key_down(Keys.CONTROL).send_keys("c").key_up(Keys.CONTROL).perform())
        (self.top / "tabs/selected.patch").write_bytes(self.clipboard().encode())
        self.assert_applies("tabs", "git apply selected.patch")

    # Screens, paper and keys

    def test_tables_can_be_read_on_narrow_screens_and_on_paper(self):
        for width, media in ((390, "screen"), (700, "screen"), (1024, "screen"), (700, "print")):
            with self.subTest(width=width, media=media):
                self.open("crowded", width, media=media)
                self.assertEqual(self.each("html, #trial-list", "node.scrollWidth <= node.clientWidth"), [True, True])
                cells = [cell for cell in self.each("td", """node.checkVisibility() && node.textContent &&
                    {text: node.textContent, prose: node.matches('.prose'), width: node.offsetWidth,
                     right: node.getBoundingClientRect().right}""") if cell]
                self.assertGreater(len(cells), 175)
                self.assertEqual([cell for cell in cells if cell["right"] > width], [])
                self.assertEqual([cell for cell in cells if cell["prose"] and cell["width"] < 110], [])
                self.assertGreater(min(self.each("#scatter text", "node.getScreenCTM().a || 1")), 0.6)

    def test_paper_has_what_a_screen_folds_or_scrolls(self):
        self.open("crowded", 700, media="print")
        self.assertIn("product 8", self.text("#risks"))
        self.open("long/out", 700, media="print")
        self.assertEqual(set(self.each(".code", "node.scrollHeight <= node.clientHeight")), {True})
        self.assertIn("+float x299;", self.text("#diff"))

    def test_the_source_works_by_keyboard(self):
        self.open("packed")
        self.one("#file").send_keys(Keys.TAB)
        self.assertEqual(self.focused(), "a.c::main::v0, fp16")
        self.press(Keys.DOWN, Keys.RIGHT, Keys.ENTER)
        self.assertEqual(self.text("#detail h3"), "a.c::main::v2")
        self.press(Keys.END, Keys.UP, Keys.SPACE)
        self.assertEqual(self.text("#detail h3"), "a.c::main::v10")
        self.press(Keys.TAB, Keys.ENTER)
        self.assertEqual(self.text("#detail h3"), "a.c::main::v11")

    def test_the_charts_work_by_keyboard(self):
        self.open("crowded")
        self.one("#diff").send_keys(Keys.TAB)
        self.assertEqual(self.focused(), "Trial 2, 1.90×, passed")
        self.press(Keys.RIGHT, Keys.ENTER)
        self.assertEqual(self.text("#trial h3"), "Trial 3 passed")
        self.one("#trial-list [tabindex='0']").send_keys(Keys.DOWN, Keys.ENTER)
        self.assertEqual(self.text("#trial h3"), "Trial 4 failed")
        self.press(Keys.TAB, Keys.TAB)
        self.assertIn("group 0", self.focused())
        self.press(Keys.ENTER)
        self.assertEqual(self.text("#row-count"), "200 of 400 variables")
        self.one("#timeline [tabindex='0']").send_keys(Keys.HOME, Keys.ENTER)
        self.assertEqual(self.text("#trial h3"), "Trial 0 failed")
