// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The chosen lock: the fields of its word, and who holds it or waits for it.
import { openAt, stateAt } from "state";
import { listed } from "format";

/** The menu starts with this many locks. Another is added when the view selects it. */
const MENU_LENGTH = 200;

/** @param {bigint | undefined} state @param {Field} field */
function valueOf(state, { shift, width }) {
	return state === undefined ? undefined : BigInt.asUintN(width, state >> BigInt(shift));
}

/**
 * The high bits are on the left, as in a processor manual.
 * @param {any} figure
 * @param {View} view
 */
function drawWord(figure, { recording, lock, event, describedEvent }) {
	const state = stateAt(recording, lock, event);
	const before = stateAt(recording, lock, describedEvent - 1);
	const fields = recording.metadata.kinds?.[recording.locks[lock].kind];
	const word = figure.append("div").attr("class", "word");

	for (const field of Array.isArray(fields) && fields.length
		? [...fields].sort((a, b) => b.shift - a.shift)
		: [{ name: "word", shift: 0, width: 64 }]) {
		const { name, shift, width } = field;
		const value = valueOf(state, field);
		const meaning = field.values?.[Number(value)];
		const cell = word
			.append("div")
			.attr("class", "field")
			.classed("set", Boolean(value))
			.classed("changed", before !== undefined && value !== valueOf(before, field));

		cell.append("small").text(name);
		cell.append("b").text(meaning ? `${value} ${meaning}` : `${value ?? "?"}`);
		if (fields) cell.append("small").text(width > 1 ? `${shift + width - 1}–${shift}` : shift);
	}
}

/** @param {any} figure @param {View} view */
function drawUsers(figure, { recording, lock, event }) {
	/** @param {Span[]} spans */
	const lanesIn = spans =>
		openAt(spans, event)
			.filter(span => span.lock === lock)
			.map(span => span.lane);
	const asleep = new Set(lanesIn(recording.sleeps));
	const users = {
		Holding: lanesIn(recording.holds),
		Spinning: lanesIn(recording.waits).filter(lane => !asleep.has(lane)),
		Asleep: [...asleep],
	};

	for (const [label, lanes] of Object.entries(users)) {
		const line = figure.append("p");

		line.append("b").text(`${label}: `);
		line.append("span").text(listed(lanes.map(lane => lane.name)) || "nobody");
	}
}

/** @param {View} view @param {Span[]} highlights */
export function addLock(view, highlights) {
	const { recording } = view;
	const figure = d3.select("#lock .figure");
	const menu = d3.select("#lock select").node();
	const worstFirst = new Set([...highlights.map(wait => wait.lock), ...recording.locks.keys()]);
	/** @param {number} lock */
	const offer = lock => menu.add(new Option(recording.lockTitle(lock), `${lock}`));

	d3.select("#lock").property("hidden", !recording.locks.length);
	if (!recording.locks.length) return;
	[...worstFirst]
		.filter(lock => recording.locks[lock])
		.slice(0, MENU_LENGTH)
		.forEach(offer);
	menu.addEventListener("change", () => {
		view.lock = Number(menu.value);
		view.changed();
	});
	view.painters.push(() => {
		if (!menu.querySelector(`[value="${view.lock}"]`)) offer(view.lock);
		menu.value = view.lock;
		figure.text("");
		drawWord(figure, view);
		drawUsers(figure, view);
	});
}
