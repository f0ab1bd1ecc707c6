/* many-kinds COUNT [wait]: declares so many spans at run time, and emits each once. */
#include <stdio.h>
#include <stdlib.h>

#include <lttctf/lttctf.h>

int main(int argc, char **argv)
{
	static const struct lttctf_field_spec field = { "number", .type = LTTCTF_TYPE_UINT32 };
	long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;

	for (long i = 0; i < count; i++) {
		struct lttctf_tracepoint *tracepoint;
		struct lttctf_span span;
		char name[32];

		snprintf(name, sizeof(name), "kind:k%ld", i);
		if (lttctf_declare_span(&tracepoint, name, LTTCTF_LEVEL_DEBUG, &field, 1) < 0)
			return EXIT_FAILURE;
		lttctf_record_begin(tracepoint, &span,
				    &(struct lttctf_field_value){ .as.natural = i }, 1);
		lttctf_record_end(&span);
	}
	if (argc > 2)
		getchar();
	return EXIT_SUCCESS;
}
