// The keys, and the list of them that `?` shows.
"use strict";

const keys = (() => {
	/** @typedef {[keys: string[], meaning: string, action?: (key: string) => unknown]} Binding */

	const NAMES = /** @type {Record<string, string>} */ ({ ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" });
	const help = /** @type {HTMLDialogElement} */ (element("help"));

	/** @param {number} share */
	function pan(share) {
		const shift = share * (layout.to - layout.from);

		timeline.show(layout.from + shift, layout.to + shift);
	}

	function fitChosen() {
		const mark = timeline.chosen();

		if (mark)
			timeline.fit(mark);
	}

	function graphChosen() {
		const mark = timeline.chosen();

		return timeline.chooseRange(mark?.duration ? [mark.time, mark.time + mark.duration] : [layout.from, layout.to]);
	}

	/** @type {Binding[]} */
	const anywhere = [
		[["/"], "Search the timeline", () => input("search").select()],
		[["n", "N"], "Go to the next or the previous match", key => navigate.toMatch(key === "n" ? "next" : "previous")],
		[["t"], "Go to the timeline", () => element("lanes").focus()],
		[["?"], "Show these keys", () => help.showModal()],
	];
	/** @type {Binding[]} */
	const onTimeline = [
		[["ArrowLeft", "ArrowRight"], "Choose the previous or the next mark of the row",
			key => navigate.along(key === "ArrowLeft" ? "previous" : "next")],
		[["ArrowUp", "ArrowDown"], "Choose a mark in the row above or below", key => navigate.across(key === "ArrowUp" ? -1 : 1)],
		[["w", "+", "="], "Zoom in at the chosen mark", () => timeline.zoom(2, timeline.centre())],
		[["s", "-"], "Zoom out", () => timeline.zoom(1 / 2, timeline.centre())],
		[["a", "d"], "Move to an earlier or a later time", key => pan(key === "a" ? -1 / 4 : 1 / 4)],
		[["PageUp", "PageDown"], "Scroll the lanes"],
		[["Enter"], "Zoom to the chosen mark", fitChosen],
		[["0"], "Show the whole trace", timeline.showAll],
		[["f"], "Make the flame graph of the chosen span, or else of the view", graphChosen],
		[["h"], "Go to the holder of the lock", navigate.toHolder],
		[["c"], "Copy the panel", panel.copy],
		[["Escape"], "Choose no mark and no range", () => [timeline.choose(undefined), timeline.chooseRange([])]],
	];
	/** @type {Binding[]} */
	const onFlame = [
		[["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"], "Move between frames"],
		[["Enter"], "Widen the frame; the top one goes back"],
	];

	/** @param {KeyboardEvent} event */
	function handle(event) {
		const bindings = [...anywhere, ...event.target === element("lanes") ? onTimeline : []];
		const action = bindings.find(binding => binding[0].includes(event.key))?.[2];

		if (!action || event.ctrlKey || event.metaKey || event.altKey || help.open ||
			event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement)
			return;
		event.preventDefault();
		inTurn(() => action(event.key));
	}

	const groups = { "Anywhere": anywhere, "On the timeline": onTimeline, "In the flame graph": onFlame };

	for (const [title, bindings] of Object.entries(groups)) {
		add(element("keys"), "h3", title);
		const list = add(element("keys"), "dl");

		for (const [names, meaning] of bindings) {
			const term = add(list, "dt");

			names.forEach(name => add(term, "kbd", NAMES[name] || name));
			add(list, "dd", meaning);
		}
	}
	addEventListener("keydown", handle);
	element("show-help").onclick = () => help.showModal();
	element("close-help").onclick = () => help.close();

	return { fitChosen, graphChosen };
})();
