// What html.c, page-reports.c and page-timeline.c write, and the part of D3 5 that the page uses.

/** An index into `texts`. */
type TextNumber = number;

/** Each period is its number, then a count; or for memory or a counter, the highest and the last value. */
interface Series { step: number; periods: number[][] }

type Mark = [kind: number, lane: number, depth: number, time: number, duration: number,
	name: TextNumber, fields: TextNumber, request?: number];

interface Flame {
	title: TextNumber;
	unit: TextNumber;
	total: number;
	/** The total of the baseline, if there is one. */
	before?: number;
	folded: number;
	isTelling: boolean;
	/** Parents come first and are counted from 1, since 0 is the whole. */
	nodes: [parent: number, name: TextNumber, total: number, before?: number][];
}

interface ReportTable {
	title: TextNumber;
	omitted: number;
	columns: [title: TextNumber, isNumber: number][];
	rows: [depth: number, ...cells: TextNumber[]][];
}

interface TraceReport { name: TextNumber; lines: TextNumber[]; tables: ReportTable[] }

/** Times are nanoseconds after `offset`, which is itself after the trace's first event. */
interface PageData {
	title: TextNumber;
	host: TextNumber;
	startMs: number;
	offset: number;
	duration: number;
	warnings: TextNumber[];
	reports: TraceReport[];
	flames: Flame[];
	memory: Series;
	lanes: { name: TextNumber; kind: "thread" | "requests" | "counter"; end: number; activity: Series }[];
	marks: Mark[];
	foldedLanes: number;
	foldedMarks: [losses: number, spans: number, ownEvents: number, libcEvents: number];
	droppedTexts: number;
	texts: string[];
}

declare namespace d3 {
	interface Scale {
		(value: number): number;
		domain(): number[];
		domain(values: number[]): Scale;
		range(values: number[]): Scale;
		invert(position: number): number;
		ticks(count: number): number[];
	}
	interface Transform {
		rescaleX(scale: Scale): Scale;
		scale(factor: number): Transform;
		translate(x: number, y: number): Transform;
	}
	interface Selection {
		call(behaviour: Zoom): Selection;
		on(name: string, listener: null): Selection;
	}
	interface Zoom {
		extent(corners: number[][]): Zoom;
		translateExtent(corners: number[][]): Zoom;
		scaleExtent(limits: number[]): Zoom;
		filter(accepts: () => boolean): Zoom;
		wheelDelta(amount: () => number): Zoom;
		on(name: string, listener: () => void): Zoom;
		scaleBy(selection: Selection, factor: number): void;
		transform(selection: Selection, transform: Transform): void;
	}
	const event: WheelEvent;
	const zoomIdentity: Transform;
	function hsl(hue: number, saturation: number, lightness: number): { toString(): string };
	function scaleLinear(): Scale;
	function select(element: Element): Selection;
	function zoom(): Zoom;
	function zoomTransform(element: Element): Transform;
}
