// The flame graph of the whole trace or of the timeline's range, with the root at the top.
"use strict";

const flame = (() => {
	const [ROW, NARROWEST] = [19, 0.002];
	const area = element("frames");
	const chooser = /** @type {HTMLSelectElement} */ (element("weight"));
	/** @type {Graph[]} */
	const ofWhole = data.flames.map(stored => ({
		...stored,
		title: text(stored.title),
		note: (stored.isCompared ? "Red grew since the baseline, and blue shrank. Widths are the sum of both runs. " : "") +
			(stored.folded ? `Folded into their callers: ${formatCount(stored.folded)} of the narrowest frames.` : ""),
		weights: () => flameTree.selfWeights([{ now: stored.total, before: stored.before },
			...stored.totals.map(([frame, now, before = 0]) => ({ frame: pageFrames[frame], now, before }))]),
	}));
	let graphs = ofWhole;
	/** @type {Map<FlameNode, HTMLElement>} */
	const boxes = new Map();

	// Both runs count, so that what has gone is still there to see.
	/** @param {FlameNode} node */
	const widthOf = node => node.now + node.before;
	/** @param {FlameNode} node */
	const childrenOf = node => [...node.children.values()].sort((one, other) => widthOf(other) - widthOf(one));
	// From under the root.
	/** @param {FlameNode} node @returns {FlameNode[]} */
	const pathOf = node => node.parent ? [...pathOf(node.parent), node] : [];

	/** @param {FlameNode} node */
	function isSought(node) {
		const sought = state.get("frame").trim().toLowerCase();

		return Boolean(sought && node.parent) && [node.name, ...node.places.keys()].some(part => part.toLowerCase().includes(sought));
	}

	// Red for more and blue for less, and deepest for what is new or has gone.
	/** @param {FlameNode} node */
	function colourOfChange(node) {
		const change = (node.now - node.before) / Math.max(node.now, node.before);

		return d3.hsl(change > 0 ? 0 : 215, change ? 0.85 : 0, 0.9 - 0.2 * Math.abs(change)).toString();
	}

	/** @param {Graph} graph @param {FlameNode} node */
	function describe({ unit, isCompared }, node) {
		const [change, all] = [node.now - node.before, pathOf(node)[0]?.parent || node];
		const places = [...node.places].sort((one, other) => other[1] - one[1]);
		const sign = change < 0 ? "-" : change ? "+" : "";
		const amount = isCompared ? sign + formatAmount(Math.abs(change), unit) : formatAmount(node.now, unit);
		const share = isCompared ? `from ${formatAmount(node.before, unit)} to ${formatAmount(node.now, unit)}` :
			`${(100 * node.now / all.now).toFixed(1)}% of all`;
		const lines = places.slice(0, 5).map(([place, weight]) => `\n${place} ${(100 * weight / widthOf(node)).toFixed(0)}%`);

		return {
			label: `${node.name} (${amount})${places.length ? ` ${places[0][0]}` : ""}`,
			detail: `${node.name}\n${amount}, ${share}${lines.join("")}`,
		};
	}

	/** @param {FlameNode} node @param {string} key */
	function neighbour(node, key) {
		const row = [...boxes.keys()].filter(each => boxes.get(each)?.style.top === boxes.get(node)?.style.top);

		return { ArrowUp: node.parent, ArrowDown: childrenOf(node).find(child => boxes.has(child)),
			ArrowLeft: row[row.indexOf(node) - 1], ArrowRight: row[row.indexOf(node) + 1] }[key];
	}

	/** @param {Graph} graph @param {FlameNode} node @param {number} depth @param {number} left @param {number} share */
	function addBox(graph, node, depth, left, share) {
		const { label, detail } = describe(graph, node);
		const box = addButton(area, label, () => {
			state.set("root", pathOf(node).map(each => each.name).join("\n"));
			draw()?.focus();
		});

		boxes.set(node, box);
		box.tabIndex = -1;
		Object.assign(box.style, { top: `${depth * ROW}px`, left: `${left * 100}%`, width: `${share * 100}%` });
		box.style.background = isSought(node) ? "var(--sought)" : graph.isCompared ? colourOfChange(node) : colourOf(node.name);
		box.onpointermove = event => showTip(event.pointerType === "touch" ? "" : detail, event.clientX, event.clientY);
		// Tab reaches one frame, and the arrow keys lead to the others.
		box.onfocus = () => {
			boxes.forEach(each => each.setAttribute("tabindex", each === box ? "0" : "-1"));
			element("frame-detail").textContent = detail.replace(/\n/g, " · ");
		};
		box.onkeydown = event => {
			if (event.key.startsWith("Arrow") && !event.altKey) {
				event.preventDefault();
				boxes.get(neighbour(node, event.key) || node)?.focus();
			}
		};
	}

	/**
	 * @param {Graph} graph @param {FlameNode} node @param {number} depth @param {number} left @param {number} share
	 * @returns {number} The rows down to its deepest.
	 */
	function addTree(graph, node, depth, left, share) {
		let rows = depth + 1;

		addBox(graph, node, depth, left, share);
		for (const child of childrenOf(node)) {
			const part = share * widthOf(child) / widthOf(node);

			if (part >= NARROWEST)
				rows = Math.max(rows, addTree(graph, child, depth + 1, left, part));
			left += part;
		}
		return rows;
	}

	/** Returns the box of the widest frame. */
	function draw() {
		const graph = graphs[chooser.selectedIndex];

		boxes.clear();
		area.textContent = element("frame-detail").textContent = area.style.height = "";
		element("bottom-up").setAttribute("aria-pressed", String(state.get("up") === "1"));
		if (!graph) {
			element("flame-note").textContent = graphs === ofWhole ?
				"The trace has no spans and no stacks. To get stacks, record with --stacks or -e @cpu." :
				"The range has no spans and no samples.";
			return undefined;
		}
		const root = flameTree.make(graph.weights(), state.get("up") === "1");
		const widest = state.get("root").split("\n").reduce((node, name) => node.children.get(name) || node, root);
		const callers = [root, ...pathOf(widest)].slice(0, -1);
		const found = flameTree.weightOfMatches(root, isSought);

		callers.forEach((node, depth) => addBox(graph, node, depth, 0, 1));
		area.style.height = `${addTree(graph, widest, callers.length, 0, 1) * ROW}px`;
		element("flame-note").textContent = (state.get("frame").trim() ?
			`Matching frames have ${formatAmount(found, graph.unit)}, or ${(100 * found / (root.now || 1)).toFixed(1)}% of all. ` :
			"") + graph.note;
		boxes.get(widest)?.setAttribute("tabindex", "0");
		return boxes.get(widest);
	}

	/** @param {number} from @param {number} to @returns {Promise<Graph[]>} */
	async function graphsOfRange(from, to) {
		const { samples, spans, waits } = await source.weigh(from, to);
		const [, , , , lacksSamples, lacksSpans] = data.foldedMarks || [];
		const note = lacksSpans || data.foldedLanes ? "The spans that this file lacks are not counted; `lttctf view` has them." : "";
		/** @type {Graph[]} */
		const all = [
			{ name: "cpu", title: "Processor samples", unit: "count", weights: () => samples,
				note: lacksSamples ? "This file holds only some of the samples; `lttctf view` has them all." : "" },
			{ name: "time", title: "Time in functions and spans", unit: "nanoseconds", note, weights: () => flameTree.selfWeights(spans) },
			{ name: "waited", title: "Time waited for locks", unit: "nanoseconds", note, weights: () => waits },
		];

		return all.filter(graph => graph.weights().some(weight => weight.now));
	}

	async function restore() {
		const [asked, range] = [state.get("range"), state.numbers("range", 2)];
		const found = range.length ? await graphsOfRange(range[0], range[1]) : ofWhole;

		if (asked !== state.get("range"))
			return;
		graphs = found;
		chooser.textContent = "";
		for (const graph of graphs)
			add(chooser, "option", graph.title);
		const named = graphs.findIndex(graph => graph.name === state.get("weight"));

		chooser.hidden = !graphs.length;
		chooser.selectedIndex = Math.max(0, named >= 0 ? named : graphs.findIndex(graph => graph.isTelling));
		input("frame").value = state.get("frame");
		element("whole").hidden = !range.length;
		element("flame-range").textContent = range.length ?
			`of ${formatDuration(Math.abs(range[1] - range[0]))} from ${formatTime(data.offset + range[0])}` : "of the whole trace";
		draw();
	}

	/** @param {string} key @param {string} value */
	function change(key, value) {
		state.set(key, value);
		state.set("section", "flame");
		if (key !== "frame")
			state.set("root", "");
		draw();
	}

	chooser.onchange = () => change("weight", graphs[chooser.selectedIndex].name);
	element("bottom-up").onclick = () => change("up", state.get("up") === "1" ? "" : "1");
	input("frame").oninput = () => change("frame", input("frame").value);
	area.onpointerleave = () => showTip("");

	return { restore };
})();
