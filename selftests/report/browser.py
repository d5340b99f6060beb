# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Headless Chromium, with the page in it."""
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--window-size=1280,1000"]


class Browser(webdriver.Chrome):
    def __init__(self):
        options = webdriver.ChromeOptions()
        # Chromium has no sandbox for root.
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        super().__init__(options=options, service=Service(shutil.which("chromedriver")))

    def after_paint(self, expression, *arguments):
        """The expression's value, once the page has drawn what it was asked to."""
        return self.execute_script(
            f"return new Promise(requestAnimationFrame).then(() => {expression})", *arguments)

    def each(self, selector, expression):
        return self.after_paint(
            f"[...document.querySelectorAll(arguments[0])].map(it => {expression})", selector)

    def texts(self, selector):
        return self.each(selector, "it.textContent")

    def text(self, selector):
        return "|".join(self.texts(selector))

    def press(self, *keys):
        self.switch_to.active_element.send_keys(*keys)

    def click(self, selector, index=0):
        self.find_elements("css selector", selector)[index].click()
