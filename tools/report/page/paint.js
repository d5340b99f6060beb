// SPDX-License-Identifier: GPL-2.0-only OR MIT
// How bars, signs and arrows look, for the lanes and for their legend.

/** @typedef {CanvasRenderingContext2D} Pen */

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

/** The events that get a sign, by name. */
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
export function penFor(canvas, width, height) {
	const pen = /** @type {Pen} */ (canvas.getContext("2d"));

	canvas.width = width * devicePixelRatio;
	canvas.height = height * devicePixelRatio;
	canvas.style.width = `${width}px`;
	canvas.style.height = `${height}px`;
	pen.scale(devicePixelRatio, devicePixelRatio);
	pen.font = "14px system-ui, sans-serif";
	pen.textBaseline = "middle";
	return pen;
}

/**
 * @param {Pen} pen
 * @param {Bar} bar
 * @param {number} x
 * @param {number} y its middle
 * @param {number} width
 */
export function paintBar(pen, { height, fill, edge }, x, y, width) {
	pen.fillStyle = fill;
	pen.fillRect(x, y - height / 2, width, height);
	if (edge) {
		pen.fillStyle = edge;
		pen.fillRect(x, y - height / 2, width, 1);
		pen.fillRect(x, y + height / 2 - 1, width, 1);
	}
}

/** @param {Pen} pen @param {string} name @param {number} x @param {number} y */
export function paintMark(pen, name, x, y) {
	pen.save();
	pen.translate(x, y);
	pen.beginPath();
	d3.symbol().type(MARKS.get(name)?.symbol).size(110).context(pen)();
	pen.strokeStyle = "white";
	pen.lineWidth = 3;
	pen.stroke();
	pen.fillStyle = COLOURS.alarm;
	pen.fill();
	pen.restore();
}

/** @param {Pen} pen @param {number[]} tail @param {number[]} head @param {boolean} dashed */
export function paintArrow(pen, [x0, y0], [x1, y1], dashed) {
	pen.save();
	pen.strokeStyle = COLOURS.ink;
	pen.fillStyle = COLOURS.ink;
	pen.lineWidth = 1.25;
	pen.setLineDash(dashed ? [4, 3] : []);
	pen.beginPath();
	pen.moveTo(x0, y0);
	pen.lineTo(x1, y1);
	pen.stroke();
	pen.translate(x1, y1);
	pen.rotate(Math.atan2(y1 - y0, x1 - x0));
	pen.fill(new Path2D("M1 0L-8 -4V4Z"));
	pen.restore();
}
