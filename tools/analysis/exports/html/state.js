// What is being looked at. It is kept after the `#` of the address, so a reload or a link returns to it.
"use strict";

const state = (() => {
	// Browsers refuse to change the address much more often.
	const PAUSE_MS = 150;
	let values = new URLSearchParams(location.hash.slice(1));
	let [isPaused, isChanged] = [false, false];

	function write() {
		if (isChanged)
			history.replaceState(null, "", `#${values}`);
		isChanged = false;
	}

	function writeSoon() {
		if (isPaused || !isChanged)
			return;
		write();
		isPaused = true;
		setTimeout(() => {
			isPaused = false;
			writeSoon();
		}, PAUSE_MS);
	}

	return {
		/** @param {string} key */
		get: key => values.get(key) || "",

		// Empty unless it is a list of so many numbers.
		/** @param {string} key @param {number} count */
		numbers(key, count) {
			const list = (values.get(key) || "none").split("_").map(Number);

			return list.length === count && list.every(Number.isFinite) ? list : [];
		},

		// An empty value removes the key.
		/** @param {string} key @param {string | number[]} value */
		set(key, value) {
			const written = typeof value === "string" ? value : value.join("_");

			isChanged = isChanged || written !== (values.get(key) || "");
			if (written)
				values.set(key, written);
			else
				values.delete(key);
			writeSoon();
		},

		/** Lets the browser's Back return to the present view. */
		remember() {
			write();
			history.pushState(null, "", location.href);
		},

		read() {
			values = new URLSearchParams(location.hash.slice(1));
			isChanged = false;
		},
	};
})();
