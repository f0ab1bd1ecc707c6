#include "tools/symbols/image.h"

#include "tools/common/quote.h"

#define JOURNAL_FILE "process_info"
#define SYMBOL_EVENT "lttctf:symbol"
#define MAX_COMMAND_LENGTH 4096
/* __libc_start_main and its helper, or clone and start_thread. */
#define STARTUP_FRAMES 2
/* More than the probe writes. In a damaged trace, each small event could repeat a huge stack. */
#define MAX_CALLERS 1024
#define MAX_BUILD_ID 64

struct mapping {
	struct mapping *earlier;
	struct module *module;
	uint64_t base;
	uint64_t start;
	int64_t loaded;
};

static uint64_t number_in(const struct ctf_item *event, const char *name)
{
	const struct ctf_value *value = ctf_value_member(&event->fields, name);

	return value && ctf_integer_of(value->type) && ctf_number_size(value->type) <= 64 ?
		       value->bits :
		       0;
}

static char *text_of(struct image *image, const struct ctf_value *value)
{
	bool is_text = value && ctf_is_text(value->type);

	return arena_text(&image->symbols->arena, is_text ? value->bytes : "",
			  is_text ? ctf_value_text_length(value) : 0);
}

static const struct ctf_value *array_in(const struct ctf_item *event, const char *name)
{
	const struct ctf_value *value = ctf_value_member(&event->fields, name);

	return value && value->type->kind == CTF_ARRAY ? value : NULL;
}

static void read_process(struct image *image, const struct ctf_item *event)
{
	const struct ctf_value *arguments = array_in(event, "argv");
	struct buffer line = { 0 };

	for (size_t i = 0; arguments && i < arguments->count && line.size < MAX_COMMAND_LENGTH;
	     i++) {
		struct ctf_value argument = ctf_value_element(arguments, i);
		char *word = quote_for_shell(text_of(image, &argument));

		buffer_add_text(&line, i ? " " : "");
		buffer_add_text(&line, word);
		free(word);
	}
	if (line.data)
		image->command = arena_text(&image->symbols->arena, line.data, line.size);
	image->directory = text_of(image, ctf_value_member(&event->fields, "cwd"));
	image->parent_pid = (int64_t)number_in(event, "ppid");
	image->described_at = event->time;
	image->is_forked = number_in(event, "forked");
	image->is_vforked = number_in(event, "vforked");
	free(line.data);
}

struct load {
	const char *path;
	const char *build_id;
	uint64_t size;
	uint64_t base;
	uint64_t start;
};

static void add_module(struct image *image, const struct ctf_item *event, struct load load)
{
	const char *path = load.path, *build_id = load.build_id;
	uint64_t size = load.size;
	/* With no build id, only the place where a file is tells it from another. */
	bool is_in_container =
		!*build_id && ctf_metadata_env(event->trace->metadata, "namespace_pid");
	char *key = xformat("%s %ju %d %s", build_id, (uintmax_t)size, is_in_container, path);
	struct module *module =
		dictionary_get(&image->symbols->modules, key, strlen(key), sizeof(*module));
	struct mapping mapping = { image->mappings, module, load.base, load.start, event->time };

	if (!module->path)
		*module = (struct module){ image->symbols,
					   path,
					   basename(path),
					   build_id,
					   size,
					   .first_loaded = event->time,
					   .trace = event->trace };
	if (event->trace->pid > 0 && event->trace->pid <= INT32_MAX) {
		struct module_user user = { module->users, (int32_t)event->trace->pid,
					    mapping.start };

		module->users = arena_copy(&image->symbols->arena, &user, sizeof(user));
	}
	module->is_in_container = is_in_container;
	image->mappings = arena_copy(&image->symbols->arena, &mapping, sizeof(mapping));
	free(key);
}

static void read_module(struct image *image, const struct ctf_item *event)
{
	add_module(image, event,
		   (struct load){ text_of(image, ctf_value_member(&event->fields, "path")),
				  text_of(image, ctf_value_member(&event->fields, "build_id")),
				  number_in(event, "size"), number_in(event, "base"),
				  number_in(event, "start") });
}

bool image_is_lttng_module(const char *event_name)
{
	static const char *const names[] = { "lttng_ust_statedump:bin_info",
					     "lttng_ust_statedump:build_id", "lttng_ust_lib:load",
					     "lttng_ust_lib:build_id" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (strcmp(event_name, names[i]) == 0)
			return true;
	}
	return false;
}

