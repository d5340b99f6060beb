// SPDX-License-Identifier: GPL-2.0-only OR MIT
// What a lane is doing, as bars.
import { BARS, paintBar } from "paint";

const COLUMN = 3;

/**
 * Which of a track's intervals are visible.
 * @param {Lanes} lanes
 * @param {Track} track
 */
function rangeOf(lanes, track) {
	return [
		d3.bisectLeft(track.ends, lanes.view.from),
		d3.bisectRight(track.starts, lanes.view.to),
	];
}

/** @param {Lanes} lanes @param {Lane} lane */
export function paintLane(lanes, lane) {
	const [left, right] = lanes.x.range();
	const isDense = Object.values(lane.tracks)
		.map(track => rangeOf(lanes, track))
		.some(([first, last]) => last - first > (right - left) / 2);

	for (const bar of isDense ? BARS.slice(0, 1) : BARS) paintTrack(lanes, lane, bar);
	if (isDense) paintShares(lanes, lane);
}

/** @param {Lanes} lanes @param {Lane} lane @param {Bar} bar */
function paintTrack(lanes, lane, bar) {
	const { context } = lanes;
	const track = lane.tracks[bar.activity];
	const [first, last] = rangeOf(lanes, track);
	const [left, right] = lanes.x.range();
	const y = lanes.middleOf(lane);

	for (let i = first; i < last; i++) {
		const x = Math.max(lanes.x(track.starts[i]), left);
		const width = Math.min(lanes.x(track.ends[i]), right) - x;

		// A one-pixel gap keeps one hold from merging with the next.
		paintBar(context, bar, x, y, Math.max(width > 3 ? width - 1 : width, 1.5));
		if (bar.label && track.locks[i] >= 0 && width > 60) {
			const label = `${bar.label.verb} ${lanes.recording.lockName(track.locks[i])}`;

			context.fillStyle = bar.label.colour;
			if (context.measureText(label).width < width - 16)
				context.fillText(label, x + 10, y + 1);
		}
	}
}

/**
 * With too many intervals to draw, each column stacks the shares of its time.
 * @param {Lanes} lanes
 * @param {Lane} lane
 */
function paintShares(lanes, lane) {
	const [left, right] = lanes.x.range();
	const [, ...bars] = BARS;

	for (let x = left; x < right; x += COLUMN) {
		const [from, to] = [lanes.x.invert(x), lanes.x.invert(x + COLUMN)];
		const shares = bars.map(({ activity }) => lane.tracks[activity].shareOf(from, to));
		const scale = bars[0].height / Math.max(1, d3.sum(shares));
		let y = lanes.middleOf(lane) - (scale * d3.sum(shares)) / 2;

		bars.forEach(({ fill }, i) => {
			lanes.context.fillStyle = fill;
			lanes.context.fillRect(x, y, COLUMN, scale * shares[i]);
			y += scale * shares[i];
		});
	}
}
