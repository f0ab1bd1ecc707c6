/* Plans uprobes at the entry and the exits of each function that --function chooses. */
#include <inttypes.h>
#include <unistd.h>

#include "liblttctf/shared/call-table.h"
#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/function-event.h"
#include "tools/common/map.h"
#include "tools/probe/uprobes/exits.h"
#include "tools/remote/file-parts.h"
#include "tools/remote/function-name.h"
#include "tools/remote/go-table.h"

#define RAX 0
#define VECTOR_REGISTERS 8
#define WORD LTTCTF_INTEGER_TYPE_(8, false)

static const uint8_t integer_registers[] = { 7, 6, 2, 1, 8, 9 };

struct search {
	struct plan *plan;
	const struct pairs *request;
	struct map *matched;
	struct map entries; /* these two are by address */
	struct map exits; /* an index into the plan, plus 1 */
	bool is_go;
};

struct function {
	char name[LTTCTF_FUNCTION_NAME_SIZE + sizeof(".part")];
	struct pairs prototype; /* may be empty */
};

static struct lttctf_usdt_argument argument_in(uint8_t type, enum lttctf_usdt_place place,
					       uint8_t base, uint64_t offset)
{
	return (struct lttctf_usdt_argument){ type == LTTCTF_TYPE_STRING ? WORD : type, place, base,
					      LTTCTF_USDT_NO_REGISTER, .offset = offset };
}

static void add_argument(struct uprobe *uprobe, uint8_t type, enum lttctf_usdt_place place,
			 uint8_t base, uint64_t offset)
{
	uprobe->strings |= (uint32_t)(type == LTTCTF_TYPE_STRING) << uprobe->arguments.count;
	uprobe->arguments.items[uprobe->arguments.count++] = argument_in(type, place, base, offset);
}

static bool is_floating(uint8_t type)
{
	return type == LTTCTF_TYPE_FLOAT || type == LTTCTF_TYPE_DOUBLE;
}

/* The start of a descriptor without a name, for its fields. */
static struct buffer start_fields(void)
{
	struct buffer fields = { 0 };

	buffer_add(&fields, (char[sizeof(struct lttctf_descriptor) + 1]){ 0 },
		   sizeof(struct lttctf_descriptor) + 1);
	return fields;
}

static void add_field(struct buffer *fields, uint8_t type, const char *name)
{
	buffer_add_byte(fields, (char)type);
	buffer_add(fields, name, strlen(name) + 1);
	((struct lttctf_descriptor *)fields->data)->field_count++;
}

static const struct event_type *finish_type(const char *name, enum lttctf_role role,
					    struct buffer fields)
{
	struct lttctf_descriptor *like = (void *)fields.data;
	struct lttctf_descriptor *descriptor;
	const struct event_type *type;

	like->size = fields.size;
	descriptor = xcalloc(1, lttctf_function_describe(NULL, name, role, like));
	lttctf_function_describe(descriptor, name, role, like);
	type = plan_type(descriptor);
	free(descriptor);
	free(fields.data);
	return type;
}

/* Returns whether it has left any out. A sample has no vector registers. */
static bool add_parameters(struct uprobe *entry, const struct function *function)
{
	struct buffer fields = start_fields();
	unsigned int integers = 0, vectors = 0;
	uint64_t offset = 0;
	bool lacks_some = false;

	FOR_EACH_PAIR(parameter, &function->prototype) {
		bool is_parameter = pair_is(parameter, "parameter");
		char *name;
		uint8_t type = strtoul(parameter->value, &name, 10);

		if (!is_parameter)
			continue;
		if ((is_floating(type) && vectors++ < VECTOR_REGISTERS) ||
		    entry->arguments.count == LTTCTF_USDT_MAX_ARGUMENTS - 1) {
			lacks_some = true;
			continue;
		}
		if (!is_floating(type) && integers < ARRAY_SIZE(integer_registers))
			add_argument(entry, type, LTTCTF_USDT_REGISTER,
				     integer_registers[integers++], 0);
		else
			add_argument(entry, type, LTTCTF_USDT_MEMORY, LTTCTF_USDT_SP,
				     offset += sizeof(uint64_t));
		add_field(&fields, type, name + 1);
	}
	add_argument(entry, WORD, LTTCTF_USDT_MEMORY, LTTCTF_USDT_SP, 0);
	entry->type = finish_type(function->name, LTTCTF_ROLE_SPAN_BEGIN, fields);
	return lacks_some;
}

