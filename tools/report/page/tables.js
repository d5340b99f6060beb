// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The panels of the two tables.
import { fit } from "boxes";
import { drawBuckets } from "buckets";
import { queuesAt } from "state";
import { drawTreaps } from "treaps";
import { counted } from "format";

const MAX_KEYS = 100;

/**
 * At most MAX_KEYS queues: those in the chosen lock's slot first, then the lowest slots.
 * @param {Queue[]} queues
 * @param {number} lock
 */
function limitKeys(queues, lock) {
	const chosen = queues.find(queue => queue.key.lock === lock)?.key.slot;
	/** @param {Queue} queue */
	const rank = ({ key }) => (key.slot === chosen ? -1 : key.slot);

	return [...queues].sort((a, b) => rank(a) - rank(b)).slice(0, MAX_KEYS);
}

/** @param {View} view */
export function addTables(view) {
	const { recording } = view;
	const { buckets, roots } = recording.metadata;
	const panels = [
		{
			id: "#futex",
			tables: ["futex"],
			draw: drawBuckets,
			size: buckets && counted(buckets, "bucket"),
		},
		{
			id: "#treap",
			tables: ["sema", "library"],
			draw: drawTreaps,
			size: roots && counted(roots, "root"),
		},
	].filter(({ id, tables }) => {
		const isUsed = recording.keys.some(key => tables.includes(key.table));

		d3.select(id).property("hidden", !isUsed);
		return isUsed;
	});

	view.painters.push(() => {
		const all = queuesAt(recording, view.event);
		const chosenKeys = recording.keys.filter(key => key.lock === view.lock);

		for (const { id, tables, draw, size } of panels) {
			const figure = d3.select(`${id} .figure`);
			const old = figure.selectAll(":scope > *");
			const queues = all.filter(queue => tables.includes(queue.key.table));
			const waiters = d3.sum(queues.map(queue => queue.waiters.length));

			figure
				.append("p")
				.attr("class", "note")
				.text(
					[
						size,
						waiters
							? `${counted(waiters, "waiter")} on ${counted(queues.length, "key")}`
							: "nobody waits here now",
						queues.length > MAX_KEYS && `${MAX_KEYS} keys drawn`,
					]
						.filter(Boolean)
						.join(" · "),
				);
			if (queues.length)
				figure.append("svg").call(draw, limitKeys(queues, view.lock), view).call(fit);
			// Only now, since a panel that is empty for a moment loses its scroll position.
			old.remove();
			d3.select(id).classed("aside", !chosenKeys.some(key => tables.includes(key.table)));
		}
	});
}
