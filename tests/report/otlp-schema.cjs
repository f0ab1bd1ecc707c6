// Usage: node otlp-schema.cjs PACKAGE FILE
// Passes each line through OpenTelemetry's own encoder and decoder. They drop an unknown member and
// change a value of the wrong type, so the line comes back the same only if it fits the schema.
"use strict";

const assert = require("assert");
const fs = require("fs");

const { opentelemetry } = require(`${process.argv[2]}/build/src/generated/root.js`);
const ExportRequest = opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
const DIGITS = { traceId: 32, spanId: 16, parentSpanId: 16 };

// OTLP has its ids in hexadecimal, where protobuf's own JSON has base 64.
function asProtobuf(key, value) {
	if (key === "attributes")
		assert.strictEqual(new Set(value.map(each => each.key)).size, value.length);
	if (!Object.hasOwn(DIGITS, key))
		return value;
	assert.match(value, new RegExp(`^(?!0*$)[0-9a-f]{${DIGITS[key]}}$`));
	return Buffer.from(value, "hex").toString("base64");
}

for (const line of fs.readFileSync(process.argv[3], "utf8").trimEnd().split("\n")) {
	const request = JSON.parse(line, asProtobuf);
	const decoded = ExportRequest.decode(ExportRequest.encode(ExportRequest.fromObject(request)).finish());

	assert.deepStrictEqual(ExportRequest.toObject(decoded, { longs: String, bytes: String, json: true }), request);
}
