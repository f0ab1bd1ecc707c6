/* The format of descriptors, and what the daemon makes of damaged descriptors and records. */
#include <lttctf/detail/site.h>

#include "liblttctf/shared/site-state.h"
#include "tests/unit/unit.h"
#include "tools/common/alloc.h"
#include "tools/ctf/tsdl/parse.h"
#include "tools/ctf/tsdl/print.h"
#include "tools/sessiond/encode/encode-fields.h"

#define INT8 LTTCTF_INTEGER_TYPE_(1, true)
#define FIELD(name, type, element, count) \
	(name, LTTCTF_TYPE_##type, ~, LTTCTF_ROWS_(element, count, 0, ~))
#define ENUM_FIELD ("e", LTTCTF_TYPE_ENUM, ~, LTTCTF_ROWS_(INT8, 1, 1, (-2, 3, "up"), ~))
#define SITE(...) \
	LTTCTF_SITE_(site, "a:b", LTTCTF_LEVEL_ERR, 0, LTTCTF_ROLE_SPAN_BEGIN, __VA_ARGS__, ~)

#define RECORD_WORDS 32

/* Programs that are built today must be readable for good. */
static void the_format_stays_as_released(void **state)
{
	static const char expected[] = "\x36\0\1\3\0\1\2\0a:b\0"
				       "\4s\0"
				       "\x11"
				       "e\0"
				       "\x24\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\0"
				       "\xfe\xff\xff\xff\xff\xff\xff\xff\3\0\0\0\0\0\0\0up";
	SITE(2, ("s", LTTCTF_TYPE_STRING, ~), ENUM_FIELD)

	(void)state;
	assert_memory_equal(lttctf_site_descriptor(site), expected, sizeof(expected));
	assert_int_equal(lttctf_site_descriptor(site)->size, sizeof(expected));
	assert_int_equal(sizeof(struct lttctf_site), 64);
	assert_int_equal(sizeof(struct lttctf_span), 64);
}

static struct lttctf_descriptor *damaged_descriptor(uint64_t *seed)
{
	SITE(9, FIELD("a", VARIANT, INT8, 3), FIELD("b", BITS, INT8, 7), FIELD("c", STRUCT, 0, 2),
	     ("a", LTTCTF_TYPE_STRING, ~), FIELD("b", ARRAY, INT8, 2),
	     FIELD("int", SEQUENCE, LTTCTF_TYPE_STRING, 0), ENUM_FIELD,
	     FIELD("f", TEXT, LTTCTF_TYPE_INTEGER, 0), ("f_length", LTTCTF_TYPE_STRING_LIST, ~))
	size_t size = lttctf_site_descriptor(site)->size;
	unsigned char *copy = memcpy(xcalloc(size, 1), lttctf_site_descriptor(site), size);

	for (uint64_t changes = random_below(seed, 3); changes; changes--)
		copy[sizeof(uint16_t) + random_below(seed, size - sizeof(uint16_t))] =
			random_below(seed, random_below(seed, 2) ? 256 : 0x18);
	return (void *)copy;
}

static void assert_valid_tsdl(const struct lttctf_descriptor *descriptor)
{
	struct ctf_parse_error error;
	struct ctf_metadata *metadata;
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	fputs("trace { major = 1; minor = 8; byte_order = le; }; stream { id = 0; };", out);
	event_class_print(&tsdl_printer, out, descriptor, 0, BIT_FIELDS_PACKED);
	fclose(out);
	metadata = tsdl_parse(text, size, &error);
	if (!metadata)
		fail_msg("%s in %s", error.message, text);
	else
		assert_int_equal(metadata->event_count, 1);
	ctf_metadata_free(metadata);
	free(text);
}

static void a_damaged_descriptor_is_refused_or_gives_valid_metadata(void **state)
{
	uint64_t seed = 1;
	int accepted = 0;

	(void)state;
	for (int round = 0; round < 20000; round++) {
		struct lttctf_descriptor *descriptor = damaged_descriptor(&seed);
		struct lttctf_event_layout layout;

		if (lttctf_descriptor_parse(descriptor, descriptor->size, &layout)) {
			assert_valid_tsdl(descriptor);
			accepted++;
		}
		free(descriptor);
	}
	assert_in_range(accepted, 5000, 15000);
}

/* Returns whether it was taken. */
static bool encode_random_record(uint64_t *seed, const struct lttctf_event_layout *layout)
{
	size_t size = sizeof(struct lttctf_event_record) +
		      8 * (layout->slot_count + random_below(seed, 3));
	struct lttctf_event_record *record = xcalloc(size, 1);
	uint64_t out[RECORD_WORDS];
	unsigned int spare_bits;
	const char *end;

	record->head.size = size;
	for (size_t i = 0; i < (size - sizeof(*record)) / 8; i++)
		record->slots[i] =
			random_below(seed, 16) ? random_below(seed, 4) : random_bits(seed);
	end = encode_fields((char *)out, layout, record, BIT_FIELDS_PACKED, &spare_bits);
	if (end) {
		assert_in_range(end - (char *)out, 1, size - sizeof(*record));
		assert_in_range(spare_bits, 0, 7);
	}
	free(record);
	return end;
}

static void a_random_record_is_refused_or_encodes_within_its_size(void **state)
{
	uint64_t seed = 2;
	int accepted = 0;

	(void)state;
	for (int round = 0; round < 100000; round++) {
		struct lttctf_descriptor *descriptor = damaged_descriptor(&seed);
		struct lttctf_event_layout layout;

		if (lttctf_descriptor_parse(descriptor, descriptor->size, &layout))
			accepted += encode_random_record(&seed, &layout);
		free(descriptor);
	}
	assert_in_range(accepted, 2000, 50000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_format_stays_as_released),
		cmocka_unit_test(a_damaged_descriptor_is_refused_or_gives_valid_metadata),
		cmocka_unit_test(a_random_record_is_refused_or_encodes_within_its_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
