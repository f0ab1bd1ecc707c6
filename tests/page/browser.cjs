// Starts a browser that can reach only this machine, and gives the steps of a user of the page.
"use strict";

const fs = require("fs");
const puppeteer = require("puppeteer-core");

const PATIENCE_MS = 120000;

function launch(executablePath) {
	const common = { executablePath, timeout: PATIENCE_MS, protocolTimeout: PATIENCE_MS };

	if (executablePath.includes("firefox"))
		return puppeteer.launch({ ...common, browser: "firefox", extraPrefsFirefox: {
			"network.proxy.type": 0, "network.dns.disabled": true, "dom.w3c_touch_events.enabled": 1,
			"layout.css.prefers-color-scheme.content-override": 0, "general.smoothScroll": false,
		} });
	return puppeteer.launch({ ...common, pipe: true, args: ["--no-sandbox", "--no-proxy-server", "--disable-gpu",
		"--disable-smooth-scrolling", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] });
}

async function startBrowser(executablePath) {
	const browser = await launch(executablePath);
	const page = await browser.newPage();
	const user = {
		page,
		errors: [],
		close: () => browser.close(),
		ask: (...question) => page.evaluate(...question),
		until: (condition, ...values) => page.waitForFunction(condition, { polling: 20 }, ...values),
		text: selector => page.$eval(selector, node => node.innerText),
		view: () => page.evaluate(() => [layout.from, layout.to]),
		drawn: () => user.until(() => element("lanes").getAttribute("aria-busy") === "false"),

		/** NAME.url holds an address, and anything else is a file. */
		async open(name, width = 1280) {
			await page.goto("about:blank");
			await page.setViewport({ width, height: 800 });
			await page.goto(name.endsWith(".url") ? fs.readFileSync(name, "utf8").trim() : `file://${process.cwd()}/${name}`);
			await user.drawn();
		},

		/** A view whose middle three quarters are the slowest span, however the machine has stretched the others. */
		async openOnSlowest(name, width) {
			await user.open(name, width);
			await user.click("#findings .why", "Show");
			await user.shows("#details", /Causes/);
			await user.press("Escape");
			await user.shows("#details", /^Choose a span/);
		},

		async shows(selector, pattern) {
			await user.until((where, source) => new RegExp(source, "s").test(document.querySelector(where)?.innerText),
				selector, pattern.source)
				.catch(async () => Promise.reject(new Error(`${selector} has "${await user.text(selector)}", and not ${pattern}`)));
		},

		async press(...keys) {
			for (const key of keys)
				await page.keyboard.press(key);
		},

		async holding(key, action) {
			await page.keyboard.down(key);
			await action();
			await page.keyboard.up(key);
		},

		async type(selector, words) {
			await page.$eval(selector, box => [box.focus(), box.select()].length);
			await page.keyboard.type(words);
		},

		/** The first button there whose label starts so, and whose row has those words. */
		async click(selector, label, words = "") {
			const button = await page.evaluateHandle((where, start, part) => [...document.querySelectorAll(`${where} button`)]
				.find(each => each.innerText.startsWith(start) && (each.closest("tr")?.innerText || "").includes(part)),
			selector, label, words);

			await button.evaluate(node => node.scrollIntoView({ block: "center" }));
			await button.click();
		},

		/** Scrolls to the timeline, and returns the window's coordinates of a point that the function finds on it. */
		async pointOf(finder, ...values) {
			await page.evaluate(() => element("timeline").scrollIntoView());
			await user.drawn();
			const [x, y] = await page.evaluate(finder, ...values);
			const { left, top } = await page.$eval("#canvas", canvas => canvas.getBoundingClientRect().toJSON());

			return [Math.round(left + x), Math.round(top + y)];
		},

		pointOfMark: words => user.pointOf(typed => {
			const mark = lanes.flatMap(lane => lane.marks).find(search.compile(search.termsOf(typed)));

			return [layout.x(mark.time + mark.duration / 2), layout.y(mark.lane, mark.row) + 7];
		}, words),

		async drag([x, y], right, down = 0) {
			await page.mouse.move(x, y);
			await page.mouse.down();
			await page.mouse.move(x + right, y + down, { steps: 2 });
			await page.mouse.up();
		},

		/** How many of the timeline's pixels have this colour of the theme. */
		pixels: name => page.evaluate(property => {
			const canvas = element("canvas");
			const [red, green, blue] = getComputedStyle(canvas).getPropertyValue(property).match(/\w\w/g).map(part => parseInt(part, 16));

			return new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)
				.filter(pixel => pixel === (0xff000000 | blue << 16 | green << 8 | red) >>> 0).length;
		}, `--${name}`),

		async faultsOfAccess() {
			await page.evaluate(require("axe-core").source);
			return page.evaluate(async () => (await axe.run({ resultTypes: ["violations"], preload: false })).violations
				.map(fault => `${fault.id}: ${fault.nodes[0].html} ${fault.nodes[0].failureSummary}`));
		},
	};

	page.setDefaultTimeout(Number(process.env.PATIENCE_MS) || PATIENCE_MS);
	page.on("pageerror", error => user.errors.push(String(error)));
	page.on("dialog", dialog => user.errors.push(dialog.message()));
	return user;
}

module.exports = { startBrowser };