/* The build id follows in an event of its own, and the module that has it hides the one before. */
void image_read_lttng_module(struct image *image, const struct ctf_item *event)
{
	const struct ctf_value *id = event->fields.type ? array_in(event, "build_id") : NULL;
	const struct mapping *last = image->mappings;
	uint64_t start;
	char *text;

	if (!event->fields.type)
		return;
	start = number_in(event, "baddr");
	map_free(&image->stacks);
	if (!id) {
		bool is_fixed =
			ctf_value_member(&event->fields, "is_pic") && !number_in(event, "is_pic");

		return add_module(
			image, event,
			(struct load){ text_of(image, ctf_value_member(&event->fields, "path")), "",
				       number_in(event, "memsz"), is_fixed ? 0 : start, start });
	}
	if (!last || last->start != start || !ctf_array_is_packed(id->type) ||
	    id->count > MAX_BUILD_ID)
		return;
	text = arena_alloc(&image->symbols->arena, 2 * id->count + 1);
	for (size_t i = 0; i < id->count; i++)
		snprintf(text + 2 * i, 3, "%02x", (uint8_t)ctf_value_element(id, i).bits);
	add_module(
		image, event,
		(struct load){ last->module->path, text, last->module->size, last->base, start });
}

/* An unloaded module's range is in use again only once another has been loaded there. */
struct location *image_location(const struct image *image, uint64_t address, int64_t time)
{
	for (const struct mapping *at = image->mappings; at; at = at->earlier) {
		if (address - at->start < at->module->size &&
		    (at->loaded <= time || at->loaded <= image->described_at))
			return symbols_location(image->symbols, at->module, address - at->base);
	}
	return symbols_location(image->symbols, NULL, address);
}

static void read_symbol(struct image *image, const struct ctf_item *event)
{
	generated_code_add(
		&image->generated, &image->symbols->arena,
		(struct generated_symbol){
			.start = number_in(event, "start"),
			.size = number_in(event, "size"),
			.time = event->time,
			.name = text_of(image, ctf_value_member(&event->fields, "name")) });
}

static struct location *frame_location(struct image *image, uint64_t address, int64_t time)
{
	struct location *location = image_location(image, address, time);
	const char *name =
		location->module ? NULL : generated_code_name(&image->generated, address, time);

	return name ? symbols_named_location(image->symbols, name, address) : location;
}

static size_t count_without_startup(struct location *const *locations, size_t count)
{
	if (count > STARTUP_FRAMES + 1 && !location_is_in(locations[count - 1], "libc.so") &&
	    location_is_in(locations[count - 2], "libc.so"))
		count--;
	for (int i = 0; i < STARTUP_FRAMES && count > 1; i++)
		count -= location_is_in(locations[count - 1], "libc.so");
	/* A stack from outside also has the frame from which the shim runs a thread. */
	return count - (count > 1 && location_is_in(locations[count - 1], "liblttctf-preload"));
}

static const struct stack *make_stack(struct image *image, struct location *const *locations,
				      size_t whole_count, bool is_truncated)
{
	size_t count = whole_count;
	struct stack *stack;

	count = is_truncated ? count : count_without_startup(locations, count);
	stack = dictionary_get(&image->symbols->stacks, locations,
			       count * sizeof(void *) + is_truncated, sizeof(*stack));
	*stack = (struct stack){ (const void *)dictionary_key(stack), count, is_truncated,
				 .whole = stack->whole };
	if (count < whole_count)
		stack->startup = location_is_in(locations[whole_count - 1], "libc.so") ?
					 STARTUP_OF_THREAD :
					 STARTUP_OF_PROGRAM;
	if (!stack->whole && count < whole_count &&
	    location_is_in(locations[count - 1], "libc.so")) {
		struct arena *arena = &image->symbols->arena;
		struct stack whole = { arena_copy(arena, locations, whole_count * sizeof(void *)),
				       .count = whole_count };

		stack->whole = arena_copy(arena, &whole, sizeof(whole));
	}
	return stack;
}

/* One that goes on in a stack which the trace lacks ends there. */
static void read_stack(struct image *image, const struct ctf_item *event)
{
	const struct ctf_value *frames = array_in(event, "frames");
	uint32_t id = (uint32_t)number_in(event, "id");
	uint32_t callers_id = (uint32_t)number_in(event, "callers");
	const struct stack **found = map_find(&image->callers, callers_id);
	const struct stack *callers = callers_id && found ? *found : NULL;
	struct arena *arena = &image->symbols->arena;
	struct location **locations;
	size_t count;

	if (!frames || !ctf_array_is_packed(frames->type))
		return;
	count = frames->count + (callers ? callers->count : 0);
	locations = xcalloc(count + 1, sizeof(void *));
	/* A return address may be on the next line. The byte before it is part of the call. */
	for (size_t i = 0; i < frames->count; i++)
		locations[i] =
			frame_location(image, ctf_value_element(frames, i).bits - 1, event->time);
	if (callers)
		memcpy(locations + frames->count, callers->locations,
		       callers->count * sizeof(void *));
	if (!callers_id && count <= MAX_CALLERS && ctf_value_member(&event->fields, "callers")) {
		struct stack all = { arena_copy(arena, locations, (count + 1) * sizeof(void *)),
				     .count = count };

		*(const struct stack **)map_get(&image->callers, id) =
			arena_copy(arena, &all, sizeof(all));
	}
	*(const struct stack **)map_get(&image->stacks, id) = make_stack(
		image, locations, count, number_in(event, "truncated") || (callers_id && !callers));
	free(locations);
}

