// Draws what is in view of the timeline.
"use strict";

const paint = (() => {
	const canvas = /** @type {HTMLCanvasElement} */ (element("canvas"));
	const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
	const INK = "#14181f";
	/** @type {Map<string, string>} */
	const colours = new Map();

	/** @param {string} key @param {() => string} make */
	function cached(key, make) {
		if (!colours.has(key))
			colours.set(key, make());
		return colours.get(key) || "";
	}

	// A colour of page.css.
	/** @param {string} name */
	const themed = name => cached(`--${name}`, () => getComputedStyle(canvas).getPropertyValue(`--${name}`));

	/** @param {Mark} mark */
	function colourOfMark(mark) {
		if (mark.kind === STATE)
			return themed(mark.name);
		if (mark.isWait || mark.kind === LOSS || mark.kind === SAMPLE)
			return themed(mark.isWait ? "wait" : mark.kind === LOSS ? "loss" : "text");
		if (mark.name.startsWith("libc:") || mark.name.startsWith("syscall:"))
			return themed(isSpan(mark) ? "call" : "faint");
		return isSpan(mark) ? cached(`s${mark.name}`, () => colourOf(mark.name)) : cached(`e${mark.name}`, () => colourOf(mark.name, 0.5));
	}

	/** @param {string} colour @param {number} from @param {number} to @param {number} top @param {number} size */
	function box(colour, from, to, top, size) {
		const left = Math.min(Math.max(from, layout.gutter), layout.width - 1);

		pen.fillStyle = colour;
		if (to >= layout.gutter && from <= layout.width)
			pen.fillRect(left, top, Math.max(Math.min(to, layout.width) - left, 1), size);
	}

	/** @param {string} words @param {number} left @param {number} middle @param {number} room @param {string} colour */
	function write(words, left, middle, room, colour) {
		const letters = Math.floor(room / layout.LETTER);

		pen.fillStyle = colour;
		if (letters >= 4)
			pen.fillText(words.length > letters ? `${words.slice(0, letters - 1)}…` : words, left, middle);
	}

	/** @param {Mark} mark @param {number} from @param {number} to */
	function drawMark(mark, from, to) {
		const [top, size, left] = [layout.y(mark.lane, mark.row), layout.rowHeight(mark.row), Math.max(from, layout.gutter)];
		const [colour, room] = [colourOfMark(mark), Math.min(to, layout.width) - left - 4];

		if (mark.kind === LOSS) {
			box(colour, from - 1, to + 2, top, mark.lane.height - layout.nameHeight);
		} else if (mark.kind === SAMPLE) {
			box(colour, from, to, top + size - 3, 3);
		} else if (mark.kind === EVENT) {
			box(colour, from - 1, to + 1, top + 3, size - 6);
		} else {
			box(colour, from, to - from > 3 ? to - 0.5 : to, top, size);
			if (isSpan(mark) && room > 0)
				write(mark.count > 1 ? "" : `${mark.isWait ? `wait for ${mark.lock}` : `${mark.name} ${mark.fields}`}`,
					left + 3, top + size / 2 + 1, room, INK);
			if (mark.kind === UNFINISHED)
				box(themed("text"), to - 2, to, top, size);
		}
	}

	// Returns the highest level.
	/** @param {Lane} lane */
	function drawLevels(lane) {
		const highest = lane.levels.reduce((most, level) => Math.max(most, level[2]), -Infinity);
		const lowest = lane.levels.reduce((least, level) => Math.min(least, level[3]), 0);
		const scale = (lane.height - layout.nameHeight - 5) / (Math.max(highest, 0) - lowest || 1);
		const zero = lane.top - layout.scroll + lane.height - 1 + lowest * scale;

		lane.levels.forEach(([time, duration, most, last], index) => {
			const [end, next] = [layout.x(time + duration), layout.x(lane.levels[index + 1]?.[0] ?? lane.end)];

			box(themed("level"), Math.floor(layout.x(time)), Math.ceil(end), zero, -most * scale);
			box(themed("level"), Math.floor(end), Math.ceil(next), zero, -last * scale);
		});
		return highest;
	}

	/** @param {Lane} lane @param {(mark: Mark) => boolean} matches */
	function drawLane(lane, matches) {
		const top = lane.top - layout.scroll;
		const room = (layout.gutter || layout.width) - 10;
		const peak = drawLevels(lane);
		const remark = lane.levels.length ? `up to ${lane.kind === "heap" ? formatSize(peak) : peak}` : "";

		for (const [time, duration, share] of lane.activity) {
			pen.globalAlpha = 0.15 + 0.85 * share;
			box(themed("level"), layout.x(time), layout.x(time + duration), layout.y(lane, 0) + 3, 4);
		}
		for (const mark of lane.marks) {
			if (mark.time > layout.to || mark.time + mark.duration < layout.from)
				continue;
			pen.globalAlpha = matches(mark) ? 1 : 0.3;
			drawMark(mark, layout.x(mark.time), layout.x(mark.time + mark.duration));
		}
		pen.globalAlpha = 1;
		if (layout.gutter) {
			write(lane.name, 6, Math.min(Math.max(top, layout.AXIS) + 13, top + lane.height - 9), room, themed("text"));
			write(remark, 6, top + 29, room, themed("faint"));
		} else {
			write(`${lane.name} ${remark}`, 4, top + 9, room, themed("text"));
		}
		pen.fillStyle = themed("line");
		pen.fillRect(0, top + lane.height - 1, layout.width, 1);
	}

	/** @param {string} colour @param {number} x0 @param {number} y0 @param {number} x1 @param {number} y1 */
	function drawArrow(colour, x0, y0, x1, y1) {
		const angle = Math.atan2(y1 - y0, x1 - x0);

		pen.beginPath();
		pen.moveTo(x0, y0);
		pen.lineTo(x1, y1);
		for (const turn of [-0.4, 0.4]) {
			pen.moveTo(x1, y1);
			pen.lineTo(x1 - 8 * Math.cos(angle + turn), y1 - 8 * Math.sin(angle + turn));
		}
		pen.strokeStyle = colour;
		pen.stroke();
	}

	/** @param {Mark} mark */
	const middleOf = mark => layout.y(mark.lane, mark.row) + layout.rowHeight(mark.row) / 2;

	// From a waiter to the holder.
	/** @param {Mark} mark @param {Lane} holder */
	function drawWait(mark, holder) {
		const x = Math.max(layout.x(mark.time + mark.heldAfter), layout.gutter) + 4;
		const side = holder.top < mark.lane.top ? holder.height - 4 : layout.nameHeight + 2;

		drawArrow(themed("holder"), x, middleOf(mark), x, holder.top - layout.scroll + side);
	}

	/** @param {Mark[]} marks A request and its stages. */
	function drawRequest(marks) {
		marks.sort((one, other) => one.time - other.time).slice(1).forEach((to, index) => {
			const from = marks[index];
			const start = from.lane.kind === "requests" ? from.time : Math.min(from.time + from.duration, to.time);

			drawArrow(themed("request"), layout.x(start), middleOf(from), layout.x(to.time), middleOf(to));
		});
	}

	// Arrows from narrow marks would hide the marks, so of those only the chosen one has any.
	/** @param {Mark} [chosen] */
	function drawArrows(chosen) {
		const isWide = (/** @type {Mark} */ mark) =>
			Math.min(layout.x(mark.time + mark.duration), layout.width) - Math.max(layout.x(mark.time), layout.gutter) >= 60;
		/** @type {Map<number, Mark[]>} */
		const requests = new Map();

		for (const mark of lanes.flatMap(lane => lane.marks.filter(each => each.count === 1 && (each.request || each.holder)))) {
			if (mark.request)
				requests.set(mark.request, [...requests.get(mark.request) || [], mark]);
			if (mark.holder && isSpan(mark) && isWide(mark))
				drawWait(mark, mark.holder);
		}
		for (const [request, marks] of requests) {
			if (request === chosen?.request || marks.some(isWide))
				drawRequest(marks);
		}
		if (chosen?.holder && chosen.time + chosen.duration >= layout.from)
			drawWait(chosen, chosen.holder);
	}

	/** @param {Mark} mark */
	function outline(mark) {
		const from = Math.max(layout.x(mark.time), -9);
		const to = Math.min(layout.x(mark.time + mark.duration), layout.width + 9);

		pen.strokeStyle = themed("text");
		if (to >= from)
			pen.strokeRect(from - 2, layout.y(mark.lane, mark.row) - 1, to - from + 4, layout.rowHeight(mark.row) + 2);
	}

	// A label that would be cut off is left out.
	/** @param {ReturnType<typeof layout.ticks>} ticks */
	function drawAxis(ticks) {
		pen.fillStyle = themed("raised");
		pen.fillRect(0, 0, layout.width, layout.AXIS);
		for (const { x, label } of ticks) {
			box(themed("faint"), x, x, 4, layout.AXIS - 4);
			if (x + 4 + pen.measureText(label).width <= layout.width)
				write(label, x + 4, layout.AXIS / 2, layout.width, themed("faint"));
		}
	}

	return {
		resize() {
			[canvas.width, canvas.height] = [layout.width * devicePixelRatio, layout.height * devicePixelRatio];
			canvas.style.height = `${layout.height}px`;
			pen.scale(devicePixelRatio, devicePixelRatio);
			Object.assign(pen, { font: "11px ui-monospace, monospace", textBaseline: "middle", lineWidth: 2 });
			colours.clear();
		},

		/** @param {Mark | undefined} chosen @param {number[]} range @param {(mark: Mark) => boolean} matches */
		draw(chosen, range, matches) {
			const ticks = layout.ticks();

			pen.clearRect(0, 0, layout.width, layout.height);
			for (const { x } of ticks)
				box(themed("line"), x, x, 0, layout.height);
			for (const lane of layout.visibleLanes())
				drawLane(lane, matches);
			pen.save();
			pen.beginPath();
			pen.rect(layout.gutter, 0, layout.width, layout.height);
			pen.clip();
			drawArrows(chosen);
			if (chosen)
				outline(chosen);
			pen.restore();
			drawAxis(ticks);
			if (range.length)
				box(themed("range"), layout.x(range[0]), layout.x(range[1]), 0, layout.height);
		},
	};
})();
