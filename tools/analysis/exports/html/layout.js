// Where times, lanes and rows are on the timeline's canvas.
"use strict";

const layout = {
	AXIS: 24,
	STRIP: 12,
	ROW: 17,
	LETTER: 6.7,
	width: 0,
	height: 0,
	fullHeight: 0,
	scroll: 0,
	/** Names are in a column at the left, or in a narrow window on a line of their own. */
	gutter: 0,
	nameHeight: 0,
	from: 0,
	to: Math.max(data.duration, 1),

	/** @param {number} width */
	arrange(width) {
		const longest = lanes.reduce((most, lane) => Math.max(most, lane.name.length), 16);

		this.width = width;
		this.gutter = width < 600 ? 0 : Math.round(Math.min(width / 5, longest * this.LETTER + 14));
		this.nameHeight = this.gutter ? 0 : 15;
		this.fullHeight = this.AXIS;
		for (const lane of lanes) {
			const rows = lane.kind === "heap" || lane.kind === "counter" ? 2 : Math.max(lane.rows - 1, 1);

			lane.top = this.fullHeight;
			lane.height = this.nameHeight + this.STRIP + rows * this.ROW + 3;
			this.fullHeight += lane.height;
		}
	},

	/** @param {number} time */
	x(time) {
		return this.gutter + (time - this.from) / (this.to - this.from) * (this.width - this.gutter);
	},

	/** @param {number} x */
	timeAt(x) {
		return this.from + (x - this.gutter) / (this.width - this.gutter) * (this.to - this.from);
	},

	// The top of a row.
	/** @param {Lane} lane @param {number} row */
	y(lane, row) {
		return lane.top - this.scroll + this.nameHeight + (row ? this.STRIP + (row - 1) * this.ROW : 1);
	},

	/** @param {number} row */
	rowHeight(row) {
		return row ? this.ROW - 1 : this.STRIP - 3;
	},

	visibleLanes(margin = 0) {
		return lanes.filter(lane => lane.top - this.scroll < this.height + margin &&
			lane.top + lane.height - this.scroll > this.AXIS - margin);
	},

	/** @param {number} y */
	laneAt(y) {
		return y < this.AXIS ? undefined : lanes.find(lane => y + this.scroll < lane.top + lane.height);
	},

	// The last that was drawn there, or else the nearest within reach.
	/** @param {number} x @param {number} y */
	markAt(x, y, reach = 3) {
		const lane = x < this.gutter ? undefined : this.laneAt(y);
		let found;

		for (const mark of lane ? lane.marks : []) {
			const top = this.y(mark.lane, mark.row);
			const distance = Math.max(0, this.x(mark.time) - x - 1, x - this.x(mark.time + mark.duration) - 1);

			if (distance <= reach && (mark.kind === LOSS || (y >= top && y <= top + this.rowHeight(mark.row) + 1)))
				[found, reach] = [mark, distance];
		}
		return found;
	},

	/** Round times since the trace's first event, as many as have room for their labels. */
	ticks() {
		const [from, to, room] = [data.offset + this.from, data.offset + this.to, this.width - this.gutter];
		let step = 1;

		for (let count = Math.max(1, Math.floor(room / 70)); count; count--) {
			step = Math.max(1, d3.tickStep(from, to, count));
			if (step / (to - from) * room >= formatTime(to, step).length * this.LETTER + 12)
				break;
		}
		return Array.from({ length: Math.floor(to / step) - Math.ceil(from / step) + 1 }, (_, index) => {
			const time = (Math.ceil(from / step) + index) * step;

			return { x: this.x(time - data.offset), label: formatTime(time, step, to) };
		});
	},
};
