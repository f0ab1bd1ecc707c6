// Numbers as the command writes them. A test compares these with every cell that the command made.
"use strict";

const TIME_UNITS = ["ns", "us", "ms", "s"];

/** @param {number} count */
function formatCount(count) {
	return count.toLocaleString("en-US");
}

/** @param {number} bytes */
function formatSize(bytes) {
	let [scaled, power] = [bytes / 1024, 0];

	if (bytes < 1024)
		return `${bytes} B`;
	for (; scaled >= 1023.95; power++)
		scaled /= 1024;
	// C rounds an exact half to the even digit.
	return `${(scaled % 1 === 0.25 ? scaled - 0.01 : scaled).toFixed(1)} ${"KMGTPE"[power]}iB`;
}

/** @param {number} ns */
function powerOfTime(ns) {
	return Math.min(3, Math.floor((Math.floor(Math.abs(ns)).toString().length - 1) / 3));
}

// Three digits, which are cut and not rounded.
/** @param {number} ns */
function formatDuration(ns) {
	const [digits, power] = [Math.floor(ns).toString(), powerOfTime(ns)];
	const whole = digits.length - 3 * power;

	return `${digits.slice(0, whole)}${power && whole < 3 ? `.${digits.slice(whole, 3)}` : ""} ${TIME_UNITS[power]}`;
}

// With digits enough to tell it from a time that is `step` away, in the unit of `largest`.
/** @param {number} ns */
function formatTime(ns, step = 1, largest = ns) {
	const power = powerOfTime(largest);
	const digits = Math.max(0, 3 * power - Math.floor(Math.log10(step) + 1e-9));

	return `${ns < 0 ? "" : "+"}${(ns / 1000 ** power).toFixed(digits)} ${TIME_UNITS[power]}`;
}

/** @param {number} amount @param {Unit} unit */
function formatAmount(amount, unit) {
	return { bytes: formatSize, count: formatCount, nanoseconds: formatDuration }[unit](amount);
}
