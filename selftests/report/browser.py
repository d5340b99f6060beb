# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""Headless Chromium, with the page in it."""
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.wait import WebDriverWait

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

    def set_screen(self, width, height, touch=False):
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": touch})
        self.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": touch})

    def reset_screen(self):
        self.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
        self.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": False})

    def box(self, selector):
        return self.each(selector, "it.getBoundingClientRect().toJSON()")[0]

    def until(self, expression):
        WebDriverWait(self, 60, 0.02).until(lambda _: self.after_paint(expression), expression)

    def drag(self, selector, start, end, y):
        """With the mouse, between two distances from the element's left edge."""
        box = self.box(selector)
        for kind, x in ("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end):
            self.execute_cdp_cmd("Input.dispatchMouseEvent", {
                "type": kind, "x": box["x"] + x, "y": box["y"] + y, "button": "left",
                "buttons": int(kind != "mouseReleased"), "clickCount": 1})

    def touch(self, *points):
        for i, (x, y) in enumerate(points):
            self.execute_cdp_cmd("Input.dispatchTouchEvent", {
                "type": "touchMove" if i else "touchStart", "touchPoints": [{"x": x, "y": y}]})
        self.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def click(self, selector, index=0):
        self.find_elements("css selector", selector)[index].click()
