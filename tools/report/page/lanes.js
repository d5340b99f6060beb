// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The lanes, on a canvas that holds only the rows and the time that are visible.
import { paintArrows, paintMarks, paintSteps, paintWait } from "annotations";
import { paintLane } from "bars";
import { COLOURS, contextFor } from "paint";
import { shortened } from "format";

/** The width of the lanes' names, at most. */
const GUTTER = 150;

export class Lanes {
	/** @param {View} view */
	constructor(view) {
		this.view = view;
		this.recording = view.recording;
		this.rowHeight = this.recording.lanes.length <= 4 ? 58 : 40;
		this.frame = d3.select("#lanes").node();
		this.canvas = this.frame.querySelector("canvas");
		this.context = contextFor(this.canvas, 1, 1);
		this.x = d3.scaleLinear();
		/** @type {PointerEvent | undefined} how the drag that is going on began */
		this.press = undefined;
		this.longestArrow =
			d3.max(
				this.recording.arrows,
				(/** @type {Arrow} */ arrow) => arrow.head - arrow.tail,
			) ?? 0;

		d3.select("#lanes-extent").style(
			"height",
			`${this.recording.lanes.length * this.rowHeight}px`,
		);
		d3.select(this.canvas)
			.on("pointerdown pointermove pointerup pointercancel", () => this.point(d3.event))
			.on("wheel", () => this.turnWheel(d3.event));
		this.frame.addEventListener("scroll", () => view.changed());
	}

	get gutter() {
		return Math.min(GUTTER, Math.round(this.frame.clientWidth / 4));
	}

	/**
	 * A finger that moves up or down scrolls the lanes. So it selects nothing until it lifts, or
	 * moves sideways.
	 * @param {PointerEvent} pointer
	 */
	point(pointer) {
		const { type, pointerType, pointerId, button, x, y } = pointer;

		if (type === "pointerdown" && !button) {
			this.press = pointer;
			this.canvas.setPointerCapture(pointerId);
		}
		const { press } = this;

		if (!press) return;
		const isSideways = Math.abs(x - press.x) > Math.abs(y - press.y);

		if (type === "pointerup" || type === "pointercancel") this.press = undefined;
		if (type === "pointercancel") return;
		if (pointerType !== "touch" || type === "pointerup" || isSideways) this.scrub(x, press.y);
	}

	/** @param {number} x @param {number} y both within the window */
	scrub(x, y) {
		const { view, frame } = this;
		const { left, top } = frame.getBoundingClientRect();
		const row = Math.floor((y - top + frame.scrollTop) / this.rowHeight);

		view.lane = this.recording.lanes[row] ?? view.lane;
		frame.focus({ preventScroll: true });
		if (x - left < this.gutter) view.moveTo(view.time, view.event);
		else view.moveTo(Math.min(this.x.invert(x - left), view.to));
	}

	/**
	 * Over the names, the wheel scrolls as usual.
	 * @param {WheelEvent} wheel
	 */
	turnWheel(wheel) {
		const { view } = this;
		const shift = this.x.invert(wheel.deltaX) - this.x.invert(0);

		if (wheel.offsetX < this.gutter) return;
		wheel.preventDefault();
		view.zoom(2 ** (-wheel.deltaY / (wheel.deltaMode ? 8 : 240)), this.x.invert(wheel.offsetX));
		view.pan(shift);
	}

	/** @param {Lane} lane */
	middleOf(lane) {
		return (lane.row + 0.5) * this.rowHeight - this.frame.scrollTop;
	}

	/**
	 * Where a time is, but never so far off the canvas that drawing loses precision.
	 * @param {number} time
	 */
	place(time) {
		return Math.max(-1e4, Math.min(this.x(time), 1e5));
	}

	/** @param {Lane} lane */
	shows(lane) {
		return this.middleOf(lane) > 0 && this.middleOf(lane) < this.frame.clientHeight;
	}

	revealChosenLane() {
		const { frame, view } = this;

		if (view.lane && view.mustRevealLane && !this.shows(view.lane))
			frame.scrollTop += this.middleOf(view.lane) - frame.clientHeight / 2;
		view.mustRevealLane = false;
	}

	paint() {
		const { frame, view } = this;
		const { clientWidth: width, clientHeight: height } = frame;

		this.revealChosenLane();
		const lanes = this.recording.lanes.slice(
			Math.floor(frame.scrollTop / this.rowHeight),
			Math.ceil((frame.scrollTop + height) / this.rowHeight),
		);
		const context = contextFor(this.canvas, width, height);

		this.context = context;
		this.x.domain([view.from, view.to]).range([this.gutter, width - 12]);
		lanes.forEach(lane => this.paintRow(lane, width));
		context.beginPath();
		context.rect(this.gutter - 1, 0, width, height);
		context.clip();
		lanes.forEach(lane => paintLane(this, lane));
		paintArrows(this);
		paintWait(this);
		context.fillStyle = COLOURS.ink;
		context.fillRect(this.place(view.time) - 1, 0, 2, height);
		paintSteps(this);
		lanes.forEach(lane => paintMarks(this, lane));
	}

	/** @param {Lane} lane @param {number} width */
	paintRow(lane, width) {
		const { context, rowHeight, gutter } = this;
		const y = this.middleOf(lane);
		const isChosen = lane === this.view.lane;

		context.save();
		context.fillStyle = isChosen ? COLOURS.chosen : "white";
		context.fillRect(0, y - rowHeight / 2, gutter - 4, rowHeight);
		context.fillStyle = COLOURS.rule;
		context.fillRect(0, y + rowHeight / 2 - 1, width, 1);
		context.fillStyle = COLOURS.ink;
		context.font = `${isChosen ? "bold " : ""}16px system-ui, sans-serif`;
		context.fillText(shortened(lane.name, Math.round(gutter / 7)), 8, y, gutter - 16);
		context.restore();
	}
}
