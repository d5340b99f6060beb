// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The keys, their buttons and their help, from one table.
import { MARKS } from "paint";

/**
 * @param {View} view
 * @param {LockWaits[]} ranking
 * @returns {Command[]}
 */
function commands(view, ranking) {
	const { recording } = view;
	/** @param {number} event */
	const isInLane = event => recording.laneOf(event) === view.lane;
	/** @param {number} event */
	const isMarked = event =>
		recording.shape(event).ph === "i" && MARKS.has(recording.shape(event).name);
	/** @param {number} rows */
	const changeLane = rows => {
		view.selectLane(recording.lanes[(view.lane?.row ?? 0) + rows]);
		view.moveTo(view.time, view.event);
	};
	/** @param {number} screens */
	const scrub = screens => view.moveTo(view.time + screens * (view.to - view.from));
	const nextWait = () => {
		const next = ranking.findIndex(({ lock }) => lock === view.lock) + 1;

		if (ranking.length) view.selectWait(ranking[next % ranking.length].longest);
	};

	return [
		{
			key: "ArrowLeft",
			label: "←",
			button: "← Back",
			help: "The previous event",
			run: () => view.step(-1),
		},
		{
			key: "ArrowRight",
			label: "→",
			button: "Step →",
			help: "The next event",
			run: () => view.step(1),
		},
		{ key: "ArrowUp", label: "↑", help: "Choose the thread above", run: () => changeLane(-1) },
		{ key: "ArrowDown", label: "↓", help: "Choose the thread below", run: () => changeLane(1) },
		{
			key: "Shift ArrowLeft",
			label: "Shift ←",
			help: "That thread's previous event",
			run: () => view.step(-1, isInLane),
		},
		{
			key: "Shift ArrowRight",
			label: "Shift →",
			help: "That thread's next event",
			run: () => view.step(1, isInLane),
		},
		{ key: ",", help: "Move the cursor back", run: () => scrub(-0.02) },
		{ key: ".", help: "Move the cursor forward", run: () => scrub(0.02) },
		{ key: "<", help: "Pan to earlier times", run: () => view.pan((view.from - view.to) / 4) },
		{ key: ">", help: "Pan to later times", run: () => view.pan((view.to - view.from) / 4) },
		{ key: "Home", help: "The first event", run: () => view.visit(recording.steps[0] ?? 0) },
		{
			key: "End",
			help: "The last event",
			run: () =>
				view.visit(recording.steps[recording.steps.length - 1] ?? recording.count - 1),
		},
		{ key: "w", help: "The longest wait for the next lock", run: nextWait },
		{ key: "s", help: "The next starvation or handoff", run: () => view.step(1, isMarked) },
		{ key: "+", alias: "=", button: "+", help: "Zoom in", run: () => view.zoom(2) },
		{ key: "-", button: "−", help: "Zoom out", run: () => view.zoom(0.5) },
		{
			key: "0",
			button: "All",
			help: "Show the whole recording",
			run: () => view.show(0, recording.end),
		},
		{
			key: "?",
			button: "Keys",
			help: "List the keys",
			run: () => d3.select("#help").node().showModal(),
		},
	];
}

/**
 * False for the browser's own shortcuts, and for keys that scroll the page outside the lanes.
 * @param {KeyboardEvent} press
 */
function isPageShortcut({ key, ctrlKey, altKey, metaKey, target }) {
	const element = /** @type {Element} */ (target);

	if (ctrlKey || altKey || metaKey || element.closest("select, dialog")) return false;
	return !["ArrowUp", "ArrowDown"].includes(key) || element.id === "lanes";
}

/** @param {View} view @param {LockWaits[]} ranking */
export function addControls(view, ranking) {
	const all = commands(view, ranking);

	for (const { key, label = key, button, help, run } of all) {
		const row = d3.select("#help table").append("tr");

		row.append("th").text(label);
		row.append("td").text(help);
		if (button) {
			d3.select("#buttons")
				.append("button")
				.text(button)
				.attr("title", `${help} (${label})`)
				.on("click", run);
		}
	}
	addEventListener("keydown", press => {
		const name = press.shiftKey && press.key.length > 1 ? `Shift ${press.key}` : press.key;
		const command = all.find(({ key, alias }) => name === key || name === alias);

		if (command && isPageShortcut(press)) {
			press.preventDefault();
			command.run();
			view.changed();
		}
	});
	addEventListener("resize", () => view.changed());
}
