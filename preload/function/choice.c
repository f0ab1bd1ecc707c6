#include "preload/function/choice.h"

#include "liblttctf/shared/string-builder.h"
#include "liblttctf/shared/sys.h"
#include "preload/call/start.h"
#include "preload/function/symbols.h"

static struct pattern {
	struct lttctf_function_pattern parsed;
	enum lttctf_function_reach reach; /* in the open module, as is the rest */
} * patterns;

static enum lttctf_function_reach prototypes_reach;
static enum lttctf_function_reach widest_reach;
static char build_id[BUILD_ID_TEXT_SIZE];

bool choice_start(void)
{
	call_start();
	if (!function_patterns.count && !function_prototypes.count)
		return false;
	patterns = lttctf_map_private((function_patterns.count + 1) * sizeof(*patterns));
	for (size_t i = 0; patterns && i < function_patterns.count; i++)
		patterns[i].parsed = lttctf_function_pattern_parse(function_patterns.items[i].name);
	return patterns != NULL;
}

enum lttctf_function_reach choice_open(const struct patch_module *module)
{
	const struct lttctf_function_pattern bare_name = { .is_exact = true };

	segments_build_id(&module->segments, build_id);
	prototypes_reach = function_prototypes.count ?
				   lttctf_function_pattern_reach(&bare_name, module->path) :
				   LTTCTF_REACHES_NONE;
	widest_reach = prototypes_reach;
	for (size_t i = 0; i < function_patterns.count; i++) {
		patterns[i].reach =
			lttctf_function_pattern_reach(&patterns[i].parsed, module->path);
		if (!patterns[i].parsed.excludes && patterns[i].reach > widest_reach)
			widest_reach = patterns[i].reach;
	}
	return widest_reach;
}

static const struct call_function *prototype_at(const Elf64_Sym *symbol)
{
	char place[BUILD_ID_TEXT_SIZE + 24];
	struct lttctf_string_builder text = lttctf_string_start(place, sizeof(place));

	lttctf_string_add(&text, build_id);
	lttctf_string_add(&text, LTTCTF_CALL_PLACE_SEPARATOR);
	lttctf_string_add_number(&text, symbol->st_value, 16);
	return call_list_find(&function_prototypes, place);
}

bool choice_make(struct choice *choice, const Elf64_Sym *symbol, const char *name, bool is_exported)
{
	enum lttctf_function_form form = lttctf_function_form(name);
	const struct call_function *typed = NULL;
	bool is_excluded = false;
	bool is_chosen;

	if (form == LTTCTF_FUNCTION_COLD)
		return false;
	lttctf_function_name(choice->name, name,
			     widest_reach == LTTCTF_REACHES_ALL ? symbols_demangle(name) : NULL);
	if (lttctf_function_is_reached(prototypes_reach, is_exported))
		typed = call_list_find(&function_prototypes, choice->name) ?:
				call_list_find(&function_prototypes, name);
	if (typed)
		call_function_report(typed, LTTCTF_CALL_BOUND);
	is_chosen = choice->is_named = typed != NULL;
	for (size_t i = 0; i < function_patterns.count; i++) {
		const struct lttctf_function_pattern *pattern = &patterns[i].parsed;

		if (!lttctf_function_is_reached(patterns[i].reach, is_exported) ||
		    !lttctf_function_pattern_matches(pattern, name, choice->name))
			continue;
		call_function_report(&function_patterns.items[i], LTTCTF_CALL_BOUND);
		is_excluded |= pattern->excludes;
		is_chosen |= !pattern->excludes;
		choice->is_named |= pattern->is_exact;
	}
	if (!is_chosen || is_excluded)
		return false;
	choice->lacks_values = typed && form != LTTCTF_FUNCTION_WHOLE;
	choice->prototype = typed && !choice->lacks_values ? typed : prototype_at(symbol);
	choice->lacks_values &= !choice->prototype;
	/* The function may call its own part, and that is no second call. */
	if (form == LTTCTF_FUNCTION_PART && strlen(choice->name) < sizeof(choice->name) - 5)
		stpcpy(strchr(choice->name, '\0'), ".part");
	return true;
}
