// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The futex table: an array of buckets, each with a chain of keys, each with a queue.
import {
	BOX_HEIGHT,
	KEY_WIDTH,
	drawBox,
	drawNote,
	drawPointer,
	drawQueue,
	queueHeight,
} from "boxes";
import { groupBy } from "state";

const BUCKET_WIDTH = 64;
const POINTER = 28;

/**
 * Draws the buckets that have waiters, and one box for each run of empty buckets.
 * @param {any} svg
 * @param {Queue[]} queues
 * @param {View} view
 */
export function drawBuckets(svg, queues, { recording, lock }) {
	const chains = [...groupBy(queues, queue => queue.key.slot)].sort(([a], [b]) => a - b);
	const size = recording.metadata.buckets ?? 0;
	let y = 0;
	let next = 0;

	/**
	 * Draws the empty buckets up to `slot`.
	 * @param {number} slot
	 * @param {number} height at least
	 */
	function skipTo(slot, height) {
		const rowHeight = slot > next ? Math.max(BOX_HEIGHT, height) : height;

		svg.append("rect")
			.attr("class", "box empty")
			.attr("y", y)
			.attr("width", BUCKET_WIDTH)
			.attr("height", rowHeight);
		if (slot > next) drawNote(svg, "⋮", [BUCKET_WIDTH / 2, y + rowHeight / 2 + 5]);
		y += rowHeight;
	}

	let overhang = 0;

	for (const [slot, chain] of chains) {
		skipTo(slot, overhang && overhang + 12);
		drawBox(svg, "bucket", `${slot}`, [0, y, BUCKET_WIDTH]);
		for (const [i, queue] of chain.sort((a, b) => b.since - a.since).entries()) {
			const x = BUCKET_WIDTH + POINTER + i * (KEY_WIDTH + POINTER);

			drawPointer(svg, [x - POINTER, y + BOX_HEIGHT / 2], [x, y + BOX_HEIGHT / 2]);
			drawQueue(svg, queue, [x, y], lock);
		}
		y += BOX_HEIGHT;
		overhang = Math.max(...chain.map(queueHeight)) - BOX_HEIGHT;
		next = slot + 1;
	}
	if (size > next) skipTo(size, overhang);
}
