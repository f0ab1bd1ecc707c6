// The reports' tables, one report at a time.
"use strict";

const tables = (() => {
	const FIRST_ROWS = 100;
	const tabs = data.reports.map(report => addButton(element("tabs"), text(report.name), () => open(text(report.name))));

	/** @param {TableRow} row */
	const cellsOf = row => /** @type {Cell[]} */ (row.slice(2));
	/** @param {Cell} cell */
	const textOf = cell => text(typeof cell === "number" ? cell : cell[0]);

	/** @param {HTMLElement} body @param {ReportTable} table @param {TableRow} row @param {boolean} isTree */
	function addRow(body, table, row, isTree) {
		const [line, cells] = [add(body, "tr"), cellsOf(row)];
		const when = cells[table.columns.findIndex(column => column[1] === "time")];
		const time = typeof when === "object" ? when[1] : undefined;
		const link = add(line, "td");

		if (row[1].length || time !== undefined)
			addButton(link, "Show", () => navigate.toRow(row[1].map(text), time), "link").title = "Show it on the timeline";
		cells.forEach((cell, column) => add(line, "td", textOf(cell), table.columns[column][1] === "text" ? "" : "number"));
		/** @type {HTMLElement} */ (line.lastChild).style.paddingLeft = `${isTree ? 2 * Math.min(row[0], 40) : 0}ch`;
	}

	// A table that may scroll sideways, and so takes the focus.
	/** @param {HTMLElement} parent @param {ReportTable} table */
	function addGrid(parent, table) {
		const frame = add(parent, "div", "", "grid");
		const grid = add(frame, "table");
		const head = add(add(grid, "thead"), "tr");

		frame.tabIndex = 0;
		add(add(head, "th"), "span", "Timeline", "unseen");
		return {
			titles: table.columns.map(([title, type]) => add(head, "th", text(title), type === "text" ? "" : "number")),
			body: add(grid, "tbody"),
		};
	}

	// Rows of a time, a share, a sentence and a stack.
	/** @param {HTMLElement} parent @param {TableRow[]} rows */
	function addProse(parent, rows) {
		const list = add(parent, "ul", "", "causes");

		for (const [time, share, sentence, stack] of rows.map(row => cellsOf(row).map(textOf))) {
			const item = add(list, "li");

			add(item, "b", time && `${time} ${share} `);
			add(add(item, "span", sentence), "span", stack === "-" ? "" : ` ${stack}`, "faint");
		}
	}

	/** @param {HTMLElement} parent @param {ReportTable} table */
	function addSubjectLink(parent, { subject }) {
		if (subject)
			addButton(parent, "Show", () => navigate.toSubject(subject), "link").title = "Show it on the timeline";
	}

	// The first rows, with nothing to sort them by.
	/** @param {HTMLElement} parent @param {ReportTable} table @param {number} count */
	function addBrief(parent, table, count) {
		if (table.isProse)
			return addProse(parent, table.rows.slice(0, count));
		const { body } = addGrid(parent, table);

		for (const row of table.rows.slice(0, count))
			addRow(body, table, row, true);
	}

	/** @param {Cell} one @param {Cell} other */
	function compareCells(one, other) {
		if (typeof one === "number" && typeof other === "number")
			return text(one).localeCompare(text(other), "en", { numeric: true });
		return (typeof one === "number" ? -Infinity : one[1]) - (typeof other === "number" ? -Infinity : other[1]);
	}

	/** @param {HTMLElement} parent @param {ReportTable} table @param {TableRow[]} rows @param {number} number */
	function addSortable(parent, table, rows, number) {
		const { titles, body } = addGrid(parent, table);
		const more = addButton(parent, `Show all ${formatCount(rows.length)} rows`, () => fill(Infinity));

		function fill(limit = FIRST_ROWS) {
			const [column, sign] = state.numbers(`sort${number}`, 2);
			const sorted = !titles[column] ? rows :
				[...rows].sort((one, other) => sign * compareCells(cellsOf(one)[column], cellsOf(other)[column]));

			titles.forEach((title, index) =>
				title.setAttribute("aria-sort", index !== column ? "none" : sign > 0 ? "ascending" : "descending"));
			body.textContent = "";
			for (const row of sorted.slice(0, limit))
				addRow(body, table, row, sorted === rows && rows.length === table.rows.length);
			if (more === document.activeElement)
				body.querySelector(/** @type {"button"} */ (`tr:nth-child(${FIRST_ROWS + 1}) button`))?.focus();
			more.hidden = rows.length <= limit;
		}

		titles.forEach((title, index) => {
			const [label, first] = [title.textContent || "-", table.columns[index][1] === "text" ? 1 : -1];

			title.textContent = "";
			addButton(title, label, () => {
				const [column, sign] = state.numbers(`sort${number}`, 2);

				state.set(`sort${number}`, column !== index ? [index, first] : sign === first ? [index, -first] : []);
				fill(more.hidden ? Infinity : FIRST_ROWS);
			});
		});
		fill();
	}

	function current() {
		return data.reports.find(report => text(report.name) === state.get("report")) || data.reports[0];
	}

	function restore() {
		const [area, report, words] = [element("report"), current(), search.termsOf(state.get("filter").toLowerCase())];
		const matches = (/** @type {string} */ line) => words.every(word => line.toLowerCase().includes(word));
		const lineOf = (/** @type {TableRow} */ row) => cellsOf(row).map(textOf).join(" ");
		let found = 0;

		input("filter").value = state.get("filter");
		tabs.forEach((tab, index) => tab.setAttribute("aria-pressed", String(data.reports[index] === report)));
		area.textContent = "";
		if (!report.tables[0]?.isProse || text(report.tables[0].title))
			add(area, "p", text(report.lines[0]));
		report.tables.forEach((table, number) => {
			const title = text(table.title) || (table.isProse && !number ? text(report.lines[0]) : "");
			const rows = table.isProse || !words.length ? table.rows : table.rows.filter(row => matches(lineOf(row)));

			if (words.length && (table.isProse ? !matches(`${title} ${rows.map(lineOf).join(" ")}`) : !rows.length && !table.omitted))
				return;
			found++;
			if (title)
				addSubjectLink(add(area, "h3", `${title} `), table);
			if (table.isProse)
				addProse(area, rows);
			else
				addSortable(area, table, rows, number);
			if (table.unchanged)
				add(area, "p", `${formatCount(table.unchanged)} more rows are as in the baseline.`, "faint");
			if (table.omitted)
				add(area, "p", `${formatCount(table.omitted)} more rows do not fit the page. ` +
					`\`lttctf report ${text(report.name)} --top 0\` has them.`);
		});
		if (words.length && !found)
			add(area, "p", "No row matches the filter.");
		for (const line of report.lines.slice(1))
			add(area, "p", text(line), "faint");
	}

	/** @param {string} name */
	function open(name) {
		current().tables.forEach((_, number) => state.set(`sort${number}`, []));
		state.set("report", name);
		state.set("section", "reports");
		restore();
	}

	input("filter").oninput = () => {
		state.set("filter", input("filter").value);
		restore();
	};

	return { restore, open, addBrief, addSubjectLink, cellsOf, textOf };
})();
