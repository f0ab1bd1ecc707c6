// Usage: node checks.cjs BROWSER [PATTERN], in the folder that browsers.bats fills. It prints TAP.
"use strict";

const { equal, deepEqual, match, ok } = require("assert/strict");
const fs = require("fs");
const { startBrowser } = require("./browser.cjs");

const [executable, pattern = ""] = process.argv.slice(2);
const checks = [];
const check = (name, run) => checks.push([name, run]);
const near = (one, other, margin) => ok(Math.abs(one - other) <= margin, `${one} is not within ${margin} of ${other}`);
const hasLock = /^libc:pthread_mutex_lock.*Lock\s+stock_lock\s+held by explored/;
const length = ([from, to]) => to - from;

for (const shop of ["shop.html", "shop.url"]) {
	check(`${shop} opens on the answer, which leads to its span, its lock and the holder`, async user => {
		await user.open(shop);
		await user.shows("#facts", /from 1 process.*0 lost.*Ended with exit 3/);
		await user.shows("#findings",
			/shop:order\(id=777.* took .*waiting for stock_lock.*locks.*stock_lock.*leaks.*growing explored.c:\d+/);
		await user.click("#findings .why", "Show");
		await user.shows("#details", /^shop:order.*id=777, item="<\/script><img.*Causes.*held by explored.*Stack.*order explored.c:\d+/);
		equal(await user.ask(() => document.images.length), 0);
		await user.press("ArrowDown");
		await user.shows("#details", hasLock);
		await user.drawn();
		const hasSwitches = await user.ask(() => data.texts.includes("sched:off"));

		for (const colour of ["wait", "holder", "level", ...hasSwitches ? ["blocked"] : []])
			ok(await user.pixels(colour), colour);
		await user.press("h");
		await user.shows("#details", /on explored\[/);
		await user.click("#findings .leaks", "Show", "growing");
		await user.shows("#details", /^libc:malloc.*size=3000/);
		await user.ask(() => history.back());
		await user.shows("#details", /on explored\[(?!.*size=3000)/);
		await user.click("#findings .locks", "Show");
		await user.shows("#details", /^libc:pthread_mutex_lock.*on clerk/);
	});

	check(`${shop} is searched by field, name and thread, forwards and backwards`, async user => {
		await user.open(shop);
		await user.press("/");
		await user.until(() => document.activeElement.id === "search");
		await user.page.keyboard.type("id=777");
		await user.press("Enter", "Enter");
		await user.shows("#details", /id=777,/);
		await user.type("#search", "ORDER item = tea");
		for (const id of [1, 2, 3, 1]) {
			await user.press("Enter");
			await user.shows("#details", new RegExp(`id=${id}, item="tea"`));
		}
		await user.holding("Shift", () => user.press("Enter"));
		await user.shows("#details", /id=3, item/);
		await user.type("#search", "clerk shop:");
		await user.press("Enter");
		await user.shows("#details", /id=777,/);
		await user.type("#search", "id=77");
		await user.press("Enter");
		await user.shows("#status", /^Nothing matches\.$/);
	});

	check(`${shop} gives the flame graph of a range, and a reload returns to all of the view`, async user => {
		await user.openOnSlowest(shop);
		await user.drag(await user.pointOf(() => [400, 10]), 200);
		await user.shows("#flame-range", /^of [\d.]+ m?s from/);
		await user.page.select("#weight", "Time in functions and spans");
		const [range, order] = await user.ask(() => [state.numbers("range", 2), [...element("frames").children].map(box => box.innerText)
			.find(label => label.startsWith("shop:order"))]);

		equal(order, `shop:order (${await user.ask(ns => formatDuration(ns), length(range))})`);
		await user.page.mouse.click(...await user.pointOfMark("mutex_lock clerk"), { count: 2 });
		await user.shows("#details", hasLock);
		await user.click("#tabs", "latency");
		await user.until(() => location.hash.includes("report=latency"));
		const snapshot = () => Promise.all(["#in-view", "#details h3 + p", "#frames", "#report"].map(user.text));

		await user.drawn();
		const before = await snapshot();

		await user.page.reload();
		await user.shows("#details", hasLock);
		await user.shows("#flame-range", /from/);
		await user.drawn();
		deepEqual((await snapshot()).slice(1), before.slice(1));
		near(parseFloat((await snapshot())[0]), parseFloat(before[0]), 1);
	});
}

check("the exported and the served page lead each row to the same mark, and weigh a range alike", async user => {
	const answers = [];

	for (const name of ["shop.html", "shop.url"]) {
		await user.open(name);
		answers.push(await user.ask(async () => {
			const rows = data.reports.flatMap(report => report.tables).flatMap(table => table.rows).filter(row => row[1].length);
			const marks = await Promise.all(rows.map(row => navigate.markOfRow(row[1].map(text))));
			const weights = Object.values(await source.weigh(1000, Math.floor(data.duration / 2)));

			return [marks.filter(Boolean).map(mark => [mark.time, mark.duration]),
				weights.map(list => list.reduce((sum, { now }) => sum + now, 0))];
		}));
	}
	ok(answers[0][0].length > 20);
	deepEqual(answers[1], answers[0]);
});

check("keys step between spans, zoom at one and pan, and ? lists them", async user => {
	await user.open("shop.html");
	await user.type("#search", "id=7770");
	await user.press("Enter");
	await user.shows("#status", /^Match 1 of 1\.$/);
	await user.page.focus("#zoom-reset");
	await user.press("Tab", "ArrowRight", "ArrowRight", "ArrowLeft");
	await user.shows("#details", /id=7771/);
	await user.press("Enter");
	const [fitted, centre] = [await user.view(), await user.ask(() => timeline.centre())];

	await user.press("w", "w", "s", "d");
	const [from, to] = await user.view();

	near(to - from, length(fitted) / 2, 1);
	near((from + to) / 2, centre + length(fitted) / 8, 1);
	await user.press("0", "?");
	deepEqual(await user.view(), [0, await user.ask(() => data.duration)]);
	await user.shows("dialog[open]", /Zoom in at the chosen mark/);
	deepEqual(await user.faultsOfAccess(), []);
	await user.press("Escape", "c");
	await user.shows("#status", /Copied|Ctrl\+C/);
});

check("the flame graph has lines, search and a bottom-up view, and keys reach its frames", async user => {
	await user.open("shop.html#weight=leaked");
	await user.type("#frame", "GROWING");
	await user.shows("#flame-note", /Matching frames have 2\.9 KiB/);
	await user.press("Tab", "ArrowDown");
	await user.shows("#frame-detail", /^main /);
	await user.press("Enter", "ArrowDown", "ArrowDown");
	const line = fs.readFileSync(`${__dirname}/explored.c`, "utf8").split("\n").findIndex(each => each.includes("@growing")) + 1;

	await user.shows("#frame-detail", new RegExp(`^growing · 2.9 KiB.*explored.c:${line} 100%`));
	await user.click("#flame", "Bottom-up");
	await user.shows("#frames", /^all \(.*?\)\sgrowing .*?\sshop .*?\smain /);
});

check("the mouse zooms at the pointer and drags, and a narrower window keeps the range", async user => {
	await user.openOnSlowest("shop.html");
	const [x, y] = await user.pointOfMark("id=777");
	const timeAt = at => user.ask(clientX => layout.timeAt(clientX - element("canvas").getBoundingClientRect().left), at);
	const [time, whole] = [await timeAt(x), length(await user.view())];

	await user.page.mouse.move(x, y);
	await user.shows("#tip", /^shop:order.*id=777/);
	await user.holding("Control", () => user.page.mouse.wheel({ deltaY: -500 }));
	await user.until(all => layout.to - layout.from < all / 2, whole);
	near(await timeAt(x), time, whole / 500);
	await user.drag([x, y], 60);
	near(await timeAt(x + 60), time, whole / 500);
	const view = await user.view();

	await user.page.setViewport({ width: 800, height: 800 });
	await user.until(() => layout.width < 800);
	deepEqual(await user.view(), view);
});

check("the axis has whole labels on their ticks, at any zoom and in a range", async user => {
	await user.open("range.html", 420);
	const faults = await user.ask(() => [1, 7, 1e3, 1e5, 1e9].flatMap(factor => {
		const pen = element("canvas").getContext("2d");
		const drawn = [];

		timeline.zoom(factor, data.duration / 3);
		pen.fillText = (label, x) => /^\+/.test(label) && drawn.push([label, x, x + pen.measureText(label).width]);
		paint.draw(undefined, [], () => true);
		return drawn.length < 2 && factor === 1 || !drawn.length ? [`few labels at ${factor}`] : drawn.filter(([label, x, end], index) =>
			end > (drawn[index + 1]?.[1] ?? layout.width) ||
			Math.abs(layout.x(parseFloat(label) * 1000 ** TIME_UNITS.indexOf(label.split(" ")[1]) - 33333333) + 4 - x) > 0.5);
	}));

	deepEqual(faults, []);
});

check("the page writes each duration and size as the command does", async user => {
	await user.open("shop.html");
	const cells = await user.ask(() => data.reports.flatMap(report => report.tables).flatMap(table => table.rows.flatMap(row =>
		tables.cellsOf(row).flatMap((cell, column) => {
			const format = { duration: formatDuration, bytes: formatSize }[table.columns[column][1]];

			return format && cell.length ? [[text(cell[0]), format(cell[1])]] : [];
		}))));

	ok(cells.length > 50);
	deepEqual(cells.map(cell => cell[1]), cells.map(cell => cell[0]));
	deepEqual(await user.ask(() => [formatDuration(472999999), formatDuration(1999), formatSize(1280), formatSize(1048570)]),
		["472 ms", "1.99 us", "1.2 KiB", "1.0 MiB"]);
});

check("axe-core finds nothing, and the theme follows the browser", async user => {
	await user.open("shop.html#report=locks");
	await user.click("#findings .why", "Show");
	await user.shows("#details", /Causes/);
	deepEqual(await user.faultsOfAccess(), []);
	equal(await user.ask(() => getComputedStyle(document.body).backgroundColor),
		executable.includes("firefox") ? "rgb(17, 21, 27)" : "rgb(255, 255, 255)");
});

check("a table sorts, filters and shows every row", async user => {
	const rows = () => user.page.$$eval("#report .grid", ([grid]) => [...grid.querySelectorAll("tbody tr")].map(row => row.innerText));

	await user.open("many.html");
	await user.click("#report", "Show all 110 rows");
	equal((await rows()).length, 110);
	await user.click("#report", "EVENTS");
	const counts = (await rows()).map(row => Number(row.split("\t")[1]));

	deepEqual(counts, [...counts].sort((one, other) => other - one));
	await user.click("#report", "EVENTS");
	match((await rows())[109], /sh -c/);
	await user.type("#filter", "BIN/TRUE exit");
	await user.shows("#report", /Show all 109 rows/);
});

check("the tooltip follows the lanes as the wheel scrolls them", async user => {
	await user.open("many.html");
	await user.page.mouse.move(...await user.pointOf(() => [40, 100]));
	await user.shows("#tip", /\[\d+]/);
	const before = await user.text("#tip");

	await user.page.mouse.wheel({ deltaY: 600 });
	await user.until(old => layout.scroll > 100 && element("tip").innerText === layout.laneAt(100).name &&
		layout.laneAt(100).name !== old, before);
});

check("on a phone a swipe scrolls the lanes, a pinch zooms, a tap chooses, and nothing is squeezed", async user => {
	const { touchscreen } = user.page;

	await user.open("many.html", 420);
	deepEqual(await user.ask(() => [layout.gutter, document.documentElement.scrollWidth <= innerWidth,
		document.querySelector("#report td:last-child").offsetWidth > 250]), [0, true, true]);
	const [x, y] = await user.pointOf(() => [180, 300]);
	const finger = await touchscreen.touchStart(x, y);

	await finger.move(x, y - 100);
	await finger.move(x, y - 200);
	await finger.end();
	await user.until(() => layout.scroll >= 150);
	const [one, other] = [await touchscreen.touchStart(x - 20, y), await touchscreen.touchStart(x + 20, y)];

	await one.move(x - 80, y);
	await other.move(x + 80, y);
	await one.end();
	await other.end();
	await user.until(() => layout.to - layout.from < data.duration / 2);
	await user.openOnSlowest("shop.html", 420);
	await touchscreen.tap(...await user.pointOfMark("id=777"));
	await user.shows("#details", /id=777,/);
});

check("five rare events among 100,000 are all there, and a served page has the others too", async user => {
	for (const name of ["rare.html", "rare.url"]) {
		await user.open(name);
		deepEqual(await user.ask(() => lanes[0].marks.filter(mark => mark.name === "a:error")
			.reduce((sum, mark) => sum + mark.count, 0)), 5);
		await user.shows("#folded", name === "rare.html" ? /^Folded .* shorter spans, .* frequent events/ : /^Nothing was folded/);
	}
	equal(await user.ask(() => lanes[0].marks.reduce((sum, mark) => sum + mark.count, 0)), 200005);
	await user.type("#search", "step id=54321");
	await user.press("Enter");
	await user.shows("#details", /^a:step.*id=54321/);
	await user.until(() => lanes[0].marks.some(mark => mark.fields === "id=54321" && mark.name === "a:step"));
	await user.press("Tab", "t");
	await user.until(() => document.activeElement.id === "lanes");
	await user.press("ArrowRight", "ArrowRight");
	await user.shows("#details", /^a:step.*id=54323/);
});

check("requests have rows of their own, and arrows through their stages", async user => {
	await user.open("stages.html");
	deepEqual(await user.ask(() => lanes.filter(lane => lane.kind === "requests")
		.map(lane => lane.marks.map(mark => mark.row).sort())), [[1, 2, 3]]);
	await user.type("#search", "app:request");
	await user.press("Enter");
	await user.shows("#details", /^app:request.*Causes/);
	await user.drawn();
	ok(await user.pixels("request"));
});

check("rows lead to their own marks: failures, signals, peers, slow requests and stacks without lines", async user => {
	for (const name of ["rows.html", "rows.url"]) {
		for (const [report, words, mark] of [
			["summary", "EBADF", /^libc:read.*errno=9/],
			["summary", "ETIMEDOUT", /^libc:pthread_cond_timedwait.*ret=110/],
			["locks", "condition", /^libc:pthread_cond_timedwait/],
			["net", "absent.socket", /^libc:connect/],
			["leaks", "1000 B", /^libc:malloc.*size=1000/],
		]) {
			await user.open(name);
			await user.click("#tabs", report);
			await user.until(wanted => state.get("report") === wanted, report);
			await user.click("#report", "Show", words);
			await user.shows("#details", mark);
		}
	}
	await user.open("stages.html#report=latency");
	await user.click("#report .grid:last-of-type", "Show", "app:request");
	await user.shows("#details", /^app:request/);
});

check("the overview has the end of each program of a session", async user => {
	await user.open("two.html");
	await user.shows("#facts .bad", /^Programs ended with exit 0, exit 1\.$/);
});

check("a damaged trace does not claim that nothing was lost, and a range has the date of its trace", async user => {
	const dates = [];

	await user.open("damaged.html");
	await user.shows("#facts .bad", /^No loss was counted, but the answers are partial/);
	for (const name of ["shop.html", "range.html"]) {
		await user.open(name);
		dates.push(await user.text("#facts .faint"));
	}
	equal(dates[1], dates[0]);
});

check("a loss is counted and marked", async user => {
	await user.open("lossy.html");
	await user.shows("#overview", /0 lost, [\d,]+ overwritten.*this is partial/);
	ok(await user.pixels("loss"));
});

check("a baseline makes the flame graph and the tables show the change", async user => {
	await user.open("change.html#report=memory");
	deepEqual(await user.ask(() => ["growing", "fixed"].map(name => {
		const box = [...element("frames").children].find(each => each.innerText.startsWith(name));
		const [red, , blue] = box.style.background.match(/\d+/g);

		return `${box.innerText.replace(/ explored.*/, "")} ${red - blue > 0 ? "red" : "blue"}`;
	})), ["growing (+2.0 KiB) red", "fixed (-900 B) blue"]);
	await user.shows("#report", /2.9 KiB\t1000 B\t\+2.0 KiB/);
});

check("a flood of threads, spans and long texts stays under 10 MB, and is said to be folded", async user => {
	ok(fs.statSync("crowd.html").size < 10000000);
	await user.open("crowd.html");
	await user.shows("#folded", /Folded .* shorter spans, .* frequent events, .* quieter lanes, .* ends of long fields/);
	equal(await user.ask(() => source.own.filter(isSpan).length + data.foldedMarks[5]), 110000);
});

(async () => {
	const user = await startBrowser(executable);
	const chosen = checks.filter(([name]) => new RegExp(pattern).test(name));

	console.log(`1..${chosen.length}`);
	for (const [index, [name, run]] of chosen.entries()) {
		const error = await run(user).then(() => deepEqual(user.errors, [])).catch(thrown => thrown);

		console.log(`${error ? "not ok" : "ok"} ${index + 1} - ${name}${error ? `\n# ${error.stack.replace(/\n/g, "\n# ")}` : ""}`);
		if (error)
			process.exitCode = 1;
		user.errors.splice(0);
	}
	await user.close();
})();
