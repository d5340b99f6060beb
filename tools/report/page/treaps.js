// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The semaphore table: for each root that has waiters, a treap of keys, each with a queue.
import {
	BOX_HEIGHT,
	KEY_WIDTH,
	drawBox,
	drawNote,
	drawPointer,
	drawQueue,
	queueHeight,
} from "boxes";
import { groupBy, toBigInt } from "state";

const ROOT_WIDTH = 84;
const SPACING = KEY_WIDTH * 0.6;
const LEVEL_GAP = 34;

/** @param {Queue} a @param {Queue} b */
function byAddress({ key: a }, { key: b }) {
	/** @param {"space" | "offset"} part */
	const compare = part => Number((toBigInt(a[part]) ?? 0n) - (toBigInt(b[part]) ?? 0n));

	return compare("space") || compare("offset");
}

/**
 * @typedef {{queue: Queue, rank: number, children: Node[]}} Node
 *
 * A set of keys has just one treap: the smallest priority is on top, with the treaps of the
 * lesser and the greater keys under it.
 * @param {Queue[]} sorted
 * @param {number} from
 * @param {number} to
 * @returns {Node[]} its top, or nothing if it is empty
 */
function treapOf(sorted, from = 0, to = sorted.length) {
	if (from === to) return [];
	const rank = from + d3.scan(sorted.slice(from, to).map(queue => queue.key.priority ?? 0));

	return [
		{
			queue: sorted[rank],
			rank,
			children: [...treapOf(sorted, from, rank), ...treapOf(sorted, rank + 1, to)],
		},
	];
}

/**
 * Keys are drawn in order from left to right, so that a lone child still shows its side.
 * Returns where the drawing ends.
 * @param {any} svg
 * @param {Queue[]} queues
 * @param {number} top
 * @param {number} lock
 */
function drawTreap(svg, queues, top, lock) {
	let level = treapOf(queues.sort(byAddress));
	let y = top + 16;
	const left = ROOT_WIDTH + 28;

	drawBox(svg, "root", `root ${queues[0].key.slot}`, [0, y, ROOT_WIDTH]);
	drawPointer(
		svg,
		[ROOT_WIDTH, y + BOX_HEIGHT / 2],
		[left + level[0].rank * SPACING, y + BOX_HEIGHT / 2],
	);
	for (; level.length; level = level.flatMap(node => node.children)) {
		const below = y + Math.max(...level.map(node => queueHeight(node.queue))) + LEVEL_GAP;

		for (const { queue, rank, children } of level) {
			const x = left + rank * SPACING;

			for (const child of children) {
				const isLeft = child.rank < rank;

				drawPointer(
					svg,
					[isLeft ? x : x + KEY_WIDTH, y + BOX_HEIGHT],
					[left + child.rank * SPACING + KEY_WIDTH / 2, below - 18],
				);
			}
			drawNote(svg, `priority ${queue.key.priority ?? 0}`, [x + KEY_WIDTH / 2, y - 5]);
			drawQueue(svg, queue, [x, y], lock);
		}
		y = below;
	}
	return y - LEVEL_GAP;
}

/** @param {any} svg @param {Queue[]} queues @param {View} view */
export function drawTreaps(svg, queues, { lock }) {
	const roots = groupBy(
		queues.sort((a, b) => a.key.slot - b.key.slot),
		({ key }) => (key.table === "library" ? `${key.space} ${key.slot}` : key.slot),
	);
	let y = 0;

	for (const root of roots.values()) y = drawTreap(svg, root, y, lock) + 14;
}
