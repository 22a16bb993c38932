"""Each link in the manual leads to a file, and to a heading in it."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page):
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", prose(page), re.M)}


class Manual(unittest.TestCase):
    def test_every_link_leads_somewhere(self):
        pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/*.md")]
        links = [(page, path, anchor) for page in pages
                 for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page))]
        self.assertGreater(len(links), 300)
        broken = [f"{page.name}: {path}#{anchor}" for page, path, anchor in links
                  if not (target := page.parent / path if path else page).exists()
                  or (anchor and anchor not in anchors(target))]
        self.assertEqual(broken, [])
