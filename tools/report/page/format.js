// SPDX-License-Identifier: GPL-2.0-only OR MIT
// Numbers, names and events in English.
import { fieldsAt } from "state";

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
	return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} count */
export function times(count) {
	return ["never", "once", "twice"][count] ?? counted(count, "time");
}

/** @param {string[]} names */
export function listed(names) {
	const shown =
		names.length > 5 ? [...names.slice(0, 4), counted(names.length - 4, "other")] : names;

	return new Intl.ListFormat("en-GB").format(shown);
}

/** @param {string} text @param {number} length */
export function shortened(text, length) {
	const letters = [...`${text}`];

	return letters.length > length ? `${letters.slice(0, length - 1).join("")}…` : letters.join("");
}

/** @param {string} file @param {number | undefined} line */
export function place(file, line) {
	return `${`${file}`.split("/").pop()}:${line}`;
}

/** @param {number} nanoseconds @returns {[number, string]} */
function unitFor(nanoseconds) {
	const power = Math.max(0, Math.min(3, Math.floor(Math.log10(nanoseconds) / 3)));

	return [1000 ** power, ["ns", "µs", "ms", "s"][power]];
}

/** @param {Recording} recording @param {number} nanoseconds */
export function duration(recording, nanoseconds) {
	const rounded = Number(nanoseconds.toPrecision(3));
	const [size, unit] = unitFor(rounded);

	if (recording.countsSteps) return counted(Math.round(nanoseconds / 1000), "step");
	return `${Number((rounded / size).toPrecision(3))} ${unit}`;
}

/**
 * A time since the start, in the unit that suits `latest`, with the digits that tell apart
 * times that are `precision` apart.
 * @param {number} time
 * @param {number} latest
 * @param {number} precision
 */
export function instant(time, latest, precision) {
	const [size, unit] = unitFor(latest);
	const digits = Math.max(0, Math.ceil(Math.log10(size / Math.max(precision, 1)) - 1e-9));

	return `${(time / size).toFixed(digits)} ${unit}`;
}

const SLEEP_ENDINGS = new Map([
	["changed", "does not sleep after all: the word has changed"],
	["timeout", "wakes at its deadline"],
	["signal", "is woken by a signal"],
	["error", "cannot sleep: the call fails"],
]);

const DEQUEUE_REASONS = new Map([
	["wake", ", to wake it"],
	["handoff", ", with a ticket"],
	["requeue", ", to move it to another"],
]);

/**
 * The fields of its lock's word that an event changes, as in "waiters from 0 to 1".
 * @param {Recording} recording
 * @param {number} event
 */
function changes(recording, event) {
	const [before, after] = [event - 1, event].map(moment =>
		fieldsAt(recording, recording.lockOf(event), moment),
	);

	return new Map(
		after.flatMap(({ name, value }, i) =>
			before[i].value === undefined || before[i].value === value
				? []
				: [[name, `${name} from ${before[i].value} to ${value}`]],
		),
	);
}

/**
 * An unlock that must wake a waiter can leave the word to its slow path, which has its own event.
 * @param {Recording} recording
 * @param {number} event
 */
function staysLocked(recording, event) {
	return (
		recording.shape(event).args.state !== undefined &&
		fieldsAt(recording, recording.lockOf(event), event).some(
			({ name, value }) => name === "locked" && value,
		)
	);
}

/**
 * What the event's lane does, as a sentence without its subject.
 * @param {Recording} recording
 * @param {number} event
 */
function action(recording, event) {
	const { kind, name, args } = recording.shape(event);
	const lock = recording.lockName(args.lock);
	const target = recording.targetOf(event);
	const queue = `the queue of ${recording.keys[args.key ?? -1]?.name ?? "a word"}`;
	const reason = DEQUEUE_REASONS.get(args.why ?? "") ?? "";
	const changed = changes(recording, event);

	switch (kind) {
		case "b hold":
			return `takes ${lock}${args.read ? ", to read" : ""}`;
		case "e hold":
			return staysLocked(recording, event)
				? `starts to unlock ${lock}, and sees a waiter. The word has not changed yet`
				: `releases ${lock}`;
		case "B lock wait":
			return `finds ${lock} busy, and starts to wait`;
		case "E lock wait":
			return args.result === "gave up" ? `gives up on ${lock}` : `ends its wait for ${lock}`;
		case "B lock sleep":
			return `goes to sleep on ${lock}`;
		case "E lock sleep":
			return SLEEP_ENDINGS.get(args.result ?? "") ?? "wakes up";
		case "X wake wake":
			return (
				`wakes ${target.name}${args.ticket ? ", with a ticket" : ""}` +
				(args.inferred ? " (inferred from the word and the time)" : "")
			);
		case "X wake woken":
			return "runs again";
		case "i lock take":
			return `takes a unit of ${lock}`;
		case "i lock give":
			return `adds a unit to ${lock}`;
		case "i lock starving":
			return `has waited too long, and puts ${lock} in starvation mode`;
		case "i lock fed":
			return changed.has("starving")
				? `takes ${lock} out of starvation mode`
				: `goes on, with ${lock} in normal mode`;
		case "i lock handoff":
			return `hands ${lock} to the first waiter, without freeing it`;
		case "i lock ticket":
			return (
				`finds that it was handed ${lock}` +
				(changed.has("starving") ? ", and takes it out of starvation mode" : "")
			);
		case "i lock state":
			return changed.size
				? `changes ${lock}: ${listed([...changed.values()])}`
				: `updates the word of ${lock}`;
		case "i table enqueue":
			return (
				(target === recording.laneOf(event) ? "joins" : `puts ${target.name} in`) +
				` ${queue}, at the ${args.front ? "front" : "back"}`
			);
		case "i table dequeue":
			return args.why === "left"
				? `leaves ${queue}`
				: `takes ${target.name} out of ${queue}${reason}`;
		case "i table timeout":
			return "reaches its deadline";
		case "B fiber run":
			return `runs ${target.name}`;
		case "E fiber run":
			return "stops running a fiber";
		case "i thread exit":
			return "ends";
		case "i check step":
			return `${args.text}`;
		default:
			return `records “${name}”`;
	}
}

/** @param {Recording} recording @param {number} event */
export function describeEvent(recording, event) {
	if (event < 0) return "Nothing has happened yet.";
	const { kind, args } = recording.shape(event);

	if (kind === "i loss dropped")
		return `The ${args.from} dropped ${counted(args.count ?? 0, "event")} here.`;
	return `${recording.laneOf(event).name} ${action(recording, event)}.`;
}