static void add_entry(struct plan *plan, const struct function *function,
		      const struct function_exits *exits)
{
	struct uprobe *entry = plan_add(plan, UPROBE_ENTRY, exits->entry);

	entry->starts_loop = exits->starts_loop;
	entry->result = pairs_number(&function->prototype, "result");
	entry->end_without_result =
		finish_type(function->name, LTTCTF_ROLE_SPAN_END, start_fields());
	if (entry->result && !is_floating(entry->result)) {
		struct buffer fields = start_fields();

		add_field(&fields, entry->result, "ret");
		entry->end_with_result = finish_type(function->name, LTTCTF_ROLE_SPAN_END, fields);
	}
	if (add_parameters(entry, function) || is_floating(entry->result))
		plan_add_notice(plan,
				"has only some values recorded for %s, since uprobes cannot read "
				"floating-point registers",
				function->name);
}

static void add_exit(struct search *search, const struct function_exit *exit, bool gives_string)
{
	size_t *index = map_get(&search->exits, exit->address);
	struct plan *plan = search->plan;
	struct uprobe *uprobe;

	if (!*index) {
		uprobe = plan_add(plan, exit->kind, exit->address);
		uprobe->body = exit->body;
		uprobe->body_size =
			exit->target_register == LTTCTF_USDT_NO_REGISTER ? 0 : exit->body_size;
		add_argument(uprobe, WORD, LTTCTF_USDT_MEMORY, LTTCTF_USDT_SP, 0);
		add_argument(uprobe, WORD, LTTCTF_USDT_REGISTER,
			     exit->kind == UPROBE_RETURN ? RAX : exit->target_register, 0);
		*index = plan->count;
	}
	if (gives_string && exit->kind == UPROBE_RETURN)
		plan->items[*index - 1].strings = 1U << 1;
}

static void add_function(struct search *search, const struct function *function,
			 const Elf64_Sym *symbol)
{
	struct plan *plan = search->plan;
	bool jumps_away = false;
	struct function_exits exits;
	const char *problem =
		search->is_go ? "Go moves its stacks, and its goroutines between threads" :
		ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ?
				"its code was chosen as the program started; try --call" :
		!plan_file_offset(plan, symbol->st_value, PF_X) ?
				"its symbol is damaged" :
				exits_find(plan->file, symbol->st_value, symbol->st_size, &exits);

	if (problem)
		return plan_add_notice(plan, "is not traced in %s, because %s", function->name,
				       problem);
	add_entry(plan, function, &exits);
	for (size_t i = 0; i < exits.count; i++) {
		add_exit(search, &exits.items[i],
			 pairs_number(&function->prototype, "result") == LTTCTF_TYPE_STRING);
		jumps_away |= exits.items[i].kind == UPROBE_JUMP;
	}
	if (exits.branches_away)
		plan_add_notice(
			plan,
			"may leave %s by a conditional jump that uprobes cannot follow; such a call is shown as unfinished",
			function->name);
	if (jumps_away)
		plan_add_notice(
			plan,
			"may leave %s by a jump that uprobes cannot follow; such a call ends "
			"at the jump, with no result",
			function->name);
}

static bool reaches(const struct lttctf_function_pattern *pattern, const char *path,
		    bool is_exported)
{
	return lttctf_function_is_reached(lttctf_function_pattern_reach(pattern, path),
					  is_exported);
}

