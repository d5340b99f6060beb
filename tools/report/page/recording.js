// SPDX-License-Identifier: GPL-2.0-only OR MIT
import { Track } from "track";

/** A recording's events, and what replay.js finds in them. */
export class Recording {
	/** @param {Packed} packed */
	constructor({ metadata, shapes, events }) {
		this.metadata = metadata;
		this.locks = metadata.locks ?? [];
		this.keys = metadata.keys ?? [];
		this.countsSteps = metadata.clock === "steps";
		/** @type {Map<string, Lane>} */
		this.lanesById = new Map();
		/** @type {Lane[]} those with events, from the top */
		this.lanes = [];

		this.shapes = shapes.map(shape => ({
			...shape,
			args: shape.args ?? {},
			kind: `${shape.ph} ${shape.cat === "hold" ? "hold" : `${shape.cat} ${shape.name}`}`,
		}));
		this.shapeLanes = this.shapes.map(shape => this.lane(shape.pid, shape.tid));
		this.nameLanes();

		this.count = 0;
		this.shapeNumbers = new Uint32Array(events.length / 3);
		this.arrowIds = new Uint32Array(events.length / 3);
		this.times = new Float64Array(events.length / 3);
		this.unpack(events);
		this.end = Math.max((metadata.duration ?? 0) * 1000, this.times[this.count - 1] ?? 0, 1);

		// Each of these is sorted by starting event.
		/** @type {Span[]} */
		this.holds = [];
		/** @type {Span[]} waits for a busy lock, and other sleeps, such as on a condition */
		this.waits = [];
		/** @type {Span[]} */
		this.sleeps = [];
		/** @type {Span[]} from when a sleeper runs again until its next event */
		this.wakeups = [];
		/** @type {Span[]} the moments at which a unit of a semaphore is taken */
		this.takes = [];
		/** @type {QueueEntry[]} */
		this.queueEntries = [];
		/** @type {Arrow[]} */
		this.arrows = [];
		/** @type {number[]} the steps of a counterexample */
		this.steps = [];
		/** @type {number[][]} for each lock, the events that give its state */
		this.states = this.locks.map(() => []);
	}

	/** @param {number[]} events */
	unpack(events) {
		for (let i = 0, time = 0; i < events.length; i += 3) {
			time += events[i + 1];
			if (this.shapes[events[i]].ph === "M") continue;
			this.shapeNumbers[this.count] = events[i];
			this.arrowIds[this.count] = events[i + 2];
			this.times[this.count++] = time;
		}
		this.times = this.times.subarray(0, this.count);
	}

	/** Threads often share a name, and then their ids tell them apart. */
	nameLanes() {
		const named = new Map(
			this.shapes
				.filter(shape => shape.ph === "M" && shape.name === "thread_name")
				.map(shape => [this.lane(shape.pid, shape.tid), shape]),
		);
		const uses = new Map();

		for (const { args } of named.values()) uses.set(args.name, (uses.get(args.name) ?? 0) + 1);
		for (const [lane, { args, tid }] of named) {
			lane.isFiber = Boolean(args.fiber);
			if (args.name)
				lane.name = uses.get(args.name) > 1 ? `${args.name} ${tid}` : `${args.name}`;
		}
	}

	/**
	 * @param {number | undefined} pid
	 * @param {number | undefined} tid
	 */
	lane(pid, tid) {
		const id = `${pid}:${tid}`;
		const lane = this.lanesById.get(id) ?? {
			name: tid === undefined ? "The recorder" : `thread ${tid}`,
			isFiber: false,
			row: -1,
			marks: [],
			tracks: {
				running: new Track(),
				holding: new Track(),
				spinning: new Track(),
				asleep: new Track(),
			},
		};

		this.lanesById.set(id, lane);
		return lane;
	}

	/** @param {number} event */
	shape(event) {
		return this.shapes[this.shapeNumbers[event]];
	}

	/** @param {number} event */
	laneOf(event) {
		return this.shapeLanes[this.shapeNumbers[event]];
	}

	/**
	 * The lane that an event acts on, as a wake does.
	 * @param {number} event
	 */
	targetOf(event) {
		const { pid, args } = this.shape(event);

		return args.tid === undefined ? this.laneOf(event) : this.lane(args.pid ?? pid, args.tid);
	}

	/** @param {number} event */
	time(event) {
		return this.times[event] ?? this.end;
	}

	/**
	 * The last event up to `time`, or -1.
	 * @param {number} time
	 * @returns {number}
	 */
	eventAt(time) {
		return d3.bisectRight(this.times, time) - 1;
	}

	/** @param {Span} span */
	length(span) {
		return this.time(span.last) - this.time(span.first);
	}

	/**
	 * The lock that an event is about, or -1.
	 * @param {number} event
	 */
	lockOf(event) {
		const args = this.shape(event)?.args ?? {};

		return args.lock ?? this.keys[args.key ?? -1]?.lock ?? -1;
	}

	/**
	 * Where in the program a span began, if that was recorded.
	 * @param {Span} span
	 */
	siteOf(span) {
		return this.metadata.sites?.[this.shape(span.first).args.site ?? -1];
	}

	/**
	 * A lock that has only an address is known by the function that first used it.
	 * @param {number | undefined} lock
	 */
	lockName(lock) {
		const { name = "a lock", site = -1 } = this.locks[lock ?? -1] ?? {};
		const user = this.metadata.sites?.[site]?.function;

		return user ? `${name} of ${user}` : `${name}`;
	}

	/**
	 * Its name, and its kind unless the name says that.
	 * @param {number} lock
	 */
	lockTitle(lock) {
		const name = this.lockName(lock);
		const kind = this.locks[lock]?.kind ?? "";

		return name.includes(kind) ? name : `${name} (${kind})`;
	}
}