const struct stack *image_stack_of_caller(struct image *image, uint64_t address, int64_t time)
{
	const struct stack **stack = map_get(&image->stacks, address);
	/* A byte more, as the key of a truncated stack has. */
	struct location *locations[2] = { 0 };

	if (!*stack) {
		locations[0] = image_location(image, address - 1, time);
		*stack = make_stack(image, locations, 1, true);
	}
	return *stack;
}

bool image_is_journal(const struct ctf_file *stream)
{
	return strncmp(basename(stream->path), JOURNAL_FILE, strlen(JOURNAL_FILE)) == 0;
}

/* Faults are left to whoever reads the events. */
static void read_journal(struct image *image, const struct ctf_trace *trace,
			 const struct ctf_file *file, bool wants_symbols)
{
	struct ctf_pool pool = { 0 };
	const struct ctf_item *item;
	struct ctf_stream stream;

	ctf_stream_open_file(&stream, trace, file, &pool);
	while ((item = ctf_stream_next(&stream))->kind != CTF_ITEM_END) {
		if (item->kind != CTF_ITEM_EVENT || !item->fields.type)
			continue;
		if ((strcmp(item->event->class.name, SYMBOL_EVENT) == 0) != wants_symbols)
			continue;
		if (wants_symbols)
			read_symbol(image, item);
		else if (strcmp(item->event->class.name, "lttctf:stack") == 0)
			read_stack(image, item);
		else if (strcmp(item->event->class.name, "lttctf:module_load") == 0)
			read_module(image, item);
		else if (strcmp(item->event->class.name, "lttctf:process") == 0)
			read_process(image, item);
	}
	ctf_stream_close(&stream);
	free(pool.values);
}

static bool declares_symbols(const struct ctf_metadata *metadata)
{
	for (size_t i = 0; i < metadata->event_count; i++) {
		if (strcmp(metadata->events[i].class.name, SYMBOL_EVENT) == 0)
			return true;
	}
	return false;
}

static void read_journals(struct image *image, const struct ctf_trace *trace, bool wants_symbols)
{
	for (size_t i = 0; i < trace->file_count; i++) {
		if (image_is_journal(&trace->files[i]))
			read_journal(image, trace, &trace->files[i], wants_symbols);
	}
}

const struct image *image_of(struct symbols *symbols, const struct ctf_trace *trace)
{
	struct image **slot = map_get(&symbols->images, trace->index);
	struct image *image = *slot;

	if (image)
		return image;
	*slot = image = arena_alloc(&symbols->arena, sizeof(*image));
	*image = (struct image){ .symbols = symbols, .parent_pid = -1 };
	/* Generated code may get its name after the stacks that it is in. */
	if (trace->metadata && trace->declares_stacks && declares_symbols(trace->metadata))
		read_journals(image, trace, true);
	if (trace->metadata)
		read_journals(image, trace, false);
	map_free(&image->callers);
	return image;
}

struct image *image_of_process(struct symbols *symbols, size_t number)
{
	/* The keys of traces count up from 0. */
	struct image **slot = map_get(&symbols->images, INT64_MAX - number);

	if (!*slot)
		*slot = arena_copy(&symbols->arena,
				   &(struct image){ .symbols = symbols, .parent_pid = -1 },
				   sizeof(**slot));
	return *slot;
}

void image_read_more(struct symbols *symbols, const struct ctf_trace *trace,
		     const struct ctf_file *journal)
{
	struct image *image = (struct image *)image_of(symbols, trace);

	if (declares_symbols(trace->metadata))
		read_journal(image, trace, journal, true);
	read_journal(image, trace, journal, false);
}

/* It comes last. If the program has a field of that name too, ours has a suffix. */
int image_stack_field(const struct ctf_trace *trace, const struct ctf_event_class *class)
{
	int last = class->fields ? (int)class->fields->compound.count - 1 : -1;
	const struct ctf_field *field = last < 0 ? NULL : &class->fields->compound.fields[last];

	if (!field || strncmp(field->name, "stack", strlen("stack")) != 0 ||
	    field->name[strlen("stack") + strspn(field->name + strlen("stack"), "_0123456789")] ||
	    field->type->kind != CTF_INTEGER || field->type->integer.size != 32)
		return -1;
	return trace->declares_stacks ? last : -1;
}
