// Where marks come from: the page itself, or the server of `lttctf view`.
"use strict";

const source = (() => {
	const own = decodeMarks(data, pageFrames);
	const cut = own.filter(mark => mark.kind <= EVENT && mark.fields.endsWith("...")).length;

	// Narrow marks are drawn over wide ones, and rare events over frequent ones.
	/** @param {Mark[]} marks */
	function putInLanes(marks) {
		/** @type {Map<string, number>} */
		const counts = new Map();
		const crowding = (/** @type {Mark} */ mark) => mark.kind === EVENT ? counts.get(mark.name) || 0 : mark.duration;
		const layer = (/** @type {Mark} */ mark) => Number(mark.kind !== STATE && !isSpan(mark)) + Number(mark.kind === LOSS);

		for (const mark of marks)
			counts.set(mark.name, (counts.get(mark.name) || 0) + mark.count);
		for (const lane of lanes)
			lane.marks = [];
		for (const mark of marks.sort((one, other) => layer(one) - layer(other) || crowding(other) - crowding(one)))
			mark.lane.marks.push(mark);
	}

	/** @param {(string | number)[]} parts @returns {Promise<Answer>} */
	async function ask(...parts) {
		const response = await fetch(parts.map(encodeURIComponent).join("/")).catch(() => undefined);

		if (!response?.ok)
			throw new Error("lttctf view does not answer. If it has ended, run it again and open the address that it prints.");
		return response.json();
	}

	// Fills these lanes with what can be told apart at this width.
	/** @param {number[]} view from, to, pixels and two lanes */
	async function load(view) {
		const answer = await ask("marks", ...view.map(Math.round));

		putInLanes(decodeMarks(answer));
		for (const lane of lanes)
			lane.levels = [];
		for (const [lane, ...level] of answer.levels)
			lanes[lane].levels.push(level);
	}

	// The marks of a span's lane while it lasted, and perhaps others.
	/** @param {Mark} span */
	async function around({ time, duration, lane }) {
		return data.isServed ? decodeMarks(await ask("marks", time, time + duration, 16000, lane.number, lane.number)) : lane.marks;
	}

	/** @param {Query} query @returns {Promise<Mark | undefined>} */
	async function find(query) {
		if (!data.isServed)
			return search.best(own, query);
		return decodeMarks(await ask("find", query.mode, ...query.place.map(Math.round), `\n${query.terms.join("\n")}`))[0];
	}

	// Spans weigh their totals.
	/** @param {number} from @param {number} to @returns {Promise<RangeWeights>} */
	async function weigh(from, to) {
		if (data.isServed) {
			const answer = await ask("weights", from, to);
			const frames = decodeFrames(answer);
			const [samples, spans, waits] = [answer.samples, answer.spans, answer.waits]
				.map(list => list.map(([frame, now]) => ({ frame: frames[frame], now, before: 0 })));

			return { samples, spans, waits };
		}
		const inside = own.filter(mark => mark.time <= to && mark.time + mark.duration >= from);
		const overlap = (/** @type {Mark} */ mark) => Math.min(mark.time + mark.duration, to) - Math.max(mark.time, from);

		return {
			samples: inside.filter(mark => mark.kind === SAMPLE).map(mark => ({ frame: mark.stack, now: 1, before: 0 })),
			spans: inside.filter(mark => mark.path).map(mark => ({ frame: mark.path, now: overlap(mark), before: 0 })),
			waits: inside.filter(mark => mark.isWait).map(mark => ({ frame: mark.stack, now: overlap(mark), before: 0 })),
		};
	}

	/** What the file lacks, as "12 shorter spans, 3 events"; or "". */
	function folded() {
		const [losses, ownEvents, libcEvents, states, samples, spans] = data.foldedMarks || [0, 0, 0, 0, 0, 0];
		/** @type {[number, string][]} */
		const parts = [[spans, "shorter spans"], [ownEvents + libcEvents, "frequent events"], [states, "shorter states"],
			[samples, "samples"], [losses, "smaller losses"], [data.foldedLanes, "quieter lanes"], [cut, "ends of long fields"]];

		return parts.filter(part => part[0]).map(([count, what]) => `${formatCount(count)} ${what}`).join(", ");
	}

	putInLanes(own);
	return { own, load, around, find, weigh, folded };
})();
