// SPDX-License-Identifier: GPL-2.0-only OR MIT
// What is drawn over the bars: arrows, signs, and the measure of a wait.
import { COLOURS, paintArrow, paintMark } from "paint";
import { duration } from "words";

const MIN_ARROW_GAP = 9;

/**
 * Arrows that would blot one another out are thinned.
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
	const isCrowded = end - start > (right - left) / MIN_ARROW_GAP;
	const gap = lanes.x.invert(2 * MIN_ARROW_GAP) - lanes.x.invert(0);

	arrows
		.slice(Math.max(start - 100, firstFrom(arrows, view.from - lanes.longestArrow)), start)
		.filter(arrow => arrow.head >= view.from)
		.forEach(arrow => paintWake(lanes, arrow));
	for (
		let i = start;
		i < end;
		i = isCrowded ? firstFrom(arrows, arrows[i].tail + gap, i + 1) : i + 1
	)
		paintWake(lanes, arrows[i]);
	d3.select("#thinned").property("hidden", !isCrowded);
}

/** @param {Lanes} lanes @param {Arrow} arrow */
function paintWake(lanes, { from, to, tail, head, inferred }) {
	const side = Math.sign(to.row - from.row);

	if (to.row >= 0 && (lanes.shows(from) || lanes.shows(to))) {
		paintArrow(
			lanes.pen,
			[lanes.place(tail), lanes.middleOf(from) + side * 4],
			[lanes.place(head), lanes.middleOf(to) - side * 9],
			inferred,
		);
	}
}

/**
 * A dimension line under the wait that is pointed out.
 * @param {Lanes} lanes
 */
export function paintWait(lanes) {
	const {
		pen,
		recording,
		view: { wait },
	} = lanes;

	if (!wait) return;
	const [left, right] = [wait.first, wait.last].map(event => lanes.place(recording.time(event)));
	const y = lanes.middleOf(wait.lane) + lanes.rowHeight / 3;
	const label = `waits ${duration(recording, recording.length(wait))}`;

	pen.font = "bold 14px system-ui, sans-serif";
	const { width } = pen.measureText(label);
	const x =
		(Math.max(left, lanes.x.range()[0]) + Math.min(right, lanes.x.range()[1]) - width) / 2;

	pen.fillStyle = COLOURS.alarm;
	pen.fillRect(left, y - 1, right - left, 2);
	pen.fillRect(left, y - 6, 2, 12);
	pen.fillRect(right - 2, y - 6, 2, 12);
	if (x > left + 12 && x + width < right) {
		pen.clearRect(x - 6, y - 7, width + 12, 15);
		pen.fillText(label, x, y + 1);
	}
}

/**
 * A dot for each step of a counterexample.
 * @param {Lanes} lanes
 */
export function paintSteps(lanes) {
	const { pen, recording } = lanes;

	pen.fillStyle = "white";
	pen.lineWidth = 2;
	for (const step of recording.steps) {
		pen.beginPath();
		pen.arc(
			lanes.place(recording.time(step)),
			lanes.middleOf(recording.laneOf(step)),
			4,
			0,
			2 * Math.PI,
		);
		pen.fill();
		pen.stroke();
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

		paintMark(lanes.pen, args.fault ? "fault" : name, lanes.x(time), lanes.middleOf(lane) - 11);
		i = firstFrom(lane.marks, time + gap, i + 1);
	}
}
