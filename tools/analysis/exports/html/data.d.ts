// What html.c and page-*.c write, what the scripts make of it, and the part of D3 5 that they use.

/** An index into `texts`. */
type TextNumber = number;
/** Counted from 1 in `frames`. 0 is none. */
type FrameNumber = number;

/** The page's data has these, and so has each answer of `lttctf view`. */
interface Tables {
	texts: string[];
	frames: [parent: FrameNumber, name: TextNumber, place: TextNumber][];
}

interface MarkExtras { count?: number; request?: number; lock?: TextNumber; isWait?: boolean; holder?: number; heldAfter?: number }

type StoredMark = [kind: number, lane: number, row: number, time: number, duration: number,
	name: TextNumber, fields: TextNumber, stack: FrameNumber, path: FrameNumber, extras?: MarkExtras];

interface StoredLane {
	name: TextNumber;
	process: TextNumber;
	kind: "heap" | "thread" | "requests" | "counter";
	pid: number;
	tid: number;
	rows: number;
	end: number;
	step?: number;
	/** Each is its number, then a count of marks, or else the highest and the last level. */
	periods?: number[][];
}

type Unit = "bytes" | "count" | "nanoseconds";
type StoredWeight = [frame: FrameNumber, now: number, before?: number];

interface StoredFlame {
	title: TextNumber;
	name: string;
	unit: Unit;
	isCompared: boolean;
	isTelling: boolean;
	totals: StoredWeight[];
	total: number;
	before: number;
	folded: number;
}

type Cell = TextNumber | [text: TextNumber, value: number];
type TableRow = [depth: number, terms: TextNumber[], ...cells: Cell[]];

interface ReportTable {
	title: TextNumber;
	isProse: boolean;
	subject?: { time: number; duration: number; pid: number; tid: number; span: TextNumber };
	columns: [title: TextNumber, type: "time" | "duration" | "bytes" | "number" | "text"][];
	rows: TableRow[];
	unchanged: number;
	omitted: number;
}

interface TraceReport { name: TextNumber; hasData: boolean; lines: TextNumber[]; tables: ReportTable[] }

/** Times are nanoseconds after `offset`, which is itself after the trace's first event. */
interface PageData extends Tables {
	title: TextNumber;
	host: TextNumber;
	startMs: number;
	isServed: boolean;
	lost: number;
	overwritten: number;
	offset: number;
	duration: number;
	warnings: TextNumber[];
	reports: TraceReport[];
	flames: StoredFlame[];
	lanes: StoredLane[];
	foldedLanes: number;
	marks?: StoredMark[];
	foldedMarks?: [losses: number, ownEvents: number, libcEvents: number, states: number, samples: number, spans: number];
}

interface Answer extends Tables {
	marks: StoredMark[];
	levels: [lane: number, ...level: Level][];
	samples: StoredWeight[];
	spans: StoredWeight[];
	waits: StoredWeight[];
}

interface Frame { parent?: Frame; name: string; place: string }
interface Weight { frame?: Frame; now: number; before: number }
interface RangeWeights { samples: Weight[]; spans: Weight[]; waits: Weight[] }
type Level = [time: number, duration: number, highest: number, last: number];

interface Lane {
	number: number;
	name: string;
	process: string;
	kind: StoredLane["kind"];
	pid: number;
	tid: number;
	rows: number;
	end: number;
	marks: Mark[];
	levels: Level[];
	activity: [time: number, duration: number, share: number][];
	top: number;
	height: number;
}

interface Mark {
	kind: number;
	lane: Lane;
	row: number;
	time: number;
	duration: number;
	name: string;
	fields: string;
	stack?: Frame;
	path?: Frame;
	/** Above 1 if it stands for marks that are too close to tell apart. */
	count: number;
	request: number;
	lock: string;
	isWait: boolean;
	holder?: Lane;
	heldAfter: number;
}

/** Marks are in this order. */
type Place = [time: number, lane: number, row: number, kind: number];

/** `at` is the mark that begins at the place's time, or else the longest that covers it. */
interface Query { mode: "next" | "previous" | "longest" | "at"; place: Place; terms: string[] }

interface Graph { name: string; title: string; unit: Unit; isCompared?: boolean; isTelling?: boolean; note: string; weights(): Weight[] }

interface FlameNode {
	name: string;
	now: number;
	before: number;
	places: Map<string, number>;
	parent?: FlameNode;
	children: Map<string, FlameNode>;
}

declare namespace d3 {
	interface Transform { k: number; x: number; y: number }
	interface Selection {
		call(behaviour: Zoom): Selection;
		on(name: string, listener: null): Selection;
	}
	interface Zoom {
		clickDistance(pixels: number): Zoom;
		touchable(is: boolean): Zoom;
		filter(accepts: () => boolean): Zoom;
		on(name: string, listener: () => void): Zoom;
		transform(selection: Selection, transform: Transform): void;
	}
	const event: MouseEvent & { transform: Transform };
	const zoomIdentity: Transform;
	function hsl(hue: number, saturation: number, lightness: number): { toString(): string };
	function select(element: Element): Selection;
	function tickStep(from: number, to: number, count: number): number;
	function zoom(): Zoom;
}
