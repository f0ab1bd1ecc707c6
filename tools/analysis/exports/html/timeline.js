// The memory curve and the lanes of threads, requests and counters, on one canvas that draws only what is in view.
/* global d3, data, element, text, colourOf, formatCount, formatSize, formatDuration, showTip */
"use strict";

(() => {
	const [UNFINISHED, EVENT, LOSS] = [1, 2, 3];
	const [GUTTER, AXIS, STRIP, ROW, DEEPEST] = [210, 22, 9, 16, 24];
	const canvas = /** @type {HTMLCanvasElement} */ (element("timeline"));
	const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
	const scroller = element("lanes");
	const header = AXIS + (data.memory.periods.length ? 70 : 0);
	const colours = new Map([...new Set(data.marks.map(mark => mark[5]))].map(name => [name, colourOf(text(name))]));
	const lanes = data.lanes.map(lane => ({ ...lane, marks: /** @type {Mark[]} */ ([]), top: 0, rows: lane.kind === "counter" ? 2 : 1 }));
	/** Each request and its stages, in order of time. @type {Map<number, Mark[]>} */
	const requests = new Map();
	const whole = d3.scaleLinear().domain([0, Math.max(data.duration, 1)]);
	const zoom = d3.zoom().scaleExtent([1, Math.max(data.duration / 50, 1)]);
	let x = whole;
	let [width, height, fullHeight] = [0, 0, header];

	/** @param {Mark} mark */
	const rowOf = mark => Math.min(mark[2], DEEPEST - 1);

	/** @param {string} colour @param {number} from @param {number} to @param {number} top @param {number} size */
	function box(colour, from, to, top, size) {
		const left = Math.max(from, GUTTER);

		pen.fillStyle = colour;
		if (to >= GUTTER && from <= width)
			pen.fillRect(left, top, Math.max(Math.min(to, width) - left, 1), size);
	}

	/** @param {string} words @param {number} left @param {number} middle @param {number} room */
	function write(words, left, middle, room, colour = "#1d2430") {
		const letters = Math.floor(room / 6.7);

		pen.fillStyle = colour;
		if (letters >= 4)
			pen.fillText(words.length > letters ? `${words.slice(0, letters - 1)}…` : words, left, middle);
	}

	/** @param {Mark} mark @param {number} top @param {number} size */
	function drawMark(mark, top, size) {
		const [kind, , , time, duration, name] = mark;
		const [from, to, y] = [x(time), x(time + duration), top + STRIP + rowOf(mark) * ROW];
		const left = Math.max(from, GUTTER);

		if (kind === LOSS) {
			box("#d1242f", from - 1, from + 2, top, size);
		} else if (kind === EVENT) {
			box("#5d6878", from, from + 1, y + 4, ROW - 9);
		} else {
			box(colours.get(name) || "", from, to, y, ROW - 1);
			write(text(name), left + 3, y + ROW / 2, Math.min(to, width) - left - 4);
			if (kind === UNFINISHED)
				box("#1d2430", to - 2, to, y, ROW - 1);
		}
	}

	/** Returns the highest level. @param {Series} series @param {number} until @param {number} bottom @param {number} tall */
	function drawLevels({ step, periods }, until, bottom, tall) {
		const highest = Math.max(...periods.map(period => period[1]));
		const lowest = Math.min(0, ...periods.map(period => period[2]));
		const scale = tall / (Math.max(highest, 0) - lowest || 1);
		const zero = bottom + lowest * scale;

		periods.forEach(([number, most, last], index) => {
			const next = index + 1 < periods.length ? periods[index + 1][0] * step : until;
			const end = x((number + 1) * step);

			box("#54aeff", Math.floor(x(number * step)), Math.ceil(end), zero, -most * scale);
			box("#54aeff", Math.floor(end), Math.ceil(x(next)), zero, -last * scale);
		});
		return highest;
	}

	/** @param {Series} series @param {number} time */
	function levelAt({ step, periods }, time) {
		const number = Math.floor(time / step);
		const period = periods.filter(each => each[0] <= number).pop();

		return period && period[period[0] === number ? 1 : 2];
	}

	/** @param {Mark} from @param {Mark} to */
	function drawArrow(from, to) {
		const [y0, y1] = [from, to].map(mark => lanes[mark[1]].top - scroller.scrollTop + STRIP + (rowOf(mark) + 0.5) * ROW);
		const [x0, x1] = [x(lanes[from[1]].kind === "requests" ? from[3] : Math.min(from[3] + from[4], to[3])), x(to[3])];
		const angle = Math.atan2(y1 - y0, x1 - x0);

		pen.moveTo(x0, y0);
		pen.lineTo(x1, y1);
		for (const turn of [-0.4, 0.4]) {
			pen.moveTo(x1, y1);
			pen.lineTo(x1 - 7 * Math.cos(angle + turn), y1 - 7 * Math.sin(angle + turn));
		}
	}

	/** The arrows of narrow requests would hide the marks. */
	function drawArrows() {
		pen.save();
		pen.beginPath();
		pen.rect(GUTTER, 0, width, height);
		pen.clip();
		pen.beginPath();
		for (const marks of requests.values()) {
			const [from, to] = [x(marks[0][3]), x(marks[0][3] + marks[0][4])];

			if (to - from >= 40 && to >= GUTTER && from <= width)
				marks.slice(1).forEach((mark, index) => drawArrow(marks[index], mark));
		}
		pen.strokeStyle = "#8250df";
		pen.stroke();
		pen.restore();
	}

	/** @param {typeof lanes[0]} lane */
	function drawLane(lane) {
		const [top, size] = [lane.top - scroller.scrollTop, STRIP + lane.rows * ROW + 3];
		const { step, periods } = lane.activity;
		const busiest = Math.max(...periods.map(period => period[1]));

		if (top > height || top + size < header)
			return;
		if (lane.kind === "counter")
			write(`up to ${drawLevels(lane.activity, lane.end, top + size - 1, size - 5)}`, 6, top + 29, GUTTER - 10, "#5d6878");
		for (const [number, count] of lane.kind === "thread" ? periods : [])
			box(`rgba(9,105,218,${0.15 + 0.85 * count / busiest})`, x(number * step), x((number + 1) * step), top + 2, STRIP - 4);
		for (const mark of lane.marks)
			drawMark(mark, top, size);
		write(text(lane.name), 6, Math.min(Math.max(top, header) + 13, top + size - 9), GUTTER - 10);
		pen.fillStyle = "#e6eaef";
		pen.fillRect(0, top + size - 1, width, 1);
	}

	/** It goes under the marks, which may be no wider. @param {number[]} ticks @param {number} size */
	function drawGrid(ticks, size) {
		for (const tick of ticks)
			box("rgba(0,0,0,0.08)", x(tick), x(tick), 0, size);
	}

	/** @param {number[]} ticks */
	function drawHeader(ticks) {
		pen.fillStyle = "#f6f8fa";
		pen.fillRect(0, 0, width, header);
		drawGrid(ticks, header);
		const peak = drawLevels(data.memory, data.duration, header, header - AXIS - 6);

		if (data.memory.periods.length)
			write(`heap, up to ${formatSize(peak)}`, 6, AXIS + 13, GUTTER - 10);
		for (const tick of ticks)
			write(`+${formatDuration(data.offset + tick, ticks[1] - ticks[0] || 1)}`, x(tick) + 3, AXIS / 2, 130, "#5d6878");
	}

	function draw() {
		x = d3.zoomTransform(canvas).rescaleX(whole);
		const ticks = x.ticks((width - GUTTER) / 130);

		pen.clearRect(0, 0, width, height);
		drawGrid(ticks, height);
		lanes.forEach(drawLane);
		drawArrows();
		drawHeader(ticks);
		element("range").textContent = `${formatDuration(x.domain()[1] - x.domain()[0])} in view.`;
	}

	function resize() {
		height = Math.min(fullHeight, Math.max(300, Math.floor(innerHeight * 0.6)));
		scroller.style.height = canvas.style.height = `${height}px`;
		element("lanes-height").style.height = `${fullHeight - height}px`;
		width = scroller.clientWidth;
		[canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
		pen.scale(devicePixelRatio, devicePixelRatio);
		pen.font = "11px ui-monospace, monospace";
		pen.textBaseline = "middle";
		whole.range([GUTTER, width - 4]);
		zoom.extent([[GUTTER, 0], [width - 4, 0]]).translateExtent([[GUTTER, 0], [width - 4, 0]]);
		draw();
	}

	/** @param {MouseEvent} event */
	const laneAt = ({ offsetX, offsetY }) =>
		offsetY < header || offsetX < GUTTER ? undefined : lanes.filter(each => each.top <= offsetY + scroller.scrollTop).pop();

	/** The last that was drawn there. @param {MouseEvent} event */
	function markAt(event) {
		const [lane, offsetX, y] = [laneAt(event), event.offsetX, event.offsetY + scroller.scrollTop];

		return lane && lane.marks.filter(mark => offsetX >= x(mark[3]) - 2 && offsetX <= x(mark[3] + mark[4]) + 2 &&
			(mark[0] === LOSS || rowOf(mark) === Math.floor((y - lane.top - STRIP) / ROW))).pop();
	}

	/** @param {MouseEvent} event */
	function describe(event) {
		const mark = markAt(event);
		const [lane, time] = [laneAt(event), x.invert(event.offsetX)];
		const level = lane && lane.kind === "counter" && time <= lane.end ? levelAt(lane.activity, time) :
			event.offsetY < header ? levelAt(data.memory, time) : undefined;

		if (level !== undefined)
			return lane ? `${text(lane.name)}: ${level}` : `heap: ${formatSize(level)}`;
		if (!mark)
			return "";
		const length = mark[0] >= EVENT ? "" : mark[0] === UNFINISHED ? ", with no end" : `, for ${formatDuration(mark[4])}`;

		return `${text(mark[5])}\nat +${formatDuration(data.offset + mark[3], 1)}${length}\n${text(mark[6])}`.trim();
	}

	/** @param {Mark | undefined} mark */
	function zoomTo(mark) {
		if (!mark)
			return;
		const factor = Math.max(1, 0.8 * data.duration / Math.max(mark[4], 200));
		const centred = d3.zoomIdentity.translate((GUTTER + width - 4) / 2, 0).scale(factor);

		zoom.transform(d3.select(canvas), centred.translate(-whole(mark[3] + mark[4] / 2), 0));
	}

	function describeFolding() {
		const [losses, spans, ownEvents, libcEvents] = data.foldedMarks;
		/** @type {[number, string][]} */
		const parts = [[spans, "shorter spans"], [ownEvents + libcEvents, "single events"], [losses, "smaller losses"],
			[data.foldedLanes, "quieter threads"], [data.droppedTexts, "texts"]];
		const folded = parts.filter(part => part[0]).map(([count, what]) => `${formatCount(count)} ${what}`);

		return `The blue strips show how many events each thread had, and red lines mark losses. ${folded.length ?
			`Folded to keep this file small: ${folded.join(", ")}. For more detail, export a range with --begin and --end.` :
			"Nothing was folded."}`;
	}

	/** Links each request to its stages, and gives it the first row that is free. */
	function arrangeRequests() {
		const rowEnds = lanes.map(() => /** @type {number[]} */ ([]));

		for (const mark of data.marks.filter(each => each[7]).sort((one, other) => one[3] - other[3])) {
			const [ends, marks] = [rowEnds[mark[1]], requests.get(mark[7] || 0) || []];
			const free = ends.findIndex(end => end <= mark[3]);

			marks.push(mark);
			requests.set(mark[7] || 0, marks);
			if (lanes[mark[1]].kind === "requests") {
				mark[2] = free < 0 ? Math.min(ends.length, DEEPEST) : free;
				ends[mark[2]] = mark[3] + mark[4];
			}
		}
	}

	for (const series of [data.memory, ...lanes.map(lane => lane.activity)])
		series.periods.sort((one, other) => one[0] - other[0]);
	arrangeRequests();
	for (const mark of data.marks.sort((one, other) => one[0] - other[0] || other[4] - one[4])) {
		lanes[mark[1]].marks.push(mark);
		lanes[mark[1]].rows = Math.max(lanes[mark[1]].rows, rowOf(mark) + 1);
	}
	for (const lane of lanes) {
		lane.top = fullHeight;
		fullHeight += STRIP + lane.rows * ROW + 3;
	}
	// A plain wheel scrolls the lanes.
	zoom.filter(() => d3.event.type === "wheel" ? d3.event.ctrlKey || d3.event.metaKey : !d3.event.button)
		.wheelDelta(() => -d3.event.deltaY * (d3.event.deltaMode ? 0.1 : 0.004)).on("zoom", draw);
	d3.select(canvas).call(zoom).on("dblclick.zoom", null);
	canvas.onmousemove = event => showTip(event, describe(event));
	canvas.onmouseleave = event => showTip(event, "");
	canvas.ondblclick = event => zoomTo(markAt(event));
	element("zoom-in").onclick = () => zoom.scaleBy(d3.select(canvas), 4);
	element("zoom-out").onclick = () => zoom.scaleBy(d3.select(canvas), 1 / 4);
	element("zoom-reset").onclick = () => zoom.transform(d3.select(canvas), d3.zoomIdentity);
	element("folded").textContent = describeFolding();
	scroller.onscroll = draw;
	new ResizeObserver(resize).observe(element("folded"));
	resize();
})();
