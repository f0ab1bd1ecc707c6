// The ways to a mark: a search, a row of a report, a step, and a wait's holder.
"use strict";

const navigate = (() => {
	/** @type {Record<string, Place>} */
	const EDGES = { next: [-Number.MAX_SAFE_INTEGER, 0, 0, 0], previous: [Number.MAX_SAFE_INTEGER, 0, 0, 0] };
	const folding = source.folded() && " This file holds only a part of the trace; `lttctf view` has all of it.";

	/** @param {string} id */
	function toSection(id) {
		state.set("section", id);
		element(id).scrollIntoView();
	}

	function toTimeline() {
		state.remember();
		toSection("timeline");
		element("lanes").focus({ preventScroll: true });
	}

	/** @param {Mark} mark */
	function toMark(mark) {
		timeline.fit(mark);
		timeline.reveal(mark);
	}

	/** @param {"next" | "previous"} mode */
	async function toMatch(mode, typed = input("search").value) {
		const [terms, chosen] = [search.termsOf(typed), timeline.chosen()];

		if (!terms.length)
			return say("Type a name, a field such as id=7, a process or a path.");
		say("Searching…");
		const matches = search.compile(terms);
		const mark = (chosen && matches(chosen) && await source.find({ mode, place: placeOf(chosen), terms })) ||
			await source.find({ mode, place: EDGES[mode], terms });

		if (!mark)
			return say(`Nothing matches.${folding}`);
		const all = source.own.filter(matches);

		toSection("timeline");
		toMark(mark);
		say(all.length ? `Match ${formatCount(all.filter(each => compareLists(placeOf(each), placeOf(mark)) <= 0).length)} of ${
			formatCount(all.length)}.${folding}` : `A match ${describeTime(mark)}.`);
	}

	// The longest mark that matches, or the one at that time.
	/** @param {string[]} terms @param {number} [time] */
	async function markOfRow(terms, time) {
		/** @param {string[]} some */
		const find = some => source.find({ mode: time === undefined ? "longest" : "at", place: [time ?? 0, 0, 0, 0], terms: some });
		// Calls such as pthread_mutex_lock return their error.
		const returned = terms.map(term => term.replace(/^errno=/, "ret="));
		const mark = await find(terms) || (returned.join() === terms.join() ? undefined : await find(returned));

		if (mark || time === undefined)
			return mark;
		// A request is in no thread's lane, and a call on a descriptor has no path, so the exact time must tell.
		const named = await find(terms.filter(term => /^\$(name|pid)=/.test(term)));

		return named && [named.time, named.time + named.duration].includes(time) ? named : undefined;
	}

	/** @param {string[]} terms @param {number} [time] */
	async function toRow(terms, time) {
		say("Searching…");
		const mark = terms.length ? await markOfRow(terms, time) : undefined;
		const lane = lanes.find(each => each.kind === "counter" && terms.includes(`$name=${each.name.replace(/ \[\d+]$/, "")}`));

		if (!mark && !lane && time === undefined)
			return say(`The timeline has no span or event for this row.${folding}`);
		toTimeline();
		say(mark || lane || !terms.length ? "" : `This is the row's time, but its span is not here.${folding}`);
		if (mark)
			return toMark(mark);
		timeline.choose(undefined);
		if (time !== undefined)
			timeline.fit({ time, duration: 0 });
		if (lane)
			timeline.scrollTo(lane);
	}

	/** @param {NonNullable<ReportTable["subject"]>} subject */
	async function toSubject(subject) {
		if (text(subject.span))
			return toRow([`$name=${text(subject.span)}`, `$pid=${subject.pid}`], subject.time);
		const lane = lanes.find(each => each.pid === subject.pid && each.tid === subject.tid && each.end >= subject.time);

		toTimeline();
		timeline.choose(undefined);
		timeline.fit(subject);
		if (lane)
			timeline.scrollTo(lane);
		await timeline.chooseRange([subject.time, subject.time + subject.duration]);
	}

	// With nothing chosen, it starts at the edge of the view.
	/** @param {"next" | "previous"} mode */
	async function along(mode) {
		const chosen = timeline.chosen();
		const lane = layout.visibleLanes().find(each => each.marks.some(mark => mark.row));
		const mark = await source.find(chosen ?
			{ mode, place: placeOf(chosen), terms: [`$lane=${chosen.lane.number}`, `$row=${chosen.row}`] } :
			{ mode, place: [mode === "next" ? layout.from : layout.to, 0, 0, -1], terms: lane ? [`$lane=${lane.number}`, "$row=1"] : [] });

		say(mark ? "" : "There is no further mark in this row.");
		if (mark)
			timeline.reveal(mark);
	}

	// The mark of that row at that time, or else the nearest.
	/** @param {Lane} lane @param {number} row @param {number} time */
	async function nearest(lane, row, time) {
		/** @param {Query["mode"]} mode */
		const find = mode => source.find({ mode, place: [time, 0, 0, -1], terms: [`$lane=${lane.number}`, `$row=${row}`] });
		const covering = await find("at");
		const [earlier, later] = covering ? [covering] : [await find("previous"), await find("next")];

		return earlier && later ? (time - earlier.time - earlier.duration < later.time - time ? earlier : later) : earlier || later;
	}

	// To the next row that has any mark.
	/** @param {1 | -1} step */
	async function across(step) {
		const chosen = timeline.chosen();

		if (!chosen)
			return along("next");
		for (let [lane, row] = [chosen.lane, chosen.row + step]; lane; row += step) {
			const mark = row >= 0 && row < lane.rows && await nearest(lane, row, Math.round(timeline.centre()));

			if (mark)
				return timeline.reveal(mark);
			if (row < 0 || row >= lane.rows) {
				lane = lanes[lane.number + step];
				row = step > 0 ? -1 : lane?.rows;
			}
		}
	}

	/** To the innermost thing that the holder was doing while it kept the waiter waiting. */
	async function toHolder() {
		const wait = timeline.chosen();

		if (!wait?.holder)
			return say("The chosen mark waits for no known thread.");
		const time = Math.round(wait.time + (wait.heldAfter + wait.duration) / 2);

		state.remember();
		timeline.scrollTo(wait.holder);
		for (let row = wait.holder.rows; row--;) {
			const mark = await source.find({ mode: "at", place: [time, 0, 0, 0], terms: [`$lane=${wait.holder.number}`, `$row=${row}`] });

			if (mark)
				return timeline.reveal(mark);
		}
		say(`${wait.holder.name} was in no span then.`);
	}

	return { toSection, toMatch, markOfRow, toRow, toSubject, along, across, toHolder };
})();
