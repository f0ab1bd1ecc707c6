// The mouse and the fingers on the timeline.
"use strict";

const gestures = (() => {
	const canvas = element("canvas");
	/** @type {PointerEvent | undefined} */
	let pointer;
	// The x at which the drag over a range began.
	/** @type {number | undefined} */
	let anchor;
	let [before, isTouch, wasRange] = [d3.zoomIdentity, false, false];

	/** @param {MouseEvent} event */
	function positionOf({ clientX, clientY }) {
		const { left, top } = canvas.getBoundingClientRect();

		return [clientX - left, clientY - top];
	}

	/** @param {number} x @param {number} y */
	function describe(x, y) {
		const [mark, lane, time] = [layout.markAt(x, y), layout.laneAt(y), layout.timeAt(x)];
		const level = lane && time <= lane.end ? lane.levels.filter(each => each[0] <= time).pop() : undefined;

		if (!lane || x < layout.gutter)
			return lane ? lane.name : "";
		if (level) {
			const value = level[time <= level[0] + level[1] ? 2 : 3];

			return `${lane.name}: ${lane.kind === "heap" ? formatSize(value) : value}`;
		}
		if (mark && mark.count > 1)
			return `${formatCount(mark.count)} marks, such as ${mark.name}\n${describeTime(mark)}\nClick to zoom in.`;
		return mark ? `${mark.name}\n${describeTime(mark)}\n${mark.fields}`.trim() : "";
	}

	/** It follows every drawing, since what is under the pointer may have moved. */
	function describePointer() {
		if (!pointer)
			return;
		const [x, y] = positionOf(pointer);

		showTip(y >= 0 && y <= layout.height ? describe(x, y) : "", pointer.clientX, pointer.clientY);
	}

	/** The view is kept as times, and D3 only says how far each step of a gesture went. */
	function follow() {
		const now = d3.event.transform;
		const timeAt = (/** @type {number} */ x) => layout.timeAt((x - now.x) / now.k * before.k + before.x);
		const scroller = element("lanes");

		if (now === d3.zoomIdentity)
			return;
		if (now.k === before.k) {
			const wanted = scroller.scrollTop + before.y - now.y;

			timeline.show(timeAt(layout.gutter), timeAt(layout.width));
			scroller.scrollTop = wanted;
			if (isTouch && Math.abs(wanted - scroller.scrollTop) >= 1)
				scrollBy(0, wanted - scroller.scrollTop);
		} else {
			const factor = now.k / before.k;

			timeline.zoom(factor, layout.timeAt((now.x - before.x * factor) / (1 - factor)));
		}
		before = now;
	}

	const zoom = d3.zoom().touchable(true).clickDistance(4)
		.filter(() => !d3.event.button && anchor === undefined)
		.on("zoom", follow)
		.on("end", () => {
			if (before !== d3.zoomIdentity) {
				before = d3.zoomIdentity;
				zoom.transform(d3.select(canvas), before);
			}
		});

	d3.select(canvas).call(zoom).on("dblclick.zoom", null).on("wheel.zoom", null);
	canvas.onpointerdown = event => {
		const [x, y] = positionOf(event);

		[isTouch, wasRange] = [event.pointerType === "touch", false];
		element("lanes").focus({ preventScroll: true });
		if (!event.button && (event.shiftKey || y < layout.AXIS)) {
			anchor = x;
			canvas.setPointerCapture(event.pointerId);
		}
	};
	canvas.onpointermove = event => {
		pointer = event.pointerType === "touch" ? undefined : event;
		if (anchor !== undefined)
			timeline.setRange([anchor, positionOf(event)[0]].map(x => layout.timeAt(x)));
		describePointer();
	};
	canvas.onpointerup = canvas.onpointercancel = event => {
		const ends = [anchor ?? 0, positionOf(event)[0]];

		wasRange = anchor !== undefined;
		anchor = undefined;
		if (wasRange)
			timeline.chooseRange(Math.abs(ends[0] - ends[1]) > 3 ? ends.map(x => layout.timeAt(x)) : []);
	};
	canvas.onpointerleave = () => {
		pointer = undefined;
		showTip("");
	};
	canvas.onclick = event => {
		const [x, y] = positionOf(event);
		const mark = wasRange ? undefined : layout.markAt(x, y, isTouch ? 12 : 3);

		if (mark && mark.count > 1)
			timeline.fit(mark);
		else if (mark)
			timeline.choose(mark);
		if (mark && mark.count === 1 && event.detail === 2)
			timeline.fit(mark);
	};
	// A plain wheel scrolls the lanes, and a sideways one moves in time.
	canvas.addEventListener("wheel", event => {
		if (event.ctrlKey || event.metaKey) {
			event.preventDefault();
			timeline.zoom(2 ** (-event.deltaY * (event.deltaMode ? 0.1 : 0.004)), layout.timeAt(positionOf(event)[0]));
		} else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
			event.preventDefault();
			timeline.show(layout.timeAt(layout.gutter + event.deltaX), layout.timeAt(layout.width + event.deltaX));
		}
	}, { passive: false });
	addEventListener("scroll", describePointer);

	return { describePointer };
})();
