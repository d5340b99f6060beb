// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The state of the locks and tables just after an event.

/**
 * @template {Span} T
 * @param {T[]} spans
 * @param {number} event
 */
export function openAt(spans, event) {
	const open = [];

	for (let i = 0; i < spans.length && spans[i].first <= event; i++) {
		if (spans[i].last > event) open.push(spans[i]);
	}
	return open;
}

/** @param {string | number | undefined} text a number, perhaps in hexadecimal */
export function toBigInt(text) {
	return /^(0x[\da-f]+|\d+)$/i.test(`${text}`) ? BigInt(`${text}`) : undefined;
}

/**
 * The lock's word, if it is known.
 * @param {Recording} recording
 * @param {number} lock
 * @param {number} event
 */
export function stateAt(recording, lock, event) {
	const events = recording.states[lock] ?? [];
	const last = events[d3.bisectRight(events, event) - 1];

	return last === undefined ? undefined : toBigInt(recording.shape(last).args.state);
}

/**
 * The keys that have waiters, each with its queue.
 * @param {Recording} recording
 * @param {number} event
 */
export function queuesAt(recording, event) {
	/** @type {Map<number, Queue>} */
	const queues = new Map();

	for (const { key, lane, front, since } of openAt(recording.queueEntries, event)) {
		const queue = queues.get(key) ?? { key: recording.keys[key], waiters: [], since };

		queues.set(key, queue);
		if (front) queue.waiters.unshift(lane);
		else queue.waiters.push(lane);
	}
	return [...queues.values()];
}

/**
 * @template T, K
 * @param {T[]} items
 * @param {(item: T) => K} keyOf
 */
export function groupBy(items, keyOf) {
	/** @type {Map<K, T[]>} */
	const groups = new Map();

	for (const item of items) {
		const key = keyOf(item);

		if (!groups.get(key)?.push(item)) groups.set(key, [item]);
	}
	return groups;
}
