// The panel that describes the chosen mark.
"use strict";

const panel = (() => {
	const area = element("details");
	const explained = data.reports.flatMap(report => report.tables).filter(table => table.subject);

	/** @param {HTMLElement} parent @param {string} title @param {string[]} lines */
	function addPart(parent, title, lines) {
		if (!lines.length)
			return;
		add(parent, "h4", title);
		add(parent, "pre", lines.join("\n"));
	}

	// `why` gives the part of a span that is inside the range.
	/** @param {Mark} mark */
	function explanationOf(mark) {
		return explained.find(({ subject }) => subject && text(subject.span) === mark.name && subject.pid === mark.lane.pid &&
			(mark.lane.kind === "requests" || subject.tid === mark.lane.tid) && subject.time === Math.max(mark.time, 0));
	}

	/** @param {Mark} span @param {Mark[]} marks */
	function sumsInside(span, marks) {
		/** @type {Map<string, number>} */
		const sums = new Map();

		for (const mark of marks) {
			const ns = Math.min(mark.time + mark.duration, span.time + span.duration) - Math.max(mark.time, span.time);
			const name = mark.isWait ? `waiting for ${mark.lock}` : mark.name;

			if (ns > 0 && mark.count === 1)
				sums.set(name, (sums.get(name) || 0) + ns);
		}
		return [...sums].sort((one, other) => other[1] - one[1]).slice(0, 8)
			.map(([name, ns]) => `${formatDuration(ns).padStart(7)}  ${name}`);
	}

	// For a span that `why` does not explain.
	/** @param {HTMLElement} parent @param {Mark} span */
	async function addInside(parent, span) {
		const all = await source.around(span);

		for (const [title, row] of /** @type {const} */ ([["Inside it", span.row + 1], ["Its thread was", 0]])) {
			const marks = all.filter(mark => mark.row === row && (isSpan(mark) || mark.kind === STATE));
			const isPartial = source.folded() || marks.some(mark => mark.count > 1);

			addPart(parent, `${title}${isPartial ? ", without the briefest" : ""}`, sumsInside(span, marks));
		}
	}

	/** @param {Mark} mark */
	function addCauses(mark) {
		const table = explanationOf(mark);

		if (table) {
			add(area, "h4", "Causes");
			tables.addBrief(area, table, Infinity);
		} else if (mark.lane.kind === "thread") {
			addInside(add(area, "div"), mark);
		}
	}

	/** @param {Mark | undefined} mark */
	function show(mark) {
		area.textContent = "";
		element("actions").hidden = !mark;
		element("to-holder").hidden = !mark?.holder;
		if (!mark) {
			add(area, "p", "Choose a span or an event to see its fields, its stack and its causes here.", "faint");
			return;
		}
		add(area, "h3", mark.name);
		add(area, "p", `${describeTime(mark)}, on ${mark.lane.name}`);
		addPart(area, "Lock", mark.lock ? [mark.lock, ...mark.holder ? [`held by ${mark.holder.name}`] : []] : []);
		addPart(area, mark.kind === STATE ? "In" : "Fields", mark.fields ? [mark.fields] : []);
		if (isSpan(mark))
			addCauses(mark);
		addPart(area, "Stack", framesOf(mark.stack).map(frame => `${frame.name} ${frame.place}`.trim()));
	}

	/** Where the clipboard is out of reach, the text is left selected. */
	async function copy() {
		try {
			await navigator.clipboard.writeText(area.innerText);
			say("Copied.");
		} catch {
			getSelection()?.selectAllChildren(area);
			say("Press Ctrl+C to copy the selected text.");
		}
	}

	return { show, copy };
})();
