// SPDX-License-Identifier: GPL-2.0-only OR MIT
// Ranks the locks, and describes a wait in sentences.
import { groupBy, openOn } from "state";
import { counted, duration, listed, times } from "format";

/**
 * The locks that were waited for, by total contention. A sleep on a condition, a plain word or a
 * semaphore that serves as a signal is idleness, so those come last.
 * @param {Recording} recording
 * @returns {LockWaits[]}
 */
export function rankLocks(recording) {
	return [...groupBy(recording.waits, wait => wait.lock)]
		.map(([lock, all]) => {
			const contention = recording.locks[lock]?.idle
				? []
				: all.filter(wait => recording.shape(wait.first).name === "wait");
			const waits = contention.length ? contention : all;

			return {
				lock,
				waits,
				longest: longest(recording, waits),
				total: waits.reduce((sum, wait) => sum + recording.length(wait), 0),
				isIdle: !contention.length,
			};
		})
		.sort((a, b) => Number(a.isIdle) - Number(b.isIdle) || b.total - a.total);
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

/**
 * Who held the lock during `wait`, whoever held it longest first. A hold counts for the part of it
 * that is within the wait, and `hold` is the one that counts most.
 * @param {Recording} recording
 * @param {Span} wait
 */
export function holdersDuring(recording, wait) {
	const parts = recording.holds
		.filter(hold => hold.lock === wait.lock && hold.first < wait.last && hold.last > wait.first)
		.map(hold => ({
			hold,
			time:
				recording.time(Math.min(hold.last, wait.last)) -
				recording.time(Math.max(hold.first, wait.first)),
		}));

	return [...groupBy(parts, part => part.hold.lane).values()]
		.map(own => ({
			hold: own.reduce((a, b) => (b.time > a.time ? b : a)).hold,
			time: own.reduce((sum, part) => sum + part.time, 0),
			overtakes: own.filter(part => part.hold.first > wait.first).length,
		}))
		.sort((a, b) => b.time - a.time);
}

/** @param {Recording} recording @param {Span} wait */
function holding(recording, wait) {
	const [first, ...others] = holdersDuring(recording, wait);

	if (!first) return "";
	const rest = others.reduce((sum, holder) => sum + holder.time, 0);

	return (
		`${first.hold.lane.name} held it for ${duration(recording, first.time)}` +
		(first.overtakes ? `, taking it ${times(first.overtakes)}` : "") +
		(others.length
			? `, and ${names(others.map(holder => holder.hold))} for ${duration(recording, rest)}`
			: "")
	);
}

/** @param {Span[]} spans */
function names(spans) {
	const lanes = [...new Set(spans.map(span => span.lane))];

	return lanes.length > 2 ? counted(lanes.length, "other") : listed(lanes.map(lane => lane.name));
}

/** @param {Recording} recording @param {Span} wait */
function ending(recording, wait) {
	if (wait.last === recording.count) {
		const holds = openOn(recording.holds, wait.lock, wait.last - 1);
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
 * The sentences that explain a wait. There may be none.
 * @param {Recording} recording
 * @param {Span} wait
 */
export function explainWait(recording, wait) {
	const held = holding(recording, wait);
	const futileWakeups = during(recording.sleeps, wait)
		.filter(sleep => sleep.lane === wait.lane)
		.slice(0, -1)
		.filter(sleep => recording.shape(sleep.last).args.result === "woken");

	return [
		held && `Meanwhile ${held}.`,
		futileWakeups.length && `${wait.lane.name} woke in vain ${times(futileWakeups.length)}.`,
		ending(recording, wait),
	]
		.filter(Boolean)
		.join(" ");
}
