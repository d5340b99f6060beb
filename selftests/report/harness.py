# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""What the suite's programs share: a scratch folder, the command, and TAP."""
import subprocess
import tempfile
import unittest
from pathlib import Path

import tap


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="tutex report ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.input = self.folder / "a recording.json"
        self.output = self.folder / "a page.html"

    def shortDescription(self):
        return self.id().split(".test_")[-1]

    def tutex(self, *arguments, program="tutex", **options):
        return subprocess.run([program, *arguments], capture_output=True, text=True,
                              cwd=self.folder, **options)

    def report(self, content, **options):
        self.input.write_bytes(bytes(content))
        return self.tutex("report", self.input, "-o", self.output, **options)

    def page_of(self, content, **options):
        result = self.report(content, **options)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return self.output.read_text()


def main():
    runner = tap.TAPTestRunner()
    runner.set_stream(True)
    runner.set_format("{short_description}")
    unittest.main(testRunner=runner)
