#include "tools/ctl/target/uprobes.h"

#include <unistd.h>

#include "tools/remote/tracefs.h"

char *uprobes_check(bool has_functions)
{
	const char *what = has_functions ? "--function" : "usdt:";
	const char *need;
	int tracefs;

	if (!WITH_ZYDIS)
		return xformat("%s needs x86-64 and Zydis, and this lttctf was built without; on "
			       "Debian, install libzydis-dev and build it again",
			       what);
	tracefs = tracefs_open(&need);
	if (tracefs < 0)
		return xformat(
			"%s with -p uses uprobes, which need %s; a program that `lttctf record` "
			"starts needs no privilege",
			what, need);
	close(tracefs);
	return NULL;
}

void uprobes_take_functions(struct call_options *options, struct pairs *request)
{
	const struct prototype_list *list = &options->function_prototypes;

	for (size_t i = 0; i < options->pattern_count; i++)
		pairs_adopt(request, "function", options->patterns[i]);
	for (size_t i = 0; i < list->count; i++) {
		const struct prototype *prototype = &list->items[i];

		pairs_add(request, "prototype", prototype->name);
		pairs_add_number(request, "result", prototype->result);
		for (unsigned int j = 0; j < prototype->parameter_count; j++)
			pairs_adopt(request, "parameter",
				    xformat("%u %s", prototype->parameter_types[j],
					    prototype->parameter_names[j]));
	}
	options->pattern_count = 0;
	prototype_list_free(&options->function_prototypes);
}
