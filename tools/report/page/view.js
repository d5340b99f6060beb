// SPDX-License-Identifier: GPL-2.0-only OR MIT
import { representativeEvent } from "highlights";
import { openAt } from "state";

/** Where the reader is looking. Every figure is drawn from this, and every control changes it. */
export class View {
	/** @param {Recording} recording */
	constructor(recording) {
		this.recording = recording;
		/** The visible time range. */
		this.from = 0;
		this.to = recording.end;
		/** The cursor, and the last event up to it or -1. */
		this.time = 0;
		this.event = -1;
		/** @type {Lane | undefined} */
		this.lane = recording.lanes[0];
		this.lock = 0;
		/** @type {Span | undefined} the selected wait */
		this.wait = undefined;
		/** Set when the lanes must scroll to the chosen one. They clear it. */
		this.mustRevealLane = false;
		/** @type {(() => void)[]} */
		this.painters = [];
		this.isStale = false;
	}

	/** However many changes come in one frame, it is drawn once. */
	changed() {
		if (this.isStale) return;
		this.isStale = true;
		requestAnimationFrame(() => {
			this.isStale = false;
			this.painters.forEach(paint => paint());
		});
	}

	/** @param {number} from @param {number} to */
	show(from, to) {
		const { end, countsSteps } = this.recording;
		const width = Math.min(end, Math.max(to - from, countsSteps ? 4000 : 20));

		this.from = Math.max(0, Math.min(from, end - width));
		this.to = this.from + width;
		this.changed();
	}

	/** @param {number} nanoseconds */
	pan(nanoseconds) {
		this.show(this.from + nanoseconds, this.to + nanoseconds);
	}

	/**
	 * @param {number} factor above 1 to zoom in
	 * @param {number} pivot the time that does not move
	 */
	zoom(factor, pivot = Math.max(this.from, Math.min(this.time, this.to))) {
		this.show(pivot - (pivot - this.from) / factor, pivot + (this.to - pivot) / factor);
	}

	/**
	 * Moves the cursor, and selects the lock that the chosen lane waits for or holds there.
	 * @param {number} time
	 * @param {number} event
	 * @param {number} lock overrides that, unless it is -1
	 */
	moveTo(time, event = this.recording.eventAt(time), lock = -1) {
		const { recording, lane } = this;
		const half = (this.to - this.from) / 2;
		/** @param {Span[]} spans */
		const own = spans => openAt(spans, event).filter(span => span.lane === lane).pop();
		const wait = own(recording.waits);
		const locks = [lock, wait?.lock, own(recording.holds)?.lock];

		this.time = Math.max(0, Math.min(time, recording.end));
		this.event = event;
		this.lock = locks.find(number => recording.locks[number ?? -1]) ?? this.lock;
		// The selected wait stays selected while others act on its lock.
		this.wait = [wait, this.wait].find(
			span => span?.lock === this.lock && span.first <= event && event <= span.last,
		);
		if (time < this.from || time > this.to) this.show(time - half, time + half);
		this.changed();
	}

	/** @param {Lane | undefined} lane */
	selectLane(lane) {
		if (!lane || lane.row < 0) return;
		this.lane = lane;
		this.mustRevealLane = true;
	}

	/**
	 * Goes to an event, its lane and its lock. For a step, this includes the events that it causes.
	 * @param {number} event
	 */
	visit(event) {
		const { recording } = this;

		if (!(event >= 0 && event < recording.count)) return;
		this.selectLane(recording.laneOf(event));
		this.moveTo(
			recording.time(event),
			recording.shape(event).kind === "i check step" ? this.lastOfStep(event) : event,
			recording.lockOf(event),
		);
	}

	/** @param {number} step */
	lastOfStep(step) {
		const { recording } = this;
		const next = recording.steps[d3.bisectRight(recording.steps, step)] ?? recording.count;

		return Math.min(recording.eventAt(recording.time(step)), next - 1);
	}

	/**
	 * The event that the caption describes: in a counterexample, the last step.
	 * @returns {number}
	 */
	get describedEvent() {
		const { steps } = this.recording;

		return steps.length ? (steps[d3.bisectRight(steps, this.event) - 1] ?? -1) : this.event;
	}

	/** @param {number} direction 1 or -1 @param {(event: number) => boolean} isWanted */
	step(direction, isWanted = () => true) {
		const { recording } = this;

		for (
			let event = this.describedEvent + direction;
			event >= 0 && event < recording.count;
			event += direction
		) {
			if (
				isWanted(event) &&
				(!recording.steps.length || recording.shape(event).kind === "i check step")
			) {
				this.visit(event);
				return;
			}
		}
	}

	/** @param {Span} wait */
	selectWait(wait) {
		const margin = this.recording.length(wait) / 8;
		const event = representativeEvent(this.recording, wait);

		this.show(
			this.recording.time(wait.first) - margin,
			this.recording.time(wait.last) + margin,
		);
		this.selectLane(wait.lane);
		this.moveTo(this.recording.time(event), event, wait.lock);
		this.wait = wait;
	}
}
