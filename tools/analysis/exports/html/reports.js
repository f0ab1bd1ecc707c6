// The reports' tables, one report at a time.
/* global data, element, text, add, formatCount */
"use strict";

(() => {
	const area = element("report");
	const tabs = data.reports.map(report => add(element("tabs"), "button", text(report.name)));

	/** @param {ReportTable} table */
	function drawTable(table) {
		if (text(table.title))
			add(area, "h3", text(table.title));
		const grid = add(area, "table");
		const titles = add(grid, "tr");

		for (const [title, isNumber] of table.columns)
			add(titles, "th", text(title)).className = isNumber ? "number" : "";
		for (const [depth, ...cells] of table.rows) {
			const row = add(grid, "tr");

			cells.forEach((cell, column) => {
				add(row, "td", text(cell)).className = table.columns[column][1] ? "number" : "";
			});
			/** @type {HTMLElement} */ (row.lastChild).style.paddingLeft = `${2 * Math.min(depth, 40)}ch`;
		}
		if (table.omitted)
			add(area, "p", `… and ${formatCount(table.omitted)} more`).className = "faint";
	}

	/** @param {number} chosen */
	function draw(chosen) {
		tabs.forEach((tab, index) => tab.setAttribute("aria-pressed", String(index === chosen)));
		area.textContent = "";
		for (const line of data.reports[chosen].lines)
			add(area, "p", text(line));
		data.reports[chosen].tables.forEach(drawTable);
	}

	tabs.forEach((tab, index) => {
		tab.onclick = () => draw(index);
	});
	draw(0);
})();
