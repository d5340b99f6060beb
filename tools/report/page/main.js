// SPDX-License-Identifier: GPL-2.0-only OR MIT
import { addControls } from "controls";
import { addHeader } from "header";
import { longestWaits } from "highlights";
import { addHistograms } from "histograms";
import { addLock } from "lock";
import { Recording } from "recording";
import { replay } from "replay";
import { addCounterexample } from "counterexample";
import { addTables } from "tables";
import { addTimeline } from "timeline";
import { View } from "view";

addEventListener("error", ({ message }) => {
	d3.select("#warning").text(`This recording cannot be shown. Is it damaged? ${message}`);
});

const recording = new Recording(JSON.parse(d3.select("#recording").remove().text()));

replay(recording);

const view = new View(recording);
const highlights = longestWaits(recording);

d3.select("main").property("hidden", false);
addHeader(view, highlights);
addTimeline(view);
addLock(view, highlights);
addTables(view);
addHistograms(view, highlights);
if (recording.steps.length) addCounterexample(view);
addControls(view, highlights);
d3.select("#lanes").node().focus({ preventScroll: true, focusVisible: false });
view.changed();