/* It follows choice_make() in the shim. */
static bool choose(struct search *search, struct function *function, const char *symbol,
		   uint64_t address, bool is_exported)
{
	enum lttctf_function_form form = lttctf_function_form(symbol);
	char place[sizeof(search->plan->file->build_id) + 24];
	bool is_chosen = false, is_excluded = false, is_typed = false;

	function_name_of(function->name, symbol);
	snprintf(place, sizeof(place), "%s" LTTCTF_CALL_PLACE_SEPARATOR "%" PRIx64,
		 search->plan->file->build_id, address);
	FOR_EACH_PAIR(pair, search->request) {
		struct lttctf_function_pattern pattern = lttctf_function_pattern_parse(pair->value);
		bool is_prototype = pair_is(pair, "prototype");

		if (is_prototype && !is_typed && strcmp(pair->value, place) == 0)
			function->prototype = pairs_section(search->request, pair);
		if ((!is_prototype && !pair_is(pair, "function")) ||
		    !lttctf_function_pattern_matches(&pattern, symbol, function->name) ||
		    !reaches(&pattern, search->plan->path, is_exported))
			continue;
		map_get(search->matched, pair - search->request->items);
		is_chosen |= !pattern.excludes;
		is_excluded |= pattern.excludes;
		is_typed |= is_prototype;
		if (is_prototype && form == LTTCTF_FUNCTION_WHOLE)
			function->prototype = pairs_section(search->request, pair);
	}
	if (is_typed && !is_excluded && form != LTTCTF_FUNCTION_WHOLE &&
	    form != LTTCTF_FUNCTION_COLD)
		plan_add_notice(search->plan,
				"has no values recorded for %s, since the compiler has changed its "
				"parameters",
				function->name);
	if (form == LTTCTF_FUNCTION_PART)
		stpcpy(strchr(function->name, '\0'), ".part");
	return is_chosen && !is_excluded && form != LTTCTF_FUNCTION_COLD;
}

/* Returns whether the file has such a table. */
static bool search_table(struct search *search, int fd, uint32_t type)
{
	struct file_parts parts = { .fd = fd };
	struct lttctf_usdt_file file = { file_parts_load, .context = &parts };
	struct lttctf_usdt_symbols table = lttctf_usdt_read_symbols(&file, type);

	for (size_t i = table.count; i-- && search->plan->count <= MAX_UPROBES;) {
		struct function function = { 0 };
		Elf64_Sym symbol;

		memcpy(&symbol, table.entries + i * sizeof(symbol), sizeof(symbol));
		if ((ELF64_ST_TYPE(symbol.st_info) != STT_FUNC &&
		     ELF64_ST_TYPE(symbol.st_info) != STT_GNU_IFUNC) ||
		    symbol.st_shndx == SHN_UNDEF || symbol.st_name >= table.names_size ||
		    !choose(search, &function, table.names + symbol.st_name, symbol.st_value,
			    type == SHT_DYNSYM) ||
		    map_find(&search->entries, symbol.st_value))
			continue;
		map_get(&search->entries, symbol.st_value);
		add_function(search, &function, &symbol);
	}
	arena_free(&parts.arena);
	return table.count;
}

/* The path names the build, and the process's owner could put anything in its code anyway. */
static void search_debug_file(struct search *search)
{
	const char *id = search->plan->file->build_id;
	int root = strlen(id) > 2 ? remote_open_root(search->plan->pid) : -1;
	char *path;
	int fd;

	if (root < 0)
		return;
	path = xformat("/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2);
	fd = remote_open_in(root, path, &(struct stat){ 0 });
	if (fd >= 0) {
		search_table(search, fd, SHT_SYMTAB);
		close(fd);
	}
	close(root);
	free(path);
}

void plan_functions(struct plan *plan, const struct pairs *request, struct map *matched)
{
	struct search search = { plan, request, .matched = matched };
	bool reaches_all = false;
	Elf64_Shdr section;

	if (!pairs_find(request, "function") && !pairs_find(request, "prototype"))
		return;
	FOR_EACH_PAIR(pair, request) {
		struct lttctf_function_pattern pattern = lttctf_function_pattern_parse(pair->value);

		reaches_all |= (pair_is(pair, "function") || pair_is(pair, "prototype")) &&
			       !pattern.excludes && reaches(&pattern, plan->path, false);
	}
	search.is_go = remote_file_section(plan->file, GO_TABLE_SECTION, &section) ||
		       remote_file_section(plan->file, GO_TABLE_RELOCATED_SECTION, &section);
	search_table(&search, plan->file->fd, SHT_DYNSYM);
	if (reaches_all && !search_table(&search, plan->file->fd, SHT_SYMTAB))
		search_debug_file(&search);
	map_free(&search.entries);
	map_free(&search.exits);
}
