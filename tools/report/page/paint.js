// SPDX-License-Identifier: GPL-2.0-only OR MIT
// How bars, markers and arrows look, for the lanes and for their legend.

/** @typedef {CanvasRenderingContext2D} Context */

const style = getComputedStyle(document.documentElement);

/** @type {Record<string, string>} */
export const COLOURS = Object.fromEntries(
	["ink", "faint", "rule", "holding", "spinning", "asleep", "alarm", "chosen"].map(name => [
		name,
		style.getPropertyValue(`--${name}`).trim(),
	]),
);

/**
 * In the order of painting. Each has its own height, so none depends on its colour, and a
 * lane that waits while it holds shows both.
 * @type {Bar[]}
 */
export const BARS = [
	{ activity: "running", height: 2, fill: COLOURS.faint },
	{
		activity: "holding",
		height: 28,
		fill: COLOURS.holding,
		label: { colour: "white", verb: "holds" },
	},
	{
		activity: "asleep",
		height: 18,
		fill: COLOURS.asleep,
		edge: COLOURS.holding,
		label: { colour: COLOURS.ink, verb: "asleep on" },
	},
	{ activity: "spinning", height: 10, fill: COLOURS.spinning },
];

/** The events that get a marker, by name. */
export const MARKS = new Map([
	["starving", { label: "starving", symbol: d3.symbolTriangle }],
	["handoff", { label: "hands over", symbol: d3.symbolDiamond }],
	["ticket", { label: "is handed", symbol: d3.symbolStar }],
	["fault", { label: "the fault", symbol: d3.symbolCross }],
]);

/**
 * Sizes a canvas for this screen, and clears it.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function contextFor(canvas, width, height) {
	const context = /** @type {Context} */ (canvas.getContext("2d"));

	canvas.width = width * devicePixelRatio;
	canvas.height = height * devicePixelRatio;
	canvas.style.width = `${width}px`;
	canvas.style.height = `${height}px`;
	context.scale(devicePixelRatio, devicePixelRatio);
	context.font = "14px system-ui, sans-serif";
	context.textBaseline = "middle";
	return context;
}

/**
 * @param {Context} context
 * @param {Bar} bar
 * @param {number} x
 * @param {number} y its middle
 * @param {number} width
 */
export function paintBar(context, { height, fill, edge }, x, y, width) {
	context.fillStyle = fill;
	context.fillRect(x, y - height / 2, width, height);
	if (edge) {
		context.fillStyle = edge;
		context.fillRect(x, y - height / 2, width, 1);
		context.fillRect(x, y + height / 2 - 1, width, 1);
	}
}

/** @param {Context} context @param {string} name @param {number} x @param {number} y */
export function paintMark(context, name, x, y) {
	context.save();
	context.translate(x, y);
	context.beginPath();
	d3.symbol().type(MARKS.get(name)?.symbol).size(110).context(context)();
	context.strokeStyle = "white";
	context.lineWidth = 3;
	context.stroke();
	context.fillStyle = COLOURS.alarm;
	context.fill();
	context.restore();
}

/**
 * @param {Context} context
 * @param {number[]} tail
 * @param {number[]} head
 * @param {boolean} dashed
 */
export function paintArrow(context, [x0, y0], [x1, y1], dashed) {
	context.save();
	context.strokeStyle = COLOURS.ink;
	context.fillStyle = COLOURS.ink;
	context.lineWidth = 1.25;
	context.setLineDash(dashed ? [4, 3] : []);
	context.beginPath();
	context.moveTo(x0, y0);
	context.lineTo(x1, y1);
	context.stroke();
	context.translate(x1, y1);
	context.rotate(Math.atan2(y1 - y0, x1 - x0));
	context.fill(new Path2D("M1 0L-8 -4V4Z"));
	context.restore();
}
