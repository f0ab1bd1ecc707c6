// The timeline's view, its chosen mark and its range.
"use strict";

const timeline = (() => {
	const SHORTEST_VIEW = 20;
	const scroller = element("lanes");
	const whole = Math.max(data.duration, SHORTEST_VIEW);
	/** @type {Mark | undefined} */
	let chosen;
	/** @type {number[]} */
	let range = [];
	let matches = search.compile([]);
	let [loaded, isLoading, isDue] = ["", false, false];

	/** There is one request at a time, and the latest view is the next. */
	async function load() {
		const near = layout.visibleLanes(layout.height / 2);
		const view = [layout.from, layout.to, layout.width - layout.gutter, near[0]?.number, near[near.length - 1]?.number];

		if (data.isServed && near.length && !isLoading && loaded !== view.join()) {
			[loaded, isLoading] = [view.join(), true];
			await source.load(view).finally(() => {
				isLoading = false;
				redraw();
			});
		}
	}

	function draw() {
		isDue = false;
		layout.scroll = scroller.scrollTop;
		load();
		paint.draw(chosen, range, matches);
		element("in-view").textContent = `${formatDuration(layout.to - layout.from)} in view`;
		scroller.setAttribute("aria-busy", String(isLoading));
		gestures.describePointer();
	}

	function redraw() {
		scroller.setAttribute("aria-busy", "true");
		if (!isDue)
			requestAnimationFrame(draw);
		isDue = true;
	}

	function resize() {
		layout.arrange(scroller.clientWidth);
		layout.height = Math.min(Math.max(layout.fullHeight, 120), Math.max(300, Math.floor(innerHeight * 0.65)));
		scroller.style.height = `${layout.height}px`;
		element("lanes-rest").style.height = `${Math.max(0, layout.fullHeight - layout.height)}px`;
		layout.arrange(scroller.clientWidth);
		paint.resize();
		draw();
	}

	/** @param {number} from @param {number} to */
	function show(from, to) {
		const length = Math.min(Math.max(to - from, SHORTEST_VIEW), whole);

		layout.from = Math.min(Math.max((from + to - length) / 2, 0), whole - length);
		layout.to = layout.from + length;
		state.set("view", length === whole ? [] : [layout.from, layout.to].map(Math.round));
		redraw();
	}

	// That time stays where it is.
	/** @param {number} factor @param {number} time */
	function zoom(factor, time) {
		factor = Math.min(factor, (layout.to - layout.from) / SHORTEST_VIEW);
		show(time - (time - layout.from) / factor, time + (layout.to - time) / factor);
	}

	/** @param {{time: number, duration: number}} stretch */
	function fit({ time, duration }) {
		const margin = duration ? duration / 6 : Math.min(whole / 200, (layout.to - layout.from) / 2);

		show(time - margin, time + duration + margin);
	}

	/** @param {Lane} lane */
	function scrollTo(lane, row = 0) {
		const top = layout.y(lane, row) + layout.scroll - scroller.scrollTop;

		if (top < layout.AXIS + layout.nameHeight || top > layout.height - 2 * layout.ROW)
			scroller.scrollTop += top - layout.height / 2;
	}

	/** @param {Mark | undefined} mark */
	function choose(mark) {
		chosen = mark;
		state.set("at", mark ? placeOf(mark) : []);
		panel.show(mark);
		redraw();
	}

	// Chooses it, and moves only as far as is needed to see it.
	/** @param {Mark} mark */
	function reveal(mark) {
		const half = (layout.to - layout.from) / 2;

		if (mark.time > layout.to || mark.time + mark.duration < layout.from)
			show(mark.time - half, mark.time + half);
		scrollTo(mark.lane, mark.row);
		choose(mark);
	}

	/** @param {number[]} times Two, or none. */
	function setRange(times) {
		range = times.map(time => Math.round(Math.min(Math.max(time, 0), whole))).sort((one, other) => one - other);
		redraw();
	}

	/** @param {number[]} times */
	function chooseRange(times) {
		setRange(times);
		state.set("range", range);
		return flame.restore();
	}

	async function restore() {
		const [[from = 0, to = whole], place] = [state.numbers("view", 2), state.numbers("at", 4)];

		show(from, to);
		setRange(state.numbers("range", 2));
		scroller.scrollTop = lanes[state.numbers("lane", 1)[0]]?.top - layout.AXIS || 0;
		const found = place.length ? await source.find({
			mode: "next", place: [place[0], place[1], place[2], place[3] - 1], terms: [`$lane=${place[1]}`, `$row=${place[2]}`],
		}) : undefined;

		choose(found && compareLists(placeOf(found), place) === 0 ? found : undefined);
		if (chosen)
			scrollTo(chosen.lane, chosen.row);
	}

	scroller.onscroll = () => {
		layout.scroll = scroller.scrollTop;
		const first = layout.laneAt(layout.AXIS)?.number;

		state.set("lane", first ? [first] : []);
		redraw();
	};

	return {
		show, zoom, fit, scrollTo, choose, reveal, setRange, chooseRange, restore, resize,
		chosen: () => chosen,
		showAll: () => show(0, whole),

		/** The middle of what is in view of the chosen mark, or else of the view. */
		centre() {
			const from = Math.max(chosen?.time ?? -Infinity, layout.from);
			const to = Math.min(chosen ? chosen.time + chosen.duration : Infinity, layout.to);

			return from <= to ? (from + to) / 2 : (layout.from + layout.to) / 2;
		},

		/** @param {string[]} terms */
		highlight(terms) {
			matches = search.compile(terms);
			redraw();
		},
	};
})();
