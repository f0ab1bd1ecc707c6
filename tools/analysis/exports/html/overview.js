// What the page opens on: the recording, its end, and the top findings.
"use strict";

function showOverview() {
	const [summary] = data.reports;
	const processes = summary.tables.find(table => table.columns.some(column => text(column[0]) === "END"));
	const column = processes ? processes.columns.findIndex(each => text(each[0]) === "END") : 0;
	const ends = (processes?.rows || []).filter(row => !row[0]).map(row => tables.textOf(tables.cellsOf(row)[column]));
	// A session may hold several programs.
	const known = [...new Set(ends)].filter(each => each !== "exec" && each !== "-");
	const isCounted = data.lost || data.overwritten;
	const isPartial = data.warnings.some(warning => text(warning).startsWith("this is partial"));
	const facts = element("facts");

	document.title = `${text(data.title)} - lttctf`;
	element("title").textContent = text(data.title);
	add(facts, "li", text(summary.lines[0]));
	add(facts, "li", isPartial && !isCounted ? "No loss was counted, but the answers are partial." :
		`${formatCount(data.lost)} lost${data.overwritten ? `, ${formatCount(data.overwritten)} overwritten` : ""}.`,
		isCounted || isPartial ? "bad" : "");
	add(facts, "li", !known.length ? "The trace does not say how the program ended." :
		`${ends.filter(each => each !== "exec").length > 1 ? "Programs ended" : "Ended"} with ${known.join(", ")}.`,
		known.some(end => end !== "exit 0") ? "bad" : "");
	add(facts, "li", `Recorded on ${text(data.host) || "an unknown host"} at ${new Date(data.startMs).toISOString()}.`, "faint");
	for (const warning of data.warnings)
		add(element("warnings"), "p", `Warning: ${text(warning)}`);
	for (const report of ["why", "cpu", "locks", "leaks"].flatMap(name => data.reports.filter(each => text(each.name) === name))) {
		const [name, table] = [text(report.name), report.hasData ? report.tables[0] : undefined];
		const card = add(element("findings"), "div", "", `${name} ${table ? "" : "empty"}`);

		addButton(add(card, "h3"), name, () => {
			state.remember();
			tables.open(name);
			navigate.toSection("reports");
			element("filter").focus({ preventScroll: true });
		}, "link").title = "Open the whole report";
		const headline = add(card, "p", `${text(report.lines[0])} `);

		if (table) {
			tables.addSubjectLink(headline, table);
			tables.addBrief(card, table, table.isProse ? 5 : 3);
		}
	}
}
