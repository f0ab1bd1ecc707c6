// Makes the tree of a flame graph from weighted stacks.
"use strict";

const flameTree = {
	// Takes from each frame what its callees weigh.
	/** @param {Weight[]} totals @returns {Weight[]} */
	selfWeights(totals) {
		/** @type {Map<Frame | undefined, Weight>} */
		const sums = new Map();

		for (const { frame, now, before } of totals) {
			const sum = sums.get(frame) || { frame, now: 0, before: 0 };

			sums.set(frame, { frame, now: sum.now + now, before: sum.before + before });
		}
		for (const { frame, now, before } of totals) {
			const caller = frame && sums.get(frame.parent);

			if (caller)
				Object.assign(caller, { now: Math.max(0, caller.now - now), before: Math.max(0, caller.before - before) });
		}
		return [...sums.values()];
	},

	// Calls from different lines of a function are merged.
	/** @param {Weight[]} weights @param {boolean} isBottomUp */
	make(weights, isBottomUp) {
		/** @type {(name: string, parent?: FlameNode) => FlameNode} */
		const makeNode = (name, parent) => ({ name, parent, now: 0, before: 0, places: new Map(), children: new Map() });
		const root = makeNode("all");

		for (const { frame, now, before } of weights.filter(weight => weight.now + weight.before)) {
			const chain = isBottomUp ? framesOf(frame) : framesOf(frame).reverse();
			let node = root;

			root.now += now;
			root.before += before;
			for (const { name, place } of chain) {
				const child = node.children.get(name) || makeNode(name, node);

				node.children.set(name, child);
				node = child;
				node.now += now;
				node.before += before;
				if (place)
					node.places.set(place, (node.places.get(place) || 0) + now + before);
			}
		}
		return root;
	},

	/**
	 * A frame inside another that matches does not count again.
	 * @param {FlameNode} node @param {(node: FlameNode) => boolean} matches @returns {number}
	 */
	weightOfMatches(node, matches) {
		return matches(node) ? node.now : [...node.children.values()].reduce((sum, child) => sum + this.weightOfMatches(child, matches), 0);
	},
};
