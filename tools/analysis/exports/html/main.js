// Connects the controls, and shows the view that the address names.
"use strict";

(() => {
	const actions = {
		"zoom-in": () => timeline.zoom(4, timeline.centre()),
		"zoom-out": () => timeline.zoom(1 / 4, timeline.centre()),
		"zoom-reset": timeline.showAll,
		"next": () => navigate.toMatch("next"),
		"previous": () => navigate.toMatch("previous"),
		"fit": keys.fitChosen,
		"graph": () => keys.graphChosen().then(() => navigate.toSection("flame")),
		"to-holder": navigate.toHolder,
		"copy": panel.copy,
		"whole": () => timeline.chooseRange([]),
	};

	async function restore() {
		const section = [...document.querySelectorAll("section")].find(each => each.id === state.get("section"));

		input("search").value = state.get("search");
		timeline.highlight(search.termsOf(state.get("search")));
		tables.restore();
		await Promise.all([timeline.restore(), flame.restore()]);
		return section;
	}

	for (const [id, action] of Object.entries(actions))
		element(id).onclick = () => inTurn(action);
	for (const section of document.querySelectorAll("section")) {
		addButton(element("sections"), section.querySelector("h2")?.textContent || "", () => {
			navigate.toSection(section.id);
			section.focus({ preventScroll: true });
		}, "link");
		section.addEventListener("focusin", () => state.set("section", section.id === "overview" ? "" : section.id));
	}
	input("search").oninput = () => {
		state.set("search", input("search").value);
		timeline.highlight(search.termsOf(input("search").value));
		say("");
	};
	input("search").onkeydown = event => {
		const typed = input("search").value;

		if (event.key === "Enter")
			inTurn(() => navigate.toMatch(event.shiftKey ? "previous" : "next", typed));
	};
	element("folded").textContent = source.folded() ?
		`Folded to keep this file small: ${source.folded()}. \`lttctf view\` shows everything.` : "Nothing was folded.";
	addEventListener("unhandledrejection", event => say(event.reason.message));
	addEventListener("popstate", () => {
		state.read();
		restore().then(section => (section || document.body).scrollIntoView());
	});
	addEventListener("resize", timeline.resize);
	matchMedia("(prefers-color-scheme: dark)").addEventListener("change", timeline.resize);
	history.scrollRestoration = "manual";
	showOverview();
	timeline.resize();
	new ResizeObserver(timeline.resize).observe(element("folded"));
	restore().then(section => section?.scrollIntoView());
})();
