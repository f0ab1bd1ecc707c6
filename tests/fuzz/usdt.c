/* Any bytes as an ELF file with USDT probes, and as a pattern for them. */
#include <stdlib.h>

#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/usdt-event.h"
#include "liblttctf/shared/usdt-name.h"
#include "tests/fuzz/fuzz.h"

#define MAX_SITES 64

struct input {
	const uint8_t *data;
	size_t size;
};

static const void *load(void *context, uint64_t offset, uint64_t size)
{
	const struct input *input = context;

	return offset <= input->size && size <= input->size - offset ? input->data + offset : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct lttctf_usdt_file file = { load, .context = &(struct input){ data, size } };
	struct lttctf_usdt_site sites[MAX_SITES];
	size_t count = lttctf_usdt_find_sites(&file, sites, MAX_SITES);

	for (size_t i = 0; i < count && i < MAX_SITES; i++) {
		union lttctf_usdt_descriptor descriptor;
		struct lttctf_usdt_arguments arguments;
		struct lttctf_event_layout layout;

		lttctf_usdt_read_strings((const char *)data, size, &sites[i].strings);
		lttctf_usdt_locate_arguments(&file, &sites[i], 0, &arguments);
		lttctf_usdt_describe(&sites[i], &arguments, &descriptor);
		lttctf_usdt_keep_fields(&sites[i], &arguments);
		if (!lttctf_descriptor_parse(&descriptor.head, sizeof(descriptor), &layout) ||
		    layout.field_count != arguments.count || !lttctf_usdt_span_key(&sites[i]))
			abort();
		for (unsigned int j = 0; j < arguments.count; j++)
			lttctf_usdt_evaluate(&arguments.items[j],
					     (uint64_t[LTTCTF_USDT_REGISTERS]){ 0 });
	}
	return 0;
}
