// SPDX-License-Identifier: GPL-2.0-only OR MIT
// What is drawn over the bars: arrows, markers, and the length of the selected wait.
import { COLOURS, paintArrow, paintMark } from "paint";
import { duration } from "format";

const MIN_ARROW_GAP = 9;

/**
 * Where arrows would overlap, only some are drawn.
 * @param {Lanes} lanes
 */
export function paintArrows(lanes) {
	const {
		view,
		recording: { arrows },
	} = lanes;
	const firstFrom = d3.bisector((/** @type {Arrow} */ arrow) => arrow.tail).left;
	const start = firstFrom(arrows, view.from);
	const end = firstFrom(arrows, view.to + 1);
	const [left, right] = lanes.x.range();
	const isDense = end - start > (right - left) / MIN_ARROW_GAP;
	const gap = lanes.x.invert(2 * MIN_ARROW_GAP) - lanes.x.invert(0);

	arrows
		.slice(Math.max(start - 100, firstFrom(arrows, view.from - lanes.longestArrow)), start)
		.filter(arrow => arrow.head >= view.from)
		.forEach(arrow => paintWake(lanes, arrow));
	for (
		let i = start;
		i < end;
		i = isDense ? firstFrom(arrows, arrows[i].tail + gap, i + 1) : i + 1
	)
		paintWake(lanes, arrows[i]);
	d3.select("#thinned").property("hidden", !isDense);
}

/** @param {Lanes} lanes @param {Arrow} arrow */
function paintWake(lanes, { from, to, tail, head, inferred }) {
	const side = Math.sign(to.row - from.row);

	if (to.row >= 0 && (lanes.shows(from) || lanes.shows(to))) {
		paintArrow(
			lanes.context,
			[lanes.place(tail), lanes.middleOf(from) + side * 4],
			[lanes.place(head), lanes.middleOf(to) - side * 9],
			inferred,
		);
	}
}

/**
 * A line under the selected wait, labelled with its length.
 * @param {Lanes} lanes
 */
export function paintWait(lanes) {
	const {
		context,
		recording,
		view: { wait },
	} = lanes;

	if (!wait) return;
	const [left, right] = [wait.first, wait.last].map(event => lanes.place(recording.time(event)));
	const y = lanes.middleOf(wait.lane) + lanes.rowHeight / 3;
	const label = `waits ${duration(recording, recording.length(wait))}`;

	context.font = "bold 14px system-ui, sans-serif";
	const { width } = context.measureText(label);
	const x =
		(Math.max(left, lanes.x.range()[0]) + Math.min(right, lanes.x.range()[1]) - width) / 2;

	context.fillStyle = COLOURS.alarm;
	context.fillRect(left, y - 1, right - left, 2);
	context.fillRect(left, y - 6, 2, 12);
	context.fillRect(right - 2, y - 6, 2, 12);
	if (x > left + 12 && x + width < right) {
		context.clearRect(x - 6, y - 7, width + 12, 15);
		context.fillText(label, x, y + 1);
	}
}

/**
 * A dot for each step of a counterexample.
 * @param {Lanes} lanes
 */
export function paintSteps(lanes) {
	const { context, recording } = lanes;

	context.fillStyle = "white";
	context.lineWidth = 2;
	for (const step of recording.steps) {
		context.beginPath();
		context.arc(
			lanes.place(recording.time(step)),
			lanes.middleOf(recording.laneOf(step)),
			4,
			0,
			2 * Math.PI,
		);
		context.fill();
		context.stroke();
	}
}

/** @param {Lanes} lanes @param {Lane} lane */
export function paintMarks(lanes, lane) {
	const { recording, view } = lanes;
	const firstFrom = d3.bisector((/** @type {number} */ event) => recording.time(event)).left;
	const gap = lanes.x.invert(6) - lanes.x.invert(0);
	const end = firstFrom(lane.marks, view.to + 1);

	for (let i = firstFrom(lane.marks, view.from); i < end;) {
		const time = recording.time(lane.marks[i]);
		const { name, args } = recording.shape(lane.marks[i]);
		const y = lanes.middleOf(lane) - 11;

		paintMark(lanes.context, args.fault ? "fault" : name, lanes.x(time), y);
		i = firstFrom(lane.marks, time + gap, i + 1);
	}
}
