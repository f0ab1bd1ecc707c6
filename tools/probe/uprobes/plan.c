#include "tools/probe/uprobes/plan.h"

#include "tools/common/dictionary.h"

#define MAX_NOTICES 8

struct uprobe *plan_add(struct plan *plan, enum uprobe_kind kind, uint64_t address)
{
	plan->items = xgrow(plan->items, &plan->capacity, plan->count + 1, sizeof(*plan->items));
	plan->items[plan->count] = (struct uprobe){ kind, .address = address };
	return &plan->items[plan->count++];
}

void plan_add_notice(struct plan *plan, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (plan->notices.count < MAX_NOTICES)
		pairs_adopt(&plan->notices, "notice", xformat_list(format, arguments));
	else if (plan->notices.count == MAX_NOTICES)
		pairs_adopt(&plan->notices, "notice",
			    xformat("has more such cases in %s than are named here", plan->path));
	va_end(arguments);
}

const struct event_type *plan_type(const struct lttctf_descriptor *descriptor)
{
	static struct dictionary types;
	struct event_type *type =
		dictionary_get(&types, descriptor, descriptor->size, sizeof(*type));

	if (!type->descriptor) {
		type->descriptor =
			memcpy(xcalloc(1, descriptor->size), descriptor, descriptor->size);
		type->group = descriptor->group;
		event_type_add(type);
	}
	return type;
}

uint64_t plan_file_offset(const struct plan *plan, uint64_t address, uint32_t flags)
{
	for (int i = 0; i < plan->file->header.e_phnum; i++) {
		const Elf64_Phdr *segment = &plan->file->segments[i];

		if (segment->p_type == PT_LOAD && (segment->p_flags & flags) == flags &&
		    address - segment->p_vaddr < segment->p_filesz)
			return address - segment->p_vaddr + segment->p_offset;
	}
	return 0;
}
