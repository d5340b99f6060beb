// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The lanes with what surrounds them: the legend, the axis, the overview and the caption.
import { Lanes } from "lanes";
import { addOverview } from "overview";
import { BARS, MARKS, paintArrow, paintBar, paintMark, contextFor } from "paint";
import { describeEvent, instant } from "format";

/** @param {Recording} recording */
function drawLegend(recording) {
	/** @param {string} label */
	function entry(label) {
		const item = d3.select("#legend").append("span");
		const context = contextFor(item.append("canvas").node(), 22, 28);

		item.append("span").text(label);
		return context;
	}

	for (const bar of BARS) paintBar(entry(bar.activity), bar, 0, 14, 22);
	if (recording.arrows.some(arrow => !arrow.inferred))
		paintArrow(entry("wakes"), [0, 14], [21, 14], false);
	if (recording.arrows.some(arrow => arrow.inferred))
		paintArrow(entry("wakes (inferred)"), [0, 14], [21, 14], true);
	for (const [name, { label }] of MARKS) {
		if (
			recording.shapes.some(
				shape => shape.ph === "i" && (shape.args.fault ? "fault" : shape.name) === name,
			)
		)
			paintMark(entry(label), name, 13, 15);
	}
}

/** @param {View} view @param {any} x the lanes' scale */
function drawAxis({ recording, from, to }, x) {
	const count = Math.max(2, (x.range()[1] - x.range()[0]) / 150);
	const precision = Math.max(d3.tickStep(from, to, count), recording.countsSteps ? 1000 : 1);
	const ticks = d3.range(Math.ceil(from / precision) * precision, to - precision / 4, precision);

	d3.select("#axis g").call(
		d3
			.axisTop(x)
			.tickValues(ticks)
			.tickSizeOuter(0)
			.tickFormat((/** @type {number} */ time) =>
				recording.countsSteps ? time / 1000 : instant(time, to, precision),
			),
	);
}

/** @param {View} view */
function caption({ recording, time, describedEvent, from, to }) {
	d3.select("#now b").text(
		recording.countsSteps
			? `step ${d3.bisectRight(recording.steps, describedEvent)}`
			: instant(time, to, (to - from) / 1e4),
	);
	d3.select("#now .event").text(describeEvent(recording, describedEvent));
}

/** @param {View} view */
export function addTimeline(view) {
	const lanes = new Lanes(view);
	const updateOverview = addOverview(view);
	const now = d3.select("#now");

	drawLegend(view.recording);
	d3.select("#axis").append("g").attr("transform", "translate(0 27)");
	now.append("b");
	now.append("span").attr("class", "event");
	view.painters.push(() => {
		lanes.paint();
		drawAxis(view, lanes.x);
		updateOverview(lanes.x.range());
		caption(view);
	});
}
