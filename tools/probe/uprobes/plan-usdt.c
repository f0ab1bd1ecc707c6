/* Plans a uprobe for each USDT probe that the session's rules choose. */
#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/usdt-event.h"
#include "tools/probe/rules.h"
#include "tools/probe/uprobes/plan.h"
#include "tools/remote/file-parts.h"

#define NOP 0x90

static bool is_sound(const struct plan *plan, const struct lttctf_usdt_site *site)
{
	uint8_t byte;

	return plan_file_offset(plan, site->address, PF_X) &&
	       remote_file_read(plan->file, site->address, &byte, 1) && byte == NOP &&
	       (!site->semaphore || (site->semaphore % sizeof(uint16_t) == 0 &&
				     plan_file_offset(plan, site->semaphore, PF_W)));
}

static void add_site(struct plan *plan, struct lttctf_usdt_file *file,
		     const struct lttctf_usdt_site *site)
{
	struct uprobe *uprobe = plan_add(plan, UPROBE_USDT, site->address);
	union lttctf_usdt_descriptor descriptor;
	struct lttctf_usdt_arguments all;

	lttctf_usdt_locate_arguments(file, site, 0, &all);
	for (unsigned int i = 0; i < all.count; i++) {
		/* The kernel cannot add two registers. */
		if (all.items[i].index != LTTCTF_USDT_NO_REGISTER)
			all.items[i].place = LTTCTF_USDT_UNKNOWN;
	}
	lttctf_usdt_describe(site, &all, &descriptor);
	uprobe->type = plan_type(&descriptor.head);
	uprobe->semaphore = site->semaphore;
	uprobe->span_key = site->role ? lttctf_usdt_span_key(site) : 0;
	uprobe->arguments = all;
	uprobe->strings = lttctf_usdt_keep_fields(site, &uprobe->arguments);
	if (uprobe->arguments.count < all.count)
		plan_add_notice(
			plan,
			"has arguments of %s that a uprobe cannot find, so they are left out: %s",
			lttctf_descriptor_name(&descriptor.head), site->arguments);
}

void plan_usdt(struct plan *plan)
{
	struct file_parts parts = { .fd = plan->file->fd };
	struct lttctf_usdt_file file = { file_parts_load, .context = &parts };
	struct lttctf_usdt_site *sites;
	size_t count;

	if (!lttctf_usdt_is_wanted(rules_control(), 1U << plan->session))
		return;
	sites = file_parts_usdt_sites(&file, &count);
	lttctf_usdt_choose(rules_control(), 1U << plan->session, sites, count);
	for (size_t i = 0; i < count && plan->count <= MAX_UPROBES; i++) {
		if (sites[i].sessions && is_sound(plan, &sites[i]))
			add_site(plan, &file, &sites[i]);
		else
			file.skipped += sites[i].sessions != 0;
	}
	if (file.skipped)
		plan_add_notice(plan,
				"has USDT probes in %s that are damaged, and are not recorded",
				plan->path);
	arena_free(&parts.arena);
}
