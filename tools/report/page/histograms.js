// SPDX-License-Identifier: GPL-2.0-only OR MIT
// A histogram of the waits for each lock. They share one axis, so that locks can be compared.
import { longest } from "highlights";
import { groupBy } from "state";
import { counted, duration } from "format";

const MAX_LOCKS = 6;
const BINS_PER_DECADE = 3;
const [WIDTH, HEIGHT] = [520, 84];

/** @param {number} nanoseconds */
function binOf(nanoseconds) {
	return Math.floor(BINS_PER_DECADE * Math.log10(Math.max(nanoseconds, 1)));
}

/**
 * @param {any} parent
 * @param {LockWaits} lockWaits
 * @param {any} x from bins to pixels
 * @param {View} view
 */
function drawHistogram(parent, { lock, waits, total, isIdle }, x, view) {
	const { recording } = view;
	const lengths = Float64Array.from(waits.map(wait => recording.length(wait))).sort();
	const bins = groupBy(waits, wait => binOf(recording.length(wait)));
	// One starved wait matters as much as a million quick ones, and must not vanish beside them.
	const height = d3
		.scaleLog()
		.domain([0.5, Math.max(...[...bins.values()].map(bin => bin.length))])
		.range([0, HEIGHT - 18]);
	const figure = parent.append("div");

	figure.append("b").text(recording.lockName(lock));
	figure
		.append("span")
		.attr("class", "note")
		.text(
			` ${duration(recording, total)}${isIdle ? " idle" : ""}` +
				` in ${counted(waits.length, "wait")}` +
				` · median ${duration(recording, d3.quantile(lengths, 0.5))}` +
				` · longest ${duration(recording, lengths[lengths.length - 1])}`,
		);
	const svg = figure
		.append("svg")
		.attr("viewBox", [0, 0, WIDTH, HEIGHT + 26])
		.attr("width", WIDTH)
		.style("max-width", "100%");
	const width = x(1) - x(0);
	/** @param {number} bin */
	const edgeOf = bin => duration(recording, 10 ** (bin / BINS_PER_DECADE));

	for (const [bin, members] of [...bins].sort(([a], [b]) => a - b)) {
		const top = HEIGHT - Math.max(height(members.length), 4);
		const show = () => view.selectWait(longest(recording, members));
		const bar = svg
			.append("g")
			.attr("class", "bin")
			.attr("transform", `translate(${x(bin)} 0)`)
			.attr("tabindex", 0)
			.attr("role", "button")
			.on("click", show)
			.on("keydown", () => d3.event.key === "Enter" && show());

		bar.append("title").text(
			`${counted(members.length, "wait")} of ${edgeOf(bin)} to ${edgeOf(bin + 1)}`,
		);
		bar.append("rect").attr("class", "target").attr("width", width).attr("height", HEIGHT);
		bar.append("rect")
			.attr("y", top)
			.attr("width", width - 2)
			.attr("height", HEIGHT - top);
		bar.append("text")
			.attr("class", "note")
			.attr("x", width / 2 - 1)
			.attr("y", top - 4)
			.attr("text-anchor", "middle")
			.text(d3.format(members.length < 1000 ? "d" : ".1s")(members.length));
	}
	svg.append("g")
		.attr("transform", `translate(0 ${HEIGHT})`)
		.call(
			d3
				.axisBottom(x)
				.tickValues(d3.range(x.domain()[0], x.domain()[1] + 1, BINS_PER_DECADE))
				.tickFormat(edgeOf),
		);
}

/** @param {View} view @param {LockWaits[]} ranking */
export function addHistograms(view, ranking) {
	const { recording } = view;
	const figures = d3.select("#waits .figures");
	const [low, high] = d3.extent(recording.waits, (/** @type {Span} */ wait) =>
		binOf(recording.length(wait)),
	);
	const x = d3
		.scaleLinear()
		.range([28, WIDTH - 28])
		.domain(
			[Math.floor(low / BINS_PER_DECADE), Math.floor(high / BINS_PER_DECADE) + 1].map(
				decade => decade * BINS_PER_DECADE,
			),
		);
	const first = ranking.slice(0, MAX_LOCKS);
	let extra = -1;

	d3.select("#waits").property("hidden", !ranking.length || recording.countsSteps);
	d3.select("#waits h2")
		.append("span")
		.attr("class", "note")
		.text(" (both scales are logarithmic)");
	for (const waits of first) drawHistogram(figures, waits, x, view);

	// Any other lock gets a histogram when it is chosen.
	const extraSlot = figures.append("div");

	view.painters.push(() => {
		const waits = ranking.find(({ lock }) => lock === view.lock);

		if (waits && view.lock !== extra && !first.includes(waits)) {
			extra = view.lock;
			drawHistogram(extraSlot.text(""), waits, x, view);
		}
	});
}
