// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The view is kept in the page's address, so that a link or a reload leads to the same moment.

/** Browsers limit how often a page may change its address. */
const DELAY_MS = 100;

/** @param {View} view */
function encode({ from, to, time, event, lane, lock, wait }) {
	return `#${Object.entries({ from, to, time, event, lane: lane?.row, lock, wait: wait?.first })
		.filter(([, value]) => value !== undefined)
		.map(([name, value]) => `${name}=${value}`)
		.join("&")}`;
}

/**
 * An address that does not fit this recording is ignored.
 * @param {View} view
 * @param {string} address
 */
function restore(view, address) {
	const { recording } = view;
	const { from, to, time, event, lane, lock, wait } = Object.fromEntries(
		[...new URLSearchParams(address.slice(1))].map(([name, value]) => [name, Number(value)]),
	);
	const isEvent = event === -1 || recording.times[event] <= time;

	if (!(isEvent && from < to && time <= recording.end)) return;
	view.selectLane(recording.lanes[lane]);
	view.moveTo(time, event, lock);
	view.wait = recording.waits.find(span => span.first === wait);
	view.show(from, to);
}

/** @param {View} view at its opening moment, which needs no address */
export function addAddress(view) {
	const opening = encode(view);
	let timer = 0;

	function save() {
		const address = encode(view);

		if (address !== (location.hash || opening)) history.replaceState(null, "", address);
	}

	restore(view, location.hash);
	addEventListener("hashchange", () => restore(view, location.hash || opening));
	view.painters.push(() => {
		clearTimeout(timer);
		timer = setTimeout(save, DELAY_MS);
	});
}
