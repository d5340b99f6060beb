// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The strip under the lanes: the whole recording, with a window on the part that they show.
import { duration } from "format";

const HEIGHT = 29;
const COLUMN = 3;
/** A narrow window can be grabbed from this many pixels away. */
const REACH = 8;

/**
 * The density of events.
 * @param {Recording} recording
 * @param {any} x
 */
function densityPath(recording, x) {
	/** @type {number[]} */
	const lefts = d3.range(...x.range(), COLUMN);
	const counts = lefts.map(
		left => recording.eventAt(x.invert(left + COLUMN)) - recording.eventAt(x.invert(left)),
	);
	const y = d3
		.scaleSqrt()
		.domain([0, d3.max(counts) || 1])
		.range([HEIGHT - 1, 4]);

	return d3.area().curve(d3.curveStepAfter).y0(HEIGHT).y1(
		(/** @type {number[]} */ [, count]) => y(count),
	)(d3.zip(lefts, counts));
}

/**
 * Dragging the window pans, unless it shows everything. Any other drag selects a part.
 * @param {View} view
 * @param {any} x
 */
function beginDrag(view, x) {
	const { from, to, recording } = view;
	const start = d3.event.x;
	const pans = to - from < recording.end && start > x(from) - REACH && start < x(to) + REACH;
	let hasMoved = false;

	d3.event
		.on("drag", () => {
			const [anchor, now] = [x.invert(start), x.invert(d3.event.x)];

			if (Math.abs(d3.event.x - start) > 2) hasMoved = true;
			if (!hasMoved) return;
			if (pans) view.show(from + now - anchor, to + now - anchor);
			else view.show(Math.min(anchor, now), Math.max(anchor, now));
		})
		.on("end", () => hasMoved || view.moveTo(x.invert(start)));
}

/**
 * Returns a function that redraws it, between two horizontal positions.
 * @param {View} view
 */
export function addOverview(view) {
	const { recording } = view;
	const svg = d3.select("#overview");
	const busy = svg.append("path").attr("class", "busy");
	const window = svg
		.append("rect")
		.attr("class", "selection")
		.attr("y", 1)
		.attr("height", HEIGHT - 1);
	const x = d3.scaleLinear().domain([0, recording.end]).clamp(true);

	svg.append("text")
		.attr("class", "note")
		.attr("x", 8)
		.attr("y", 20)
		.text(recording.countsSteps ? "every step" : `all ${duration(recording, recording.end)}`);
	svg.call(
		d3
			.drag()
			.container(svg.node())
			.on("start", () => beginDrag(view, x)),
	);

	return (/** @type {number[]} */ range) => {
		if (`${range}` !== `${x.range()}`) busy.attr("d", densityPath(recording, x.range(range)));
		window.attr("x", x(view.from)).attr("width", Math.max(x(view.to) - x(view.from), 2));
	};
}
