// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The lanes with what surrounds them: the legend, the axis, the overview and the caption.
import { GUTTER, Lanes } from "lanes";
import { BARS, MARKS, paintArrow, paintBar, paintMark, contextFor } from "paint";
import { describeEvent, duration, instant } from "format";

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
	const count = Math.max(2, (x.range()[1] - GUTTER) / 150);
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

/**
 * The whole recording, as its density of events. Returns a function that redraws it.
 * @param {View} view
 */
function addOverview(view) {
	const { recording } = view;
	const svg = d3.select("#overview");
	const busy = svg.append("path").attr("class", "busy");
	const window = svg.append("g");
	const x = d3.scaleLinear().domain([0, recording.end]).range([0, 0]);
	const brush = d3
		.brushX()
		.on("brush", () => {
			if (d3.event.sourceEvent instanceof UIEvent && d3.event.selection)
				view.show(x.invert(d3.event.selection[0]), x.invert(d3.event.selection[1]));
		})
		.on("end", () => {
			if (d3.event.sourceEvent instanceof UIEvent && !d3.event.selection)
				view.moveTo(x.invert(d3.mouse(svg.node())[0]));
		});

	svg.append("text")
		.attr("class", "note")
		.attr("x", 8)
		.attr("y", 20)
		.text(recording.countsSteps ? "every step" : `all ${duration(recording, recording.end)}`);

	return (/** @type {number} */ right) => {
		if (right !== x.range()[1]) {
			x.range([GUTTER, right]);
			const counts = d3
				.range(GUTTER, right, 3)
				.map(
					(/** @type {number} */ left) =>
						recording.eventAt(x.invert(left + 3)) - recording.eventAt(x.invert(left)),
				);
			const y = d3
				.scaleSqrt()
				.domain([0, d3.max(counts) || 1])
				.range([28, 4]);

			busy.attr(
				"d",
				d3
					.area()
					.curve(d3.curveStepAfter)
					.y0(29)
					.y1(y)
					.x((/** @type {number} */ _, /** @type {number} */ i) => GUTTER + 3 * i)(
					counts,
				),
			);
			window.call(
				brush.extent([
					[GUTTER, 1],
					[right, 29],
				]),
			);
		}
		window.call(brush.move, [x(view.from), Math.max(x(view.to), x(view.from) + 2)]);
	};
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
		updateOverview(lanes.x.range()[1]);
		caption(view);
	});
}
