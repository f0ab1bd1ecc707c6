// The page's data, and the lanes, marks and frames that are made from it.
"use strict";

/** As enum mark_kind in timeline.h. */
const [SPAN, UNFINISHED, EVENT, LOSS, STATE, SAMPLE] = [0, 1, 2, 3, 4, 5];

/** @type {PageData} */
const data = JSON.parse(element("data").textContent || "");

/** @param {TextNumber} number */
function text(number) {
	return data.texts[number];
}

/** @type {Lane[]} */
const lanes = data.lanes.map(({ step = 0, periods = [], ...lane }, number) => {
	const busiest = Math.max(...periods.map(period => period[1]));
	const hasLevels = lane.kind === "heap" || lane.kind === "counter";

	periods.sort((one, other) => one[0] - other[0]);
	return {
		...lane, number, name: text(lane.name), process: text(lane.process), marks: [], top: 0, height: 0,
		levels: hasLevels ? periods.map(([at, highest, last]) => [at * step, step, highest, last]) : [],
		activity: hasLevels ? [] : periods.map(([at, count]) => [at * step, step, count / busiest]),
	};
});

/** @param {Tables} tables */
function decodeFrames({ frames, texts }) {
	/** @type {(Frame | undefined)[]} */
	const all = [undefined];

	for (const [parent, name, place] of frames)
		all.push({ parent: all[parent], name: texts[name], place: texts[place] });
	return all;
}

const pageFrames = decodeFrames(data);

/** @param {Tables & {marks?: StoredMark[]}} stored @returns {Mark[]} */
function decodeMarks(stored, frames = decodeFrames(stored)) {
	return (stored.marks || []).map(([kind, lane, row, time, duration, name, fields, stack, path, extras = {}]) => ({
		kind, row, time, duration, lane: lanes[lane], name: stored.texts[name], fields: stored.texts[fields],
		stack: frames[stack], path: frames[path], count: extras.count || 1, request: extras.request || 0,
		lock: stored.texts[extras.lock || 0], isWait: Boolean(extras.isWait), holder: lanes[extras.holder ?? -1],
		heldAfter: extras.heldAfter || 0,
	}));
}

// The innermost comes first.
/** @param {Frame | undefined} frame */
function framesOf(frame) {
	const chain = [];

	for (; frame; frame = frame.parent)
		chain.push(frame);
	return chain;
}

/** @param {Mark} mark @returns {Place} */
function placeOf(mark) {
	return [mark.time, mark.lane.number, mark.row, mark.kind];
}

/** @param {number[]} one @param {number[]} other */
function compareLists(one, other) {
	const at = one.findIndex((value, index) => value !== other[index]);

	return at < 0 ? 0 : one[at] - other[at];
}

/** @param {Mark} mark */
function isSpan(mark) {
	return mark.kind <= UNFINISHED;
}

// When it was and for how long.
/** @param {Mark} mark */
function describeTime(mark) {
	const length = formatDuration(mark.duration);

	return `at ${formatTime(data.offset + mark.time)}${mark.count > 1 ? `, over ${length}` :
		mark.kind === UNFINISHED ? `, with no end after ${length}` : mark.kind === SPAN || mark.kind === STATE ? `, for ${length}` : ""}`;
}
