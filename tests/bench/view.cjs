// Usage: node view.cjs BROWSER ADDRESS TURN
// Prints how many spans the first picture stands for, and the milliseconds of that picture, of the
// slowest zoom, and of the search for that turn's span.
"use strict";

const { startBrowser } = require("../page/browser.cjs");

const [executable, address, turn] = process.argv.slice(2);

async function timed(action) {
	const start = performance.now();

	await action();
	return performance.now() - start;
}

(async () => {
	const user = await startBrowser(executable);
	const zooms = [];

	await user.page.setViewport({ width: 1600, height: 900 });
	const picture = await timed(() => user.page.goto(address).then(user.drawn));
	const spans = await user.ask(() => lanes.flatMap(lane => lane.marks).filter(isSpan).reduce((sum, mark) => sum + mark.count, 0));

	await user.page.focus("#lanes");
	while (await user.ask(() => layout.to - layout.from > 200))
		zooms.push(await timed(() => user.press("w").then(user.drawn)));
	await user.type("#search", `wide=${turn}`);
	const search = await timed(() => user.press("Enter").then(() => user.shows("#details", new RegExp(`wide=${turn}\\b`))));

	console.log(spans, picture, Math.max(...zooms), search);
	await user.close();
})();
