#include "tools/convert/lttng.h"

#include "tools/ctf/tsdl/parse.h"

const struct ctf_env_entry lttng_env[LTTNG_ENV_COUNT] = {
	{ "domain", .text = "ust" },
	{ "tracer_name", .text = "lttng-ust" },
	{ "tracer_major", .number = 2 },
	{ "tracer_minor", .number = 13 },
};

enum { START, BIN_INFO, BUILD_ID, UNLOAD };

/* clang-format off */
#define EVENT(id, name, fields) "event { id = " #id "; name = \"lttng_ust_" name "\"; fields := struct {" fields "}; };"

static const char tsdl[] =
	"trace { byte_order = le; };"
	"typealias integer { size = 8; } := flag;"
	"typealias integer { size = 8; base = 16; } := byte;"
	"typealias integer { size = 64; } := size;"
	"typealias integer { size = 64; base = 16; } := address;"
	EVENT(0, "statedump:start", "")
	EVENT(1, "statedump:bin_info", "address _baddr; size _memsz; string _path; flag _is_pic;"
	      "flag _has_build_id; flag _has_debug_link;")
	EVENT(2, "statedump:build_id", "address _baddr; size __build_id_length;"
	      "byte _build_id[__build_id_length];")
	EVENT(3, "lib:unload", "address _baddr;")
	EVENT(4, "libc:malloc", "size _size; address _ptr;")
	EVENT(5, "libc:calloc", "size _nmemb; size _size; address _ptr;")
	EVENT(6, "libc:realloc", "address _in_ptr; size _size; address _ptr;")
	EVENT(7, "libc:free", "address _ptr;")
	EVENT(8, "libc:memalign", "size _alignment; size _size; address _ptr;")
	EVENT(9, "libc:posix_memalign", "address _out_ptr; size _alignment; size _size;");

static const struct renaming {
	const char *ours;
	const char *theirs;
	const char *fields[2][2]; /* ours, then theirs as it is spelled */
} renamings[] = {
	{ "libc:malloc", .theirs = "lttng_ust_libc:malloc" },
	{ "libc:calloc", .theirs = "lttng_ust_libc:calloc" },
	{ "libc:realloc", "lttng_ust_libc:realloc", { { "ptr", "_in_ptr" }, { "ret", "_ptr" } } },
	{ "libc:free", .theirs = "lttng_ust_libc:free" },
	{ "libc:memalign", .theirs = "lttng_ust_libc:memalign" },
	{ "libc:aligned_alloc", .theirs = "lttng_ust_libc:memalign" },
	{ "libc:valloc", .theirs = "lttng_ust_libc:memalign" },
	{ "libc:pvalloc", .theirs = "lttng_ust_libc:memalign" },
	{ "libc:posix_memalign", "lttng_ust_libc:posix_memalign", { { "ptr", "_out_ptr" }, { "ret", "_result" } } },
	{ "func:entry", "lttng_ust_cyg_profile:func_entry", { { "function", "_addr" } } },
	{ "func:exit", "lttng_ust_cyg_profile:func_exit", { { "function", "_addr" } } },
};
/* clang-format on */

const struct ctf_event_class *lttng_declared_class(struct lttng *lttng, size_t index)
{
	struct ctf_parse_error error;

	if (!lttng->metadata)
		lttng->metadata = must_have(tsdl_parse(tsdl, strlen(tsdl), &error));
	return index < lttng->metadata->event_count ? &lttng->metadata->events[index].class : NULL;
}

static const struct ctf_type *rename_fields(struct arena *arena, const struct ctf_type *original,
					    const struct renaming *renaming)
{
	struct ctf_type *type = arena_copy(arena, original, sizeof(*type));
	struct ctf_field *fields =
		arena_copy(arena, type->compound.fields, type->compound.count * sizeof(*fields));

	type->compound.fields = fields;
	for (size_t i = 0; i < ARRAY_SIZE(renaming->fields) && renaming->fields[i][0]; i++) {
		int index = ctf_field_index(original, renaming->fields[i][0]);

		if (index < 0)
			continue;
		fields[index].spelling = renaming->fields[i][1];
		fields[index].name = fields[index].spelling + 1;
	}
	return type;
}

