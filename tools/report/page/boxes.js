// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The boxes and pointers that both tables are drawn with.
import { shortened } from "format";

export const KEY_WIDTH = 140;
export const BOX_HEIGHT = 28;
const MAX_WAITERS = 4;
const WAITER_SPACING = BOX_HEIGHT + 12;

/**
 * @param {any} svg
 * @param {string} kind
 * @param {string} text
 * @param {number[]} box x, y and width
 */
export function drawBox(svg, kind, text, [x, y, width]) {
	const group = svg.append("g").attr("class", kind).attr("transform", `translate(${x} ${y})`);

	group
		.append("rect")
		.attr("class", `box ${kind}`)
		.attr("width", width)
		.attr("height", BOX_HEIGHT)
		.attr("rx", kind === "waiter" ? BOX_HEIGHT / 2 : 0);
	group
		.append("text")
		.attr("class", "code")
		.attr("x", width / 2)
		.attr("y", 19)
		.attr("text-anchor", "middle")
		.text(shortened(text, Math.floor(width / 8.6)));
	group.append("title").text(text);
}

/** @param {any} svg @param {number[]} tail @param {number[]} head */
export function drawPointer(svg, [x0, y0], [x1, y1]) {
	svg.append("path").attr("class", "link").attr("d", `M${x0} ${y0}L${x1} ${y1}`);
	svg.append("path")
		.attr("d", "M0 0L-7 -4V4Z")
		.attr(
			"transform",
			`translate(${x1} ${y1}) rotate(${(Math.atan2(y1 - y0, x1 - x0) * 180) / Math.PI})`,
		);
}

/**
 * The height of a key with its waiters.
 * @param {Queue} queue
 */
export function queueHeight({ waiters }) {
	return BOX_HEIGHT + Math.min(waiters.length, MAX_WAITERS) * WAITER_SPACING;
}

/**
 * A key, and under it its waiters from the first on.
 * @param {any} svg
 * @param {Queue} queue
 * @param {number[]} corner
 * @param {number} chosenLock
 */
export function drawQueue(svg, { key, waiters }, [x, y], chosenLock) {
	const group = svg.append("g").attr("class", "queue");
	const names = waiters.slice(0, MAX_WAITERS).map(lane => lane.name);

	if (waiters.length > MAX_WAITERS)
		names[MAX_WAITERS - 1] = `${waiters.length - MAX_WAITERS + 1} more`;
	drawBox(group, key.lock === chosenLock ? "key chosen" : "key", key.name, [x, y, KEY_WIDTH]);
	names.forEach((name, i) => {
		const top = y + (i + 1) * WAITER_SPACING;

		drawPointer(
			group,
			[x + KEY_WIDTH / 2, top - WAITER_SPACING + BOX_HEIGHT],
			[x + KEY_WIDTH / 2, top],
		);
		drawBox(group, "waiter", name, [x + 12, top, KEY_WIDTH - 24]);
	});
}

/** @param {any} svg @param {string} text @param {number[]} place the middle of its baseline */
export function drawNote(svg, text, [x, y]) {
	return svg
		.append("text")
		.attr("class", "note")
		.attr("x", x)
		.attr("y", y)
		.attr("text-anchor", "middle")
		.text(text);
}

/**
 * Sizes a drawing to what is in it. It shrinks somewhat before it makes its panel scroll.
 * @param {any} svg
 */
export function fit(svg) {
	const { x, y, width, height } = svg.node().getBBox();

	svg.attr("viewBox", [x - 2, y - 2, width + 4, height + 4])
		.style("width", "100%")
		.style("max-width", `${width + 4}px`)
		.style("min-width", `${width * 0.7}px`);
}
