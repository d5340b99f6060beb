// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The selected wait, and where in the program its waiter and the lock's holder are.
import { explainWait, holdersDuring } from "highlights";
import { duration, place } from "format";
import { openOn } from "state";

/** @param {Site} site */
function nameOf({ function: name, file, line }) {
	return file ? `${name}, ${place(file, line)}` : `${name}`;
}

/** @param {Recording} recording @param {string} role @param {Span} span */
function drawSite(recording, role, span) {
	const site = recording.siteOf(span);

	if (!site) return;
	const figure = d3.select("#sites .figures").append("div");
	const title = figure.append("p").attr("title", site.file ?? null);
	const { first, lines } = site.source ?? { first: 0, lines: [] };

	title.append("b").text(`${span.lane.name} ${role}`);
	title.append("span").text(` in ${nameOf(site)}`);
	figure
		.append("ol")
		.attr("class", "source")
		.attr("start", first)
		.selectAll("li")
		.data(d3.range(lines.length))
		.join("li")
		.attr("aria-current", (/** @type {number} */ i) => first + i === site.line)
		.text((/** @type {number} */ i) => lines[i] || " ");
	for (const caller of site.callers ?? [])
		figure.append("p").attr("class", "note").text(`called by ${nameOf(caller)}`);
}

/** @param {Recording} recording @param {Span} wait */
function drawWait(recording, wait) {
	const [holder] = holdersDuring(recording, wait);
	// A semaphore has no holder. If it serves as a lock, whoever last took a unit is one.
	const taker = recording.takes
		.filter(take => take.lock === wait.lock && take.first < wait.last)
		.pop();

	d3.select("#sites > p").text(
		`${wait.lane.name} waited ${duration(recording, recording.length(wait))} for ` +
			`${recording.lockTitle(wait.lock)}. ${explainWait(recording, wait)}`.trimEnd(),
	);
	drawSite(recording, "waits", wait);
	if (holder) drawSite(recording, "took the lock", holder.hold);
	else if (taker && taker.lane !== wait.lane) drawSite(recording, "last took a unit", taker);
}

/** @param {View} view */
export function addSites(view) {
	const { recording } = view;
	/** @type {Span | undefined | null} */
	let drawn = null;

	d3.select("#sites").property("hidden", false);
	view.painters.push(() => {
		const span = view.wait ?? openOn(recording.holds, view.lock, view.event).pop();

		if (span === drawn) return;
		drawn = span;
		d3.select("#sites > p").text("No wait is selected: click one in a lane.");
		d3.select("#sites .figures").text("");
		if (view.wait) drawWait(recording, view.wait);
		else if (span) drawSite(recording, "took the lock", span);
	});
}
