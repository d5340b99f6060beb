// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The top of the page: what was recorded, and the main findings.
import { describeWait } from "highlights";
import { counted } from "format";

const MAX_HEADLINES = 3;

/** @param {Recording} recording */
function drawFacts({ metadata, count, lanes }) {
	const { command, source, backend, kernel, cpus, emulated, ending, dropped } = metadata;
	const subject = command?.join(" ") ?? (source === "check" ? "check" : "recording");
	const { library = 0, module = 0 } = dropped ?? {};
	const fibers = lanes.filter(lane => lane.isFiber).length;
	const lost = library + module;

	document.title = `tutex: ${subject}`;
	d3.select("#subject").text(subject);
	d3.select("#facts").text(
		[
			counted(lanes.length - fibers, "thread"),
			fibers && counted(fibers, "fiber"),
			counted(count, "event"),
			backend && `${backend} backend`,
			source === "record" && !metadata.module && "no futex table without the module",
			kernel && `Linux ${kernel}`,
			cpus && counted(cpus, emulated ? "emulated CPU" : "CPU"),
			emulated && "times are unreliable",
			ending?.text,
		]
			.filter(Boolean)
			.join(" · "),
	);
	d3.select("#warning").text(
		lost
			? `The recorder dropped ${counted(lost, "event")} ` +
					`(${library} of the library's, ${module} of the module's), ` +
					"so some waits, holds and queues here are missing or too long."
			: "",
	);
}

/** @param {{lead: string, rest: string}} words @param {any} button */
function drawHeadline({ lead, rest }, button = d3.select("#headlines").append("button")) {
	button.text("").append("b").text(lead);
	button.append("span").text(` ${rest}`);
	return button;
}

/** @param {View} view @param {Span[]} highlights */
function addWaitHeadlines(view, highlights) {
	const { recording } = view;
	const waits = highlights.slice(0, MAX_HEADLINES);
	const buttons = waits.map((wait, i) => {
		const { lead, rest } = describeWait(recording, wait);

		return drawHeadline({ lead: i ? lead : `The longest wait: ${lead}`, rest }).on("click", () =>
			view.selectWait(wait),
		);
	});
	// Any other wait gets a line while it is selected.
	const extraSlot = d3.select("#headlines").append("button").attr("aria-current", true);
	/** @type {Span | undefined} */
	let described;

	view.painters.push(() => {
		const { wait } = view;
		const isOther = wait && !waits.includes(wait);

		buttons.forEach((button, i) => button.attr("aria-current", waits[i] === wait));
		extraSlot.property("hidden", !isOther);
		if (isOther && wait !== described)
			drawHeadline(describeWait(recording, wait), extraSlot).on("click", () => view.selectWait(wait));
		described = wait;
	});
}

/**
 * Lists the main findings, and moves the view to the first.
 * @param {View} view
 * @param {Span[]} highlights
 */
export function addHeader(view, highlights) {
	const { recording } = view;
	const {
		steps,
		metadata: { verdict },
	} = recording;

	drawFacts(recording);
	if (verdict) {
		const fault =
			steps.find(step => recording.shape(step).args.fault) ?? steps[steps.length - 1];

		drawHeadline({ lead: `The fault: ${verdict.fault.replaceAll("-", " ")}.`, rest: verdict.text })
			.attr("aria-current", true)
			.on("click", () => view.visit(fault));
		view.visit(fault);
	} else if (highlights.length) {
		addWaitHeadlines(view, highlights);
		view.selectWait(highlights[0]);
	} else {
		drawHeadline(
			recording.count
				? { lead: "Nobody waited.", rest: "Every lock was free when it was wanted." }
				: {
						lead: "Nothing was recorded.",
						rest: "The program used none of tutex's locks.",
					},
		);
		view.visit(0);
	}
}
