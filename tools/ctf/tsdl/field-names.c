#include "tools/ctf/tsdl/field-names.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "tools/common/alloc.h"

/* These are the keywords of TSDL, except those that start with an underscore. */
static const char *const keywords[] = {
	"align",   "callsite", "char",	  "clock",  "const",	      "double",	 "enum",
	"env",	   "event",    "float",	  "int",    "floating_point", "integer", "long",
	"short",   "signed",   "stream",  "string", "struct",	      "trace",	 "typealias",
	"typedef", "unsigned", "variant", "void",
};

static bool is_among(const char *name, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (strcmp(name, names[i]) == 0)
			return true;
	}
	return false;
}

static char *move_to_arena(struct arena *arena, char *text)
{
	char *copy = arena_text(arena, text, strlen(text));

	free(text);
	return copy;
}

const char *field_names_add(struct field_names *names, const char *wanted, const char *suffix)
{
	char *plain = move_to_arena(names->arena, xformat("%s%s", wanted, suffix));
	const char *name = plain;

	for (char *letter = plain; *letter; letter++) {
		if (!isalnum((unsigned char)*letter))
			*letter = '_';
	}
	for (int number = 2; is_among(name, names->used, names->count); number++)
		name = move_to_arena(names->arena, xformat("%s_%d", plain, number));
	names->used = arena_extend(names->arena, names->used, names->count, sizeof(name));
	names->used[names->count++] = name;
	return name;
}

const char *field_name_spelling(struct arena *arena, const char *name)
{
	if (isalpha((unsigned char)*name) && !is_among(name, keywords, ARRAY_SIZE(keywords)))
		return name;
	return move_to_arena(arena, xformat("_%s", name));
}
