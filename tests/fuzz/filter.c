/* Any text as a filter and as a time. What parses is evaluated on fields of every sort. */
#include "tests/fuzz/fuzz.h"
#include "tools/ctf/tsdl/parse.h"
#include "tools/filter/match.h"
#include "tools/filter/time-parse.h"

static const char tsdl[] = "trace { byte_order = le; };"
			   "typealias integer { size = 8; } := u8;"
			   "event { name = e; fields := struct {"
			   "  u8 a; integer { size = 8; signed = true; } n; string s;"
			   "  floating_point { exp_dig = 8; mant_dig = 24; } f;"
			   "  enum : u8 { x, y } t; variant <t> { u8 x; string y; } v;"
			   "  u8 l[a]; struct { u8 x; } p[2]; }; };";
static const char bytes[64] = "\2\377text\0\0\0\300\77\1word\0\5\6\7\10";

static const struct ctf_item *sample_event(void)
{
	static struct ctf_metadata *metadata;
	static struct ctf_stream stream;
	static struct ctf_pool pool;
	struct ctf_parse_error error;
	uint64_t registers[8];
	struct ctf_cursor cursor = { (uintptr_t)bytes, .limit = 256, .registers = registers,
				     .allowance = 1024 };
	enum ctf_decode_status status = CTF_DECODE_AGAIN;

	if (metadata)
		return &stream.item;
	metadata = must_have(tsdl_parse(tsdl, strlen(tsdl), &error));
	stream.item = (struct ctf_item){ CTF_ITEM_EVENT, .stream = &stream, .pid = 1, .tid = -1,
					 .procname = { "name", 4 } };
	while (status == CTF_DECODE_AGAIN) {
		pool.used = 0;
		status = ctf_decode(&metadata->events->fields, &cursor, &pool, &stream.item.fields);
	}
	if (status != CTF_DECODE_OK)
		abort();
	return &stream.item;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = must_have(strndup((const char *)data, size));
	struct filter filter = { 0 };
	char *error = filter_add(&filter, text);
	bool matches = filter_matches(&filter, sample_event(), NULL);
	int64_t time;

	/* A condition twice is the same as once, and a refused one leaves nothing behind. */
	if (error ? filter.count != 0 :
		    filter_add(&filter, text) ||
			    filter_matches(&filter, sample_event(), NULL) != matches)
		abort();
	moment_parse(text, INT64_C(1800000000000000000), &time);
	filter_free(&filter);
	free(error);
	free(text);
	return 0;
}
