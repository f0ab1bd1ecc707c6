// Finds marks among those that the page holds. mark-search.c does the same for `lttctf view`.
//
// A mark must match every term. `id=777` is a field with that value, and a word without `=` may be any
// part of a name, of the fields, or of the name of the lane, the process or the lock, in any case.
// `$name`, `$pid`, `$tid`, `$lock`, `$holder` (a tid), `$lane` and `$row` must equal their value, and
// `$at` must be the function or the FILE:LINE of some frame of the stack.
"use strict";

const search = (() => {
	/** @type {Record<string, (mark: Mark, value: string) => boolean>} */
	const properties = {
		$name: (mark, value) => mark.name === value || mark.name.endsWith(`:${value}`),
		$pid: (mark, value) => mark.lane.pid === Number(value),
		$tid: (mark, value) => mark.lane.tid === Number(value),
		$lane: (mark, value) => mark.lane.number === Number(value),
		$row: (mark, value) => mark.row === Number(value),
		$lock: (mark, value) => mark.lock === value,
		$holder: (mark, value) => mark.holder?.tid === Number(value),
		$at: (mark, value) => framesOf(mark.stack).some(frame => frame.name === value || frame.place === value),
	};

	/** @param {string} term @returns {(mark: Mark) => boolean} */
	function compileTerm(term) {
		const equals = term.indexOf("=");
		const [key, value, lower] = [term.slice(0, equals), term.slice(equals + 1), term.toLowerCase()];

		if (equals <= 0)
			return mark => [mark.name, mark.fields, mark.lane.name, mark.lane.process, mark.lock]
				.some(part => part.toLowerCase().includes(lower));
		if (key.startsWith("$") && properties[key])
			return mark => properties[key](mark, value);
		return mark => mark.fields.includes(value) && [term, `${key}="${value}"`].some(form => `, ${mark.fields},`.includes(`, ${form},`));
	}

	/** @param {string[]} terms */
	function compile(terms) {
		const tests = terms.map(compileTerm);

		return (/** @type {Mark} */ mark) => tests.every(test => test(mark));
	}

	// The lowest is the best.
	/** @param {Query} query @param {Mark} mark @returns {number[] | undefined} */
	function rankOf({ mode, place }, mark) {
		const own = placeOf(mark);

		if (mode === "next")
			return compareLists(own, place) > 0 ? own : undefined;
		if (mode === "previous")
			return compareLists(own, place) < 0 ? own.map(part => -part) : undefined;
		if (mode === "at" && (mark.time > place[0] || mark.time + mark.duration < place[0]))
			return undefined;
		return [Number(mode === "at" && mark.time !== place[0]), Number(mark.kind === STATE), -mark.duration, mark.time];
	}

	/** @param {Mark[]} marks @param {Query} query */
	function best(marks, query) {
		const matches = compile(query.terms);
		let [found, lowest] = [/** @type {Mark | undefined} */ (undefined), [Infinity]];

		for (const mark of marks) {
			const rank = rankOf(query, mark);

			if (rank && compareLists(rank, lowest) < 0 && matches(mark))
				[found, lowest] = [mark, rank];
		}
		return found;
	}

	// Spaces part the terms, except inside quotes or around `=`.
	/** @param {string} typed */
	function termsOf(typed) {
		return (typed.replace(/\s*==?\s*/g, "=").match(/(?:[^\s"]|"[^"]*"?)+/g) || []).map(term => term.replace(/"/g, "")).filter(Boolean);
	}

	return { compile, best, termsOf };
})();
