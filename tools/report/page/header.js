// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The top of the page: what was recorded, and the main findings.
import { explainWait } from "highlights";
import { counted, duration } from "format";
import { openOn } from "state";

const MAX_HEADLINES = 3;

/** @param {Recording} recording */
function drawFacts(recording) {
	const { metadata, count, lanes } = recording;
	const { command, source, backend, kernel, cpus, emulated, ending, dropped } = metadata;
	const subject = command?.join(" ") ?? (source === "check" ? "check" : "recording");
	const { library = 0, module = 0 } = dropped ?? {};
	const fibers = lanes.filter(lane => lane.isFiber).length;
	const { skipped = 0 } = metadata;
	const lost = skipped ? module : library + module;

	document.title = `tutex: ${subject}`;
	d3.select("#subject").text(subject);
	d3.select("#facts").text(
		[
			counted(lanes.length - fibers, "thread"),
			fibers && counted(fibers, "fiber"),
			counted(count, "event"),
			skipped && `the first ${duration(recording, skipped * 1000)} were not kept`,
			backend && `${backend} backend`,
			source === "record" && !metadata.module && "no futex table without the module",
			kernel && `Linux ${kernel}`,
			cpus && counted(cpus, emulated ? "emulated CPU" : "CPU"),
			emulated && "times are unreliable",
			metadata.contended && "contended locks only",
			ending?.text,
		]
			.filter(Boolean)
			.join(" · "),
	);
	d3.select("#warning").text(
		lost
			? `The recorder dropped ${counted(library + module, "event")} ` +
					`(${library} of the library's, ${module} of the module's), ` +
					"so some waits, holds and queues here are missing or too long."
			: "",
	);
}

/** @param {{lead: string, rest: string}} words */
function drawHeadline({ lead, rest }) {
	const button = d3.select("#headlines").append("button");

	button.append("b").text(lead);
	button.append("span").text(` ${rest}`.trimEnd());
	return button;
}

/**
 * A headline for each deadlock. Returns the wait that the first leads to.
 * @param {View} view
 */
function addDeadlocks(view) {
	const { recording } = view;
	const cycles = (recording.metadata.deadlocks ?? []).slice(0, MAX_HEADLINES);

	return cycles.map(cycle => {
		const lanes = cycle.map(({ pid, tid }) => recording.lane(pid, tid));
		const clauses = cycle.map(
			({ lock }, i) =>
				`${lanes[i].name} waits for ${recording.lockName(lock)}, ` +
				`which ${lanes[(i + 1) % lanes.length].name} holds`,
		);
		// The wait that began last closed the cycle.
		const [wait] = cycle
			.flatMap(({ lock }) => openOn(recording.waits, lock, recording.count - 1))
			.filter(open => lanes.includes(open.lane))
			.sort((a, b) => b.first - a.first);

		drawHeadline({ lead: "A deadlock:", rest: `${clauses.join("; ")}.` })
			.attr("class", "alarm")
			.on("click", () => wait && view.selectWait(wait));
		return wait;
	})[0];
}

/**
 * Idle waits get a headline only if no lock was contended.
 * @param {View} view
 * @param {LockWaits[]} ranking
 */
function addRanking(view, ranking) {
	const { recording } = view;
	const contended = ranking.filter(({ isIdle }) => !isIdle).slice(0, MAX_HEADLINES);
	const shown = contended.length ? contended : [ranking[0]];

	for (const { lock, waits, longest, total, isIdle } of shown) {
		const length = duration(recording, recording.length(longest));
		const explanation = explainWait(recording, longest);
		const button = drawHeadline({
			lead:
				`${isIdle ? "No lock was contended. Idle on " : ""}${recording.lockTitle(lock)}: ` +
				`${duration(recording, total)} in ${counted(waits.length, "wait")}.`,
			rest: `Longest: ${longest.lane.name} waited ${length}. ${explanation}`,
		}).on("click", () => view.selectWait(longest));

		view.painters.push(() => button.attr("aria-current", view.lock === lock));
	}
}

/**
 * Lists the main findings, and moves the view to the first.
 * @param {View} view
 * @param {LockWaits[]} ranking
 */
export function addHeader(view, ranking) {
	const { recording } = view;
	const {
		steps,
		metadata: { verdict },
	} = recording;

	drawFacts(recording);
	if (verdict) {
		const fault =
			steps.find(step => recording.shape(step).args.fault) ?? steps[steps.length - 1];
		const lead = `The fault: ${verdict.fault.replaceAll("-", " ")}.`;

		drawHeadline({ lead, rest: verdict.text })
			.attr("aria-current", true)
			.on("click", () => view.visit(fault));
		view.visit(fault);
	} else if (ranking.length) {
		view.selectWait(addDeadlocks(view) ?? ranking[0].longest);
		addRanking(view, ranking);
	} else {
		drawHeadline(
			recording.count
				? { lead: "Nobody waited.", rest: "Every lock was free when it was wanted." }
				: {
						lead: "Nothing was recorded.",
						rest: "The program used no lock that tutex can see.",
					},
		);
		view.visit(0);
	}
}
