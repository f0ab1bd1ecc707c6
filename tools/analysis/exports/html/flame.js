// The flame graph, with callers above.
/* global d3, data, element, text, add, colourOf, formatCount, formatSize, formatDuration, showTip */
"use strict";

(() => {
	/** @typedef {{name: string, total: number, before: number, parent?: Frame, children: Frame[]}} Frame */

	const ROW = 18;
	const NARROWEST = 0.001;
	const area = element("flame");
	const chooser = /** @type {HTMLSelectElement} */ (element("weight"));

	/** @param {Flame} flame */
	function treeOf(flame) {
		/** @type {Frame[]} */
		const frames = [{ name: "all", total: flame.total, before: flame.before ?? 0, children: [] }];

		for (const [parent, name, total, before = 0] of flame.nodes) {
			frames.push({ name: text(name), total, before, parent: frames[parent], children: [] });
			frames[parent].children.push(frames[frames.length - 1]);
		}
		return frames[0];
	}

	/** Both runs count, so that what has gone is still there to see. @param {Frame} frame */
	function widthOf(frame) {
		return frame.total + frame.before;
	}

	/** Red for more and blue for less, and deepest for what is new or has gone. @param {Frame} frame */
	function colourOfChange(frame) {
		const change = (frame.total - frame.before) / Math.max(frame.total, frame.before);

		return d3.hsl(change > 0 ? 0 : 215, change ? 0.85 : 0, 0.9 - 0.25 * Math.abs(change)).toString();
	}

	/** @param {Flame} flame @param {Frame} frame @param {number} depth @param {number} left @param {number} share */
	function drawFrame(flame, frame, depth, left, share) {
		const unit = text(flame.unit);
		const format = unit === "bytes" ? formatSize : unit === "count" ? formatCount : formatDuration;
		const isCompared = flame.before !== undefined;
		const change = frame.total - frame.before;
		const amount = isCompared ? `${change < 0 ? "-" : change ? "+" : ""}${format(Math.abs(change))}` : format(frame.total);
		const more = isCompared ? `from ${format(frame.before)} to ${format(frame.total)}` :
			`${(100 * frame.total / flame.total).toFixed(1)}% of all`;
		const box = add(area, "div", `${frame.name} (${amount})`);

		Object.assign(box.style, { top: `${depth * ROW}px`, left: `${left * 100}%`, width: `${share * 100}%` });
		box.style.background = isCompared ? colourOfChange(frame) : colourOf(frame.name);
		box.onmousemove = event => showTip(event, `${frame.name}\n${amount}, ${more}`);
		box.onclick = () => draw(flame, frame);
	}

	/**
	 * @param {Flame} flame @param {Frame} frame @param {number} depth @param {number} left @param {number} share
	 * @returns {number} The rows down to its deepest.
	 */
	function drawTree(flame, frame, depth, left, share) {
		let rows = depth + 1;

		drawFrame(flame, frame, depth, left, share);
		for (const child of frame.children) {
			const part = share * widthOf(child) / widthOf(frame);

			if (part >= NARROWEST)
				rows = Math.max(rows, drawTree(flame, child, depth + 1, left, part));
			left += part;
		}
		return rows;
	}

	/** @param {Flame} flame @param {Frame} widest */
	function draw(flame, widest) {
		const callers = [];

		for (let frame = widest.parent; frame; frame = frame.parent)
			callers.unshift(frame);
		area.textContent = "";
		callers.forEach((frame, depth) => drawFrame(flame, frame, depth, 0, 1));
		area.style.height = `${drawTree(flame, widest, callers.length, 0, 1) * ROW}px`;
		element("flame-note").textContent =
			(flame.before === undefined ? "" : "Red grew since the baseline, and blue shrank. Widths are the sum of both runs. ") +
			(flame.folded ? `Folded into their callers: ${formatCount(flame.folded)} of the narrowest frames.` : "");
	}

	function choose() {
		const flame = data.flames[chooser.selectedIndex];

		draw(flame, treeOf(flame));
	}

	for (const flame of data.flames)
		add(chooser, "option", text(flame.title));
	chooser.hidden = !data.flames.length;
	chooser.selectedIndex = Math.max(0, data.flames.findIndex(flame => flame.isTelling));
	chooser.onchange = choose;
	area.onmouseleave = event => showTip(event, "");
	if (data.flames.length)
		choose();
	else
		element("flame-note").textContent = "The trace has no spans and no stacks. To get stacks, record with --stacks or -e @cpu.";
})();
