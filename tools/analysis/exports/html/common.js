// What the parts of the page share. Text from the trace is only ever set as textContent.
/* global d3 */
/* exported data, text, add, colourOf, formatCount, formatSize, formatDuration, showTip */
"use strict";

/** @param {string} id */
function element(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {PageData} */
const data = JSON.parse(element("data").textContent || "");

/** @param {TextNumber} number */
function text(number) {
	return data.texts[number];
}

/**
 * @param {HTMLElement} parent
 * @param {string} tag
 */
function add(parent, tag, content = "") {
	const child = parent.appendChild(document.createElement(tag));

	child.textContent = content;
	return child;
}

/** Any hue but red, which marks losses. @param {string} name */
function colourOf(name) {
	let hash = 0;

	for (const letter of name)
		hash = (hash * 131 + letter.charCodeAt(0)) % 100003;
	return d3.hsl(30 + hash % 270, 0.6, 0.76).toString();
}

/** @param {number} count */
function formatCount(count) {
	return count.toLocaleString("en-US");
}

/** @param {number} bytes */
function formatSize(bytes) {
	const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));

	return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

/** With digits enough to tell it from one that is `step` away. @param {number} ns */
function formatDuration(ns, step = ns / 100) {
	const power = Math.min(3, Math.floor(Math.log10(Math.max(ns, 1)) / 3));
	const digits = Math.ceil(3 * power - Math.log10(Math.max(step, 1)) - 1e-9);

	return `${(ns / 1000 ** power).toFixed(Math.max(digits, 0))} ${["ns", "µs", "ms", "s"][power]}`;
}

/**
 * @param {MouseEvent} event
 * @param {string} content Empty to hide it.
 */
function showTip(event, content) {
	const tip = element("tip");

	tip.textContent = content;
	tip.hidden = !content;
	tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
	tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
}

document.title = `${text(data.title)} - lttctf`;
element("title").textContent = text(data.title);
element("subtitle").textContent =
	`${text(data.reports[0].lines[0])} Recorded on ${text(data.host) || "an unknown host"} at ${new Date(data.startMs).toISOString()}.`;
for (const warning of data.warnings)
	add(element("warnings"), "p", `Warning: ${text(warning)}`);
