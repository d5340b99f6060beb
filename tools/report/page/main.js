// SPDX-License-Identifier: GPL-2.0-only OR MIT
import { addAddress } from "address";
import { addControls } from "controls";
import { addHeader } from "header";
import { rankLocks } from "highlights";
import { addHistograms } from "histograms";
import { addLock } from "lock";
import { Recording } from "recording";
import { replay } from "replay";
import { addCounterexample } from "counterexample";
import { addSites } from "sites";
import { addTables } from "tables";
import { addTimeline } from "timeline";
import { View } from "view";

addEventListener("error", ({ message }) => {
	d3.select("#warning").text(`This recording cannot be shown. Is it damaged? ${message}`);
});

const recording = new Recording(JSON.parse(d3.select("#recording").remove().text()));

replay(recording);

const view = new View(recording);
const ranking = rankLocks(recording);

d3.select("main").property("hidden", false);
addHeader(view, ranking);
addTimeline(view);
addLock(view, ranking);
addTables(view);
addHistograms(view, ranking);
if (recording.steps.length) addCounterexample(view);
else if (ranking.length || recording.metadata.sites) addSites(view);
addControls(view, ranking);
addAddress(view);
d3.select("#lanes").node().focus({ preventScroll: true, focusVisible: false });
view.changed();
