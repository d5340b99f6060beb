// SPDX-License-Identifier: GPL-2.0-only OR MIT
// A counterexample: the list of its steps, beside the source line of each.
import { place } from "format";

/**
 * Scrolls a list, and not the page, to one of its items.
 * @param {HTMLElement} list
 * @param {number} index
 * @param {boolean} isCurrent whether to mark it
 */
function reveal(list, index, isCurrent = true) {
	const item = list.children[index];

	list.querySelector("[aria-current]")?.removeAttribute("aria-current");
	if (!(item instanceof HTMLElement)) return;
	const top = item.offsetTop - list.scrollTop;

	if (isCurrent) item.setAttribute("aria-current", "true");
	if (top < 0 || top + item.offsetHeight > list.clientHeight)
		list.scrollTop += top - list.clientHeight / 2;
}

/** @param {View} view */
function drawSteps(view) {
	const { recording } = view;

	for (const step of recording.steps) {
		const { text, file, line, fault } = recording.shape(step).args;
		const lane = recording.laneOf(step);
		// Each thread has its own margin, so that a switch between them stands out.
		const item = d3
			.select("#steps ol")
			.append("li")
			.classed("fault", Boolean(fault))
			.style("--indent", Math.min(lane.row, 4))
			.on("click", () => view.visit(step));

		if (file) item.append("span").attr("class", "note").text(place(file, line));
		item.append("b").text(lane.name);
		item.append("span").text(` ${text}`);
	}
}

/**
 * The file of the last step that has one, with each thread beside its line.
 * @param {View} view
 */
function drawSource({ recording, describedEvent }) {
	const sources = new Map(Object.entries(recording.metadata.sources ?? {}));
	const placed = recording.steps.filter(step =>
		sources.has(recording.shape(step).args.file ?? ""),
	);
	const past = placed.filter(step => step <= describedEvent);
	const current = past[past.length - 1] ?? placed[0];
	const list = d3.select("#source ol");

	d3.select("#source").property("hidden", current === undefined);
	if (current === undefined) return;
	const { file = "", line = 0 } = recording.shape(current).args;

	d3.select("#source h2").text(file);
	list.selectAll("li")
		.data(`${sources.get(file)}`.trimEnd().split(/\r?\n/))
		.join("li")
		.text((/** @type {string} */ text) => text || " ");
	for (const [lane, { args }] of new Map(
		past.map(step => [recording.laneOf(step), recording.shape(step)]),
	)) {
		if (args.file === file)
			d3.select(list.node().children[(args.line ?? 0) - 1])
				.append("b")
				.text(`◀ ${lane.name}`);
	}
	reveal(list.node(), line - 1, current === describedEvent);
}

/** @param {View} view */
export function addCounterexample(view) {
	d3.select("#steps").property("hidden", false);
	drawSteps(view);
	view.painters.push(() => {
		drawSource(view);
		reveal(d3.select("#steps ol").node(), view.recording.steps.indexOf(view.describedEvent));
	});
}