struct ctf_event_class lttng_rename(struct arena *arena, struct ctf_event_class class)
{
	for (size_t i = 0; class.fields && i < ARRAY_SIZE(renamings); i++) {
		if (strcmp(class.name, renamings[i].ours) != 0)
			continue;
		class.name = renamings[i].theirs;
		class.fields = rename_fields(arena, class.fields, &renamings[i]);
	}
	return class;
}

static bool is_named(const struct ctf_item *event, const char *name)
{
	return strcmp(event->event->class.name, name) == 0;
}

static uint64_t number_of(const struct ctf_value *value)
{
	return value && value->type->kind == CTF_INTEGER && value->type->integer.size <= 64 ?
		       value->bits :
		       0;
}

static uint64_t number_field(const struct ctf_item *event, const char *name)
{
	return number_of(ctf_value_member(&event->fields, name));
}

static const char *string_field(const struct ctf_item *event, const char *name)
{
	const struct ctf_value *value = ctf_value_member(&event->fields, name);

	return value && value->type->kind == CTF_STRING ? value->bytes : "";
}

static void remember_stack(struct lttng *lttng, const struct ctf_item *event)
{
	const struct ctf_value *frames = ctf_value_member(&event->fields, "frames");
	struct ctf_value innermost;

	if (!frames || frames->type->kind != CTF_ARRAY || !frames->count)
		return;
	innermost = ctf_value_element(frames, 0);
	/* The return address as it is, like LTTng's: babeltrace2 finds a line only at its start. */
	*DICTIONARY_GET(&lttng->stacks, uint64_t, event->trace->index, event->pid,
			number_field(event, "id")) = number_of(&innermost);
}

uint64_t lttng_find_ip(struct lttng *lttng, const struct ctf_item *event)
{
	uint64_t id = number_field(event, "stack");
	const uint64_t *ip;

	if (is_named(event, "lttctf:stack"))
		remember_stack(lttng, event);
	if (is_named(event, "func:entry") || is_named(event, "func:exit"))
		return number_field(event, "function");
	ip = id ? DICTIONARY_FIND(&lttng->stacks, event->trace->index, event->pid, id) : NULL;
	return ip ? *ip : 0;
}

static struct buffer *start_extra(struct lttng *lttng, size_t index, size_t class)
{
	struct buffer *fields = &lttng->extras[index].fields;

	fields->size = 0;
	buffer_reserve(fields, 0);
	lttng->extras[index].class = lttng_declared_class(lttng, class);
	return fields;
}

static void add_number(struct buffer *fields, uint64_t number)
{
	buffer_add(fields, &number, sizeof(number));
}

static size_t describe_module(struct lttng *lttng, const struct ctf_item *event)
{
	struct buffer *fields = start_extra(lttng, 0, BIN_INFO);
	const char *build_id = string_field(event, "build_id");
	const char *path = string_field(event, "path");
	size_t length = strspn(build_id, "0123456789abcdef") / 2;

	add_number(fields, number_field(event, "start"));
	add_number(fields, number_field(event, "size"));
	buffer_add(fields, path, strlen(path) + 1);
	buffer_add(fields, (uint8_t[]){ number_field(event, "base") != 0, length != 0, false }, 3);
	if (!length)
		return 1;
	fields = start_extra(lttng, 1, BUILD_ID);
	add_number(fields, number_field(event, "start"));
	add_number(fields, length);
	for (; length--; build_id += 2)
		buffer_add_byte(fields,
				(char)strtol((char[]){ build_id[0], build_id[1], '\0' }, NULL, 16));
	return 2;
}

size_t lttng_make_extra_events(struct lttng *lttng, const struct ctf_item *event)
{
	if (is_named(event, "lttctf:module_load"))
		return describe_module(lttng, event);
	if (is_named(event, "lttctf:module_unload"))
		add_number(start_extra(lttng, 0, UNLOAD), number_field(event, "start"));
	else if (is_named(event, "lttctf:process"))
		start_extra(lttng, 0, START);
	else
		return 0;
	return 1;
}

void lttng_free(struct lttng *lttng)
{
	ctf_metadata_free(lttng->metadata);
	dictionary_free(&lttng->stacks);
	for (size_t i = 0; i < LTTNG_MAX_EXTRAS; i++)
		free(lttng->extras[i].fields.data);
}
