// Helpers for the document. Text from the trace is only ever set as textContent.
"use strict";

/** @param {string} id */
function element(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
function input(id) {
	return /** @type {HTMLInputElement} */ (element(id));
}

/** @param {HTMLElement} parent @param {string} tag */
function add(parent, tag, content = "", className = "") {
	const child = parent.appendChild(document.createElement(tag));

	child.textContent = content;
	if (className)
		child.className = className;
	return child;
}

/** @param {HTMLElement} parent @param {string} label @param {() => unknown} action */
function addButton(parent, label, action, className = "") {
	const button = add(parent, "button", label, className);

	button.onclick = () => inTurn(action);
	return button;
}

/** @param {string} message */
function say(message) {
	element("status").textContent = message;
}

let lastAction = Promise.resolve();

// Each of the user's actions waits for the one before it, which may be asking the server.
/** @param {() => unknown} action */
function inTurn(action) {
	lastAction = lastAction.then(async () => void await action()).catch(error => say(error.message));
}

/** @param {string} content Empty to hide it. */
function showTip(content, clientX = 0, clientY = 0) {
	const tip = element("tip");

	tip.textContent = content;
	tip.hidden = !content;
	tip.style.left = `${Math.max(0, Math.min(clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
	tip.style.top = `${Math.min(clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
}

// From green to violet, since red is for losses and orange for lock waits.
/** @param {string} name */
function colourOf(name, lightness = 0.78) {
	let hash = 0;

	for (const letter of name)
		hash = (hash * 131 + letter.charCodeAt(0)) % 100003;
	return d3.hsl(110 + hash % 170, 0.6, lightness).toString();
}
