// SPDX-License-Identifier: GPL-2.0-only OR MIT
// Finds the longest waits, and describes a wait in sentences.
import { groupBy, openAt } from "state";
import { counted, duration, listed, times } from "format";

/**
 * Each lock's longest wait, the longest first. Sleeping on a condition or a plain word is
 * usually idleness, so those come last.
 * @param {Recording} recording
 * @returns {Span[]}
 */
export function longestWaits(recording) {
	/** @param {Span} wait */
	const isIdle = wait => Number(recording.shape(wait.first).name === "sleep");

	return [...groupBy(recording.waits, wait => wait.lock).values()]
		.map(waits => longest(recording, waits))
		.sort((a, b) => isIdle(a) - isIdle(b) || recording.length(b) - recording.length(a));
}

/** @param {Recording} recording @param {Span[]} waits */
export function longest(recording, waits) {
	return waits.reduce((a, b) => (recording.length(b) > recording.length(a) ? b : a));
}

/**
 * Those of `spans` that begin during `wait`.
 * @param {Span[]} spans
 * @param {Span} wait
 */
function during(spans, wait) {
	return spans.filter(span => span.first >= wait.first && span.first < wait.last);
}

/**
 * The event at which the tables best show a wait: when the waiter last joins a queue.
 * @param {Recording} recording
 * @param {Span} wait
 */
export function representativeEvent(recording, wait) {
	const own = [recording.queueEntries, recording.sleeps].map(spans =>
		during(spans, wait)
			.filter(span => span.lane === wait.lane)
			.pop(),
	);

	return (own[0] ?? own[1] ?? wait).first;
}

/** @param {Span[]} spans */
function names(spans) {
	const lanes = [...new Set(spans.map(span => span.lane))];

	return lanes.length > 2 ? counted(lanes.length, "other") : listed(lanes.map(lane => lane.name));
}

/** @param {Recording} recording @param {Span} wait */
function ending(recording, wait) {
	if (wait.last === recording.count) {
		const holds = openAt(recording.holds, wait.last - 1).filter(
			hold => hold.lock === wait.lock,
		);
		const holders = holds.length ? `, with the lock held by ${names(holds)}` : "";

		return `It was still waiting at the end${holders}.`;
	}
	if (recording.shape(wait.last).args.result === "gave up") return "Then it gave up.";
	const wasHanded = wait.lane.marks.some(
		event =>
			event > wait.first && event <= wait.last && recording.shape(event).name === "ticket",
	);

	return wasHanded ? "Then it was handed the lock." : "";
}

/**
 * A sentence that names the wait, and those that explain it.
 * @param {Recording} recording
 * @param {Span} wait
 */
export function describeWait(recording, wait) {
	const overtakes = during(recording.holds, wait).filter(
		hold => hold.lock === wait.lock && hold.lane !== wait.lane,
	);
	const futileWakeups = during(recording.sleeps, wait)
		.filter(sleep => sleep.lane === wait.lane)
		.slice(0, -1)
		.filter(sleep => recording.shape(sleep.last).args.result === "woken");
	const meanwhile = [
		overtakes.length && `${names(overtakes)} took it ${times(overtakes.length)}`,
		futileWakeups.length && `${wait.lane.name} woke in vain ${times(futileWakeups.length)}`,
	]
		.filter(Boolean)
		.join(", and ");

	return {
		lead:
			`${wait.lane.name} waited ${duration(recording, recording.length(wait))} for ` +
			`${recording.lockTitle(wait.lock)}.`,
		rest: `${meanwhile && `Meanwhile ${meanwhile}.`} ${ending(recording, wait)}`.trim(),
	};
}
