// SPDX-License-Identifier: GPL-2.0-only OR MIT

/** When a lane was doing one thing: intervals in order, none overlapping. */
export class Track {
	constructor() {
		/** @type {number[]} */
		this.starts = [];
		/** @type {number[]} */
		this.ends = [];
		/** @type {number[]} the lock that each is about, or -1 */
		this.locks = [];
		/** @type {number[]} the total length of the intervals before each */
		this.totals = [0];
	}

	get isOpen() {
		return this.starts.length > this.ends.length;
	}

	/**
	 * Sets the lane's activity from `time` on.
	 * @param {number} time
	 * @param {number | undefined} lock undefined if the lane is not doing this
	 */
	set(time, lock) {
		const last = this.starts.length - 1;

		if (this.isOpen) {
			if (lock === this.locks[last]) return;
			this.ends.push(time);
			this.totals.push(this.totals[last] + time - this.starts[last]);
		}
		if (lock !== undefined) {
			this.starts.push(time);
			this.locks.push(lock);
		}
	}

	/**
	 * How much of the time before `time` is covered. It costs one search, so a lane is drawn
	 * in a time that depends on its pixels and not on its events.
	 * @param {number} time
	 */
	coveredBefore(time) {
		const next = d3.bisectRight(this.ends, time);

		return this.totals[next] + Math.max(0, time - (this.starts[next] ?? time));
	}

	/** @param {number} from @param {number} to */
	shareOf(from, to) {
		return (this.coveredBefore(to) - this.coveredBefore(from)) / (to - from);
	}
}
