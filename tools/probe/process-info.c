#include "tools/probe/process-info.h"

#include "tools/probe/output.h"
#include "tools/remote/jit.h"
#include "tools/remote/space.h"

/* Below this, a second event would take more room than the frames that it saves. */
#define SHORTEST_SPLIT_STACK 4

#define JOURNAL_TYPE(its_name, ...)                                                              \
	{                                                                                        \
		.name = (its_name), .group = LTTCTF_GROUP_JOURNAL, .fields = FIELDS(__VA_ARGS__) \
	}

/* clang-format off */
static struct event_type process_type = JOURNAL_TYPE("lttctf:process",
	{ "pid", .type = FIELD_I32 }, { "ppid", .type = FIELD_I32 },
	{ "forked", .type = LTTCTF_TYPE_BOOL }, { "executable", .type = LTTCTF_TYPE_STRING },
	{ "cwd", .type = LTTCTF_TYPE_STRING }, { "argc", .type = FIELD_I32 },
	{ "argv", .type = LTTCTF_TYPE_STRING_LIST }, { "vforked", .type = LTTCTF_TYPE_BOOL });
static struct event_type module_type = JOURNAL_TYPE("lttctf:module_load",
	{ "base", .type = LTTCTF_TYPE_POINTER }, { "start", .type = LTTCTF_TYPE_POINTER },
	{ "size", .type = FIELD_U64 }, { "path", .type = LTTCTF_TYPE_STRING },
	{ "build_id", .type = LTTCTF_TYPE_STRING });
static struct event_type symbol_type = JOURNAL_TYPE("lttctf:symbol",
	{ "start", .type = LTTCTF_TYPE_POINTER }, { "size", .type = FIELD_U64 },
	{ "name", .type = LTTCTF_TYPE_STRING });
static struct event_type stack_type = JOURNAL_TYPE("lttctf:stack",
	{ "id", .type = FIELD_U32 }, { "truncated", .type = LTTCTF_TYPE_BOOL },
	{ "frames", .type = LTTCTF_TYPE_POINTER_LIST }, { "callers", .type = FIELD_U32 });
static struct event_type notice_type = JOURNAL_TYPE(LTTCTF_EVENT_NOTICE,
	{ "text", .type = LTTCTF_TYPE_STRING });
/* clang-format on */

/* The value in `stacks`, whose key is the first half of the hash. */
struct known_stack {
	uint32_t check;
	uint32_t id;
};

/* The daemon declares the first three in every trace. */
void process_info_add_types(void)
{
	event_type_add(&process_type);
	event_type_add(&module_type);
	event_type_add(&stack_type);
	event_type_add(&symbol_type);
	event_type_add(&notice_type);
}

static bool write_process(struct process *process)
{
	const struct command *command = &process->command;

	return output_to_journal(
		process, &process_type,
		(uint64_t[]){ process->pid, process->parent_pid, process->origin == ORIGIN_FORK,
			      STRING_SLOTS(command->executable ?: ""),
			      STRING_SLOTS(command->cwd ?: ""), command->count,
			      (uintptr_t)command->arguments.data, command->arguments.size, false });
}

static void write_symbols(struct process *process, bool is_last)
{
	const struct remote_symbol *symbol;

	while ((symbol = remote_next_symbol(process->space, is_last)))
		output_to_journal(
			process, &symbol_type,
			(uint64_t[]){ symbol->start, symbol->size, STRING_SLOTS(symbol->name) });
}

void process_info_flush(struct process *process)
{
	if (process->output && process->output->last_stack)
		write_symbols(process, true);
}

void process_info_open(struct process *process)
{
	if (output_is_full(process)) {
		process_info_flush(process);
		output_close(process);
		remote_repeat_symbols(process->space);
	}
	/* It is tried once, so that its loss is counted once. */
	if (output_open(process) && process->command.is_final && !process->output->has_process) {
		process->output->has_process = true;
		write_process(process);
	}
}

static bool write_modules(struct process *process)
{
	const struct remote_module *module;

	while ((module = remote_module_after(process->space, process->output->last_module))) {
		if (!output_to_journal(process, &module_type,
				       (uint64_t[]){ module->base, module->start, module->size,
						     STRING_SLOTS(module->path),
						     STRING_SLOTS(module->build_id) }))
			return false;
		process->output->last_module = module->serial;
	}
	return true;
}

/* The key has the count too, as the sessions may keep different depths of one stack. */
static uint32_t find_stack(const struct output *output, const uint64_t hash[2], unsigned int count)
{
	const struct known_stack *known = map_find(&output->stacks, hash[0] + count);

	return known && known->check == (uint32_t)hash[1] ? known->id : 0;
}

static uint32_t remember_stack(struct output *output, const uint64_t hash[2], unsigned int count)
{
	*(struct known_stack *)map_get(&output->stacks, hash[0] + count) =
		(struct known_stack){ (uint32_t)hash[1], ++output->last_stack };
	return output->last_stack;
}

static bool write_stack(struct process *process, bool is_truncated, const uint64_t *frames,
			unsigned int count, uint32_t callers)
{
	return output_to_journal(process, &stack_type,
				 (uint64_t[]){ process->output->last_stack + 1, is_truncated,
					       (uintptr_t)frames, count * sizeof(*frames),
					       callers });
}

/* A sample can fall on any instruction, so most new stacks differ only in their first frame. */
uint32_t process_info_stack(struct process *process, const struct remote_stack *stack,
			    unsigned int depth)
{
	struct output *output = process->output;
	unsigned int count = stack->count < depth ? stack->count : depth;
	bool is_truncated = !stack->is_complete || count < stack->count;
	uint32_t callers = 0;
	uint32_t id;

	if (!count || !output->file.header)
		return 0;
	id = find_stack(output, stack->hash, count);
	if (id || !write_modules(process))
		return id;
	write_symbols(process, false);
	if (count >= SHORTEST_SPLIT_STACK && (stack->callers_hash[0] || stack->callers_hash[1])) {
		callers = find_stack(output, stack->callers_hash, count);
		if (!callers && write_stack(process, is_truncated, stack->frames + 1, count - 1, 0))
			callers = remember_stack(output, stack->callers_hash, count);
	}
	return write_stack(process, is_truncated, stack->frames, callers ? 1 : count, callers) ?
		       remember_stack(output, stack->hash, count) :
		       0;
}

void process_info_notice(struct process *process, const char *text)
{
	process_info_open(process);
	output_to_journal(process, &notice_type, (uint64_t[]){ STRING_SLOTS(text) });
}
