// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The chosen lock: the fields of its word, and who holds it or waits for it.
import { fieldsAt, openAt, openOn } from "state";
import { listed } from "format";

/** The menu starts with this many locks. Another is added when the view selects it. */
const MENU_LENGTH = 200;

/** @param {Field & {value?: bigint}} field */
function shown({ value, values }) {
	const meaning = values?.[Number(value)];

	if (value === undefined) return "?";
	if (meaning) return `${value} ${meaning}`;
	return value >> 32n ? `0x${value.toString(16)}` : `${value}`;
}

/**
 * A word has its high bits on the left, as in a processor manual. A counterexample's lock is a
 * structure, with its fields in their order.
 * @param {any} figure
 * @param {View} view
 */
function drawWord(figure, { recording, lock, event, describedEvent }) {
	const before = fieldsAt(recording, lock, describedEvent - 1);
	const isWord = !recording.countsSteps;
	const fields = fieldsAt(recording, lock, event)
		.map((field, i) => ({ ...field, old: before[i].value ?? field.value }))
		.sort((a, b) => (isWord ? b.shift - a.shift : a.shift - b.shift));
	const word = figure.append("div").attr("class", "word");

	for (const field of fields) {
		const { name, shift, width, value, old } = field;
		const cell = word
			.append("div")
			.attr("class", "field")
			.classed("set", Boolean(value))
			.classed("changed", value !== old);

		cell.append("small").text(name);
		cell.append("b").text(shown(field));
		if (isWord) cell.append("small").text(width > 1 ? `${shift + width - 1}–${shift}` : shift);
	}
}

/** @param {any} figure @param {View} view */
function drawUsers(figure, { recording, lock, event }) {
	/** @param {Span[]} spans */
	const lanesIn = spans => openOn(spans, lock, event).map(span => span.lane);
	const awake = new Set(openAt(recording.wakeups, event).map(span => span.lane));
	const asleep = new Set(lanesIn(recording.sleeps).filter(lane => !awake.has(lane)));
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

/**
 * Goes to the lock's longest wait, or else to its first event.
 * @param {View} view
 * @param {LockWaits[]} ranking
 * @param {number} lock
 */
function selectLock(view, ranking, lock) {
	const { recording } = view;
	const wait = ranking.find(waits => waits.lock === lock)?.longest;
	/** @param {number} _ @param {number} event */
	const isAboutIt = (_, event) => recording.lockOf(event) === lock;

	view.lock = lock;
	if (wait) view.selectWait(wait);
	else view.visit(recording.shapeNumbers.findIndex(isAboutIt));
	view.changed();
}

/** @param {View} view @param {LockWaits[]} ranking */
export function addLock(view, ranking) {
	const { recording } = view;
	const figure = d3.select("#lock .figure");
	const menu = d3.select("#lock select").node();
	const worstFirst = new Set([...ranking.map(({ lock }) => lock), ...recording.locks.keys()]);
	/** @param {number} lock */
	const offer = lock => menu.add(new Option(recording.lockTitle(lock), `${lock}`));

	d3.select("#lock").property("hidden", !recording.locks.length);
	if (!recording.locks.length) return;
	[...worstFirst]
		.filter(lock => recording.locks[lock])
		.slice(0, MENU_LENGTH)
		.forEach(offer);
	menu.addEventListener("change", () => selectLock(view, ranking, Number(menu.value)));
	view.painters.push(() => {
		if (!menu.querySelector(`[value="${view.lock}"]`)) offer(view.lock);
		menu.value = view.lock;
		figure.text("");
		drawWord(figure, view);
		drawUsers(figure, view);
	});
}
