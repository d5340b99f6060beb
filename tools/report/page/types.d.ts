// SPDX-License-Identifier: GPL-2.0-only OR MIT

// Debian packages no types for d3.
declare const d3: any;

// What `tutex report` puts in the page. docs/recording.md explains the fields.

interface Packed {
	metadata: Metadata;
	shapes: Shape[];
	/** Three numbers an event: its shape, the nanoseconds since the last, its arrow or 0. */
	events: number[];
}

interface Metadata {
	source: string;
	clock: string;
	duration?: number;
	command?: string[];
	kernel?: string;
	cpus?: number;
	backend?: string;
	emulated?: boolean;
	module?: boolean;
	ending?: { how: string; text?: string };
	dropped?: { library?: number; module?: number };
	buckets?: number;
	roots?: number;
	skipped?: number;
	contended?: boolean;
	locks?: { name: string; kind: string; idle?: boolean; site?: number }[];
	sites?: Site[];
	/** In each cycle, a lane waits for a lock that the next lane holds. */
	deadlocks?: { pid: number; tid: number; lock: number }[][];
	kinds?: Record<string, Field[]>;
	keys?: Key[];
	verdict?: { fault: string; text: string };
	sources?: Record<string, string>;
}

interface Site {
	function: string;
	file?: string;
	line?: number;
	source?: { first: number; lines: string[] };
	callers?: Site[];
}

interface Field {
	name: string;
	shift: number;
	width: number;
	values?: string[];
}

interface Key {
	name: string;
	table: string;
	slot: number;
	space?: string | number;
	offset?: string;
	priority?: number;
	lock?: number;
}

/** An event without its time. Events that differ only in time share one shape. */
interface Shape {
	/** Added by the page: "B lock wait". A hold's is "b hold" or "e hold", whatever its name. */
	kind: string;
	ph: string;
	cat?: string;
	name: string;
	id?: string;
	pid: number;
	tid: number;
	args: {
		name?: string;
		fiber?: boolean;
		lock?: number;
		site?: number;
		state?: string;
		read?: boolean;
		result?: string;
		pid?: number;
		tid?: number;
		ticket?: boolean;
		inferred?: boolean;
		key?: number;
		front?: boolean;
		why?: string;
		text?: string;
		file?: string;
		line?: number;
		fault?: boolean | string;
		from?: string;
		count?: number;
	};
}

// What the page computes from it. An event is named by its index, and times are in nanoseconds.

/** From event `first` until event `last`, which is the count of events if it never ends. */
interface Span {
	lane: Lane;
	lock: number;
	first: number;
	last: number;
}

/** A waiter's time in a key's queue, which has had waiters ever since event `since`. */
interface QueueEntry extends Span {
	key: number;
	front: boolean;
	since: number;
}

/** All the waits for one lock. They are idle if none of them is contention. */
interface LockWaits {
	lock: number;
	waits: Span[];
	longest: Span;
	total: number;
	isIdle: boolean;
}

interface Arrow {
	from: Lane;
	to: Lane;
	tail: number;
	head: number;
	inferred: boolean;
}

type Activity = "running" | "holding" | "spinning" | "asleep";

interface Bar {
	activity: Activity;
	height: number;
	fill: string;
	edge?: string;
	/** The colour of its label, and the words before the lock's name there. */
	label?: { colour: string; verb: string };
}

interface Command {
	key: string;
	alias?: string;
	label?: string;
	button?: string;
	help: string;
	run: () => void;
}

interface Lane {
	name: string;
	isFiber: boolean;
	row: number;
	tracks: Record<Activity, Track>;
	/** The events that get a marker in the lane. */
	marks: number[];
}

interface Queue {
	key: Key;
	waiters: Lane[];
	since: number;
}

type Recording = import("recording").Recording;
type Lanes = import("lanes").Lanes;
type Track = import("track").Track;
type View = import("view").View;
