"""One headless Chromium and one scratch folder for all the tests of a class, and the ways in which they use them."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

BUILD = Path(os.environ["MIXTUNE_BUILD_DIR"])


def shell(script, folder):
    """Runs the script with mixtune on the path. Its output and errors are both in `stdout`."""
    return subprocess.run(["sh"], input=script, cwd=folder, text=True, errors="replace", stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, env={**os.environ, "PATH": f"{BUILD}/bin:{os.environ['PATH']}"})


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        driver = shutil.which("chromedriver")
        if driver is None:
            raise unittest.SkipTest("Chromium's driver is not installed")
        cls.top = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.top, ignore_errors=True)
        options = webdriver.ChromeOptions()
        # Without the cache of whole pages, Back loads the page again and restores its controls.
        for flag in ("--headless", "--disable-gpu", "--disable-dev-shm-usage", "--disable-background-networking",
                     "--disable-component-update", "--disable-back-forward-cache", "--disable-smooth-scrolling",
                     "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={cls.top}/profile"):
            options.add_argument(flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")  # It does not start as root otherwise.
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        cls.browser = webdriver.Chrome(service=Service(driver), options=options)
        cls.addClassCleanup(cls.browser.quit)
        cls.browser.execute_cdp_cmd("Browser.grantPermissions",
                                    {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]})

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def open(self, folder, width=1280, height=720, media="screen"):
        """Opens report.html afresh, as it is in that folder under the scratch folder."""
        self.browser.get("about:blank")
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media})
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                     {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.browser.get((self.top / folder / "report.html").as_uri())

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector, expression):
        """The value of a JavaScript expression in `node`, for each node that the selector matches."""
        return self.browser.execute_script(
            f"return [...document.querySelectorAll(arguments[0])].map(node => {expression})", selector)

    def texts(self, selector):
        return self.each(selector, "node.textContent")

    def text(self, selector):
        """As a reader sees it, with single spaces."""
        return " ".join(self.each(selector, "node.innerText")[0].split())

    def facts(self, selector):
        return dict(zip(self.texts(f"{selector} dt"), self.texts(f"{selector} dd")))

    def click(self, selector, text=None):
        """Clicks the first match, or the first with this text."""
        index = 0 if text is None else self.texts(selector).index(text)
        self.browser.execute_script(
            "const node = document.querySelectorAll(arguments[0])[arguments[1]];"
            "node.scrollIntoView({block: 'center', inline: 'center'}); return node", selector, index).click()

    def press(self, *keys):
        ActionChains(self.browser, duration=0).send_keys(*keys).perform()

    def wait_for(self, condition):
        return WebDriverWait(self.browser, 30, poll_frequency=0.02).until(lambda _: condition())

    def clipboard(self):
        return self.browser.execute_script("return navigator.clipboard.readText()")

    def copy(self, container, title="Copy"):
        """What a button puts on the clipboard."""
        self.browser.execute_script("return navigator.clipboard.writeText('')")
        self.click(f"{container} button", title)
        return self.wait_for(self.clipboard)

    def is_in_view(self, selector):
        """Whether the first match is shown, with its top on the screen."""
        return self.each(selector, "node.checkVisibility() && node.getBoundingClientRect().top >= 0 &&"
                                   "node.getBoundingClientRect().top + 20 <= innerHeight")[0]

    def run_ok(self, script, folder):
        done = shell(script, folder)
        self.assertEqual(done.returncode, 0, f"{script}\n{done.stdout}")
        return done.stdout
