// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The state of the locks and tables just after an event.

const UNDESCRIBED = { name: "first word", shift: 0, width: 64 };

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
 * Those of `spans` that are about `lock`, and open just after `event`.
 * @param {Span[]} spans
 * @param {number} lock
 * @param {number} event
 */
export function openOn(spans, lock, event) {
	return openAt(spans, event).filter(span => span.lock === lock);
}

/**
 * The fields of a lock's word. The value of each is undefined if it is not known yet.
 * @param {Recording} recording
 * @param {number} lock
 * @param {number} event
 * @returns {(Field & {value?: bigint})[]}
 */
export function fieldsAt(recording, lock, event) {
	const events = recording.states[lock] ?? [];

	if (!events.length) return [];
	const state = toBigInt(recording.shape(events[d3.bisectRight(events, event) - 1])?.args.state);
	const { kind } = recording.locks[lock];
	const known = recording.metadata.kinds?.[kind];
	const fields = Array.isArray(known) && known.length ? known : [UNDESCRIBED];

	return fields.map(field => {
		// A semaphore's waiter counts itself just before it sleeps, and no event says so.
		if (kind === "sema" && field.name === "waiters")
			return { ...field, value: BigInt(openOn(recording.sleeps, lock, event).length) };
		if (state === undefined) return field;
		return { ...field, value: BigInt.asUintN(field.width, state >> BigInt(field.shift)) };
	});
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
