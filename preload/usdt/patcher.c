#include "preload/usdt/patcher.h"

#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/site-state.h"
#include "liblttctf/shared/sys.h"
#include "preload/patch/decode.h"
#include "preload/patch/file.h"
#include "preload/patch/stub.h"
#include "preload/patch/targets.h"
#include "preload/patch/window.h"
#include "preload/usdt/hit.h"
#include "preload/usdt/notice.h"

#define STEP_OVER_RED_ZONE "\x48\x8d\x64\x24\x80" /* lea -128(%rsp), %rsp */
#define PUSH_CONSTANT "\xff\x35"
#define CALL_CONSTANT "\xff\x15"
#define STEP_BACK "\x48\x8d\xa4\x24\x90\0\0\0" /* lea 144(%rsp), %rsp */
#define CODE(text) text, sizeof(text) - 1

/* What LTTCTF_USDT puts at a probe. */
#define ROOM_FOR_JUMP "\x90\x0f\x1f\x40\0"

#define USE_UPROBES "; `lttctf record -p` can record it, as root"

/* Those of the module that is being patched. */
static struct usdt_probe *patched;

/* The other sessions are served by lttctf-probe. */
static uint32_t sessions_to_patch_for(void)
{
	const struct lttctf_control *control = lttctf_process.control;
	uint32_t sessions = lttctf_rules_tracking(control, lttctf_process_get_id());

	for (unsigned int i = 0; i < LTTCTF_MAX_SESSIONS; i++) {
		struct lttctf_session_settings settings;

		lttctf_rules_get_session(control, i, &settings);
		if (!settings.id || settings.uses_uprobes)
			sessions &= ~(1U << i);
	}
	return sessions;
}

static bool start(void)
{
	return lttctf_process_start() && lttctf_process.control &&
	       lttctf_usdt_is_wanted(lttctf_process.control, sessions_to_patch_for());
}

static bool is_in_segment(const struct patch_module *module, uintptr_t address, size_t size,
			  uint32_t flags)
{
	uintptr_t end = patch_module_segment(module, address, flags).end;

	return end > address && end - address >= size;
}

static bool can_raise(const struct patch_module *module, uintptr_t semaphore)
{
	return semaphore % sizeof(uint16_t) == 0 &&
	       is_in_segment(module, semaphore, sizeof(uint16_t), PF_W) &&
	       !segments_find(&module->segments, PT_GNU_RELRO, semaphore);
}

/* Leaves in the probe only the arguments that can be read. */
static void describe(struct usdt_probe *probe, const struct patch_module *module,
		     struct lttctf_usdt_file *file, const struct lttctf_usdt_site *site)
{
	struct lttctf_usdt_arguments *arguments = &probe->arguments;
	unsigned int count;

	lttctf_usdt_locate_arguments(file, site, module->object->l_addr, arguments);
	for (unsigned int i = 0; i < arguments->count; i++) {
		struct lttctf_usdt_argument *argument = &arguments->items[i];

		if (argument->place == LTTCTF_USDT_MEMORY &&
		    argument->base == LTTCTF_USDT_NO_REGISTER &&
		    argument->index == LTTCTF_USDT_NO_REGISTER &&
		    !is_in_segment(module, argument->offset, lttctf_usdt_bytes(argument), PF_R))
			argument->place = LTTCTF_USDT_UNKNOWN;
	}
	lttctf_usdt_describe(site, arguments, &probe->descriptor);
	lttctf_site_init(&probe->site, &probe->descriptor);
	count = arguments->count;
	probe->strings = lttctf_usdt_keep_fields(site, arguments);
	if (arguments->count < count)
		USDT_NOTICE("has arguments of ", lttctf_descriptor_name(&probe->descriptor.head),
			    " that cannot be found, as a variable's cannot in a stripped file, ",
			    "so they are left out: ", site->arguments);
	probe->span_key = site->role ? lttctf_usdt_span_key(site) : 0;
}

static enum patch_refusal find_window(struct patch_module *module, uintptr_t address,
				      struct patch_window *window)
{
	struct address_range function = patch_function_at(module, address);
	const uint8_t *marks = patch_module_marks(module, address);
	enum patch_refusal refusal;

	if (module->may_be_running || !marks)
		return marks ? PATCH_MAY_BE_RUNNING : PATCH_NO_MEMORY;
	if ((*marks & MARK_REPLACED) && !(*marks & MARK_JUMP))
		return PATCH_TAKEN;
	/* The probe at a span's end has no unwinding rules, by which functions are known. */
	*window = (struct patch_window){ address, address + PATCH_JUMP_SIZE };
	if (!function.end && is_in_segment(module, address, PATCH_JUMP_SIZE, PF_X) &&
	    memcmp((const void *)address, ROOM_FOR_JUMP, PATCH_JUMP_SIZE) == 0)
		return PATCH_OK;
	/* Forwards first, since that may take in the probes that follow, which are done already. */
	refusal = patch_window_from(module, function, address, 0, window);
	return refusal ? patch_window_around(module, function, address, window) : PATCH_OK;
}

static bool add_stub(struct patch_module *module, struct patch_window window, uintptr_t address,
		     const struct usdt_probe *probe)
{
	struct patch_stub stub = patch_stub_open(module, window);

	patch_stub_move(&stub, window.start, address);
	patch_stub_add(&stub, CODE(STEP_OVER_RED_ZONE), address);
	patch_stub_add_with_constant(&stub, CODE(PUSH_CONSTANT), address + 1, 0);
	patch_stub_add_with_constant(&stub, CODE(PUSH_CONSTANT), (uintptr_t)probe, 0);
	patch_stub_add_with_constant(&stub, CODE(CALL_CONSTANT), (uintptr_t)usdt_enter, 0);
	patch_stub_add(&stub, CODE(STEP_BACK), 0);
	patch_stub_move(&stub, address, window.end);
	patch_stub_jump(&stub, window.end, window.end);
	return patch_stub_finish(&stub);
}

/* These two return NULL, or words that follow "because". */
static const char *explain(enum patch_refusal refusal)
{
	switch (refusal) {
	case PATCH_OK:
		return NULL;
	case PATCH_MAY_BE_RUNNING:
		return "other threads may be running its code already" USE_UPROBES;
	case PATCH_NO_MEMORY:
		return "there is no memory for it near its code" USE_UPROBES;
	case PATCH_UNKNOWN_CODE:
		return "the code around it is not understood" USE_UPROBES;
	default:
		return "the code around it has no room for a jump" USE_UPROBES;
	}
}

static const char *patch_site(struct patch_module *module, const struct lttctf_usdt_site *site,
			      struct usdt_probe *probe)
{
	uintptr_t address = module->object->l_addr + site->address;
	uintptr_t semaphore = site->semaphore ? module->object->l_addr + site->semaphore : 0;
	struct patch_instruction instruction;
	struct patch_window window;
	const char *problem;

	if (!patch_decoder_load())
		return "libZydis cannot be loaded; on Debian, install libzydis4.0";
	if (!is_in_segment(module, address, 1, PF_X) ||
	    (semaphore && !can_raise(module, semaphore)))
		return "its note is damaged";
	if (!patch_decode(address, patch_module_segment(module, address, PF_X).end, &instruction) ||
	    instruction.kind != INSTRUCTION_NOP)
		return "another tracer has its place, or its note is damaged";
	problem = explain(find_window(module, address, &window));
	if (problem || !add_stub(module, window, address, probe))
		return problem ?: explain(PATCH_NO_MEMORY);
	probe->semaphore = (uint16_t *)semaphore;
	probe->next = patched;
	patched = probe;
	return NULL;
}

static void patch_chosen(struct patch_module *module, struct lttctf_usdt_file *file,
			 const struct lttctf_usdt_site *sites, size_t count)
{
	struct usdt_probe *probe;
	size_t chosen = 0;

	for (size_t i = 0; i < count; i++)
		chosen += sites[i].sessions != 0;
	probe = chosen ? patch_module_alloc(module, chosen * sizeof(*probe)) : NULL;
	if (chosen && !probe)
		return USDT_NOTICE("has no memory for the USDT probes of ", module->path);
	for (const struct lttctf_usdt_site *site = sites + count; probe && site-- > sites;) {
		char digits[24];
		struct lttctf_string_builder place = lttctf_string_start(digits, sizeof(digits));
		const char *problem;

		if (!site->sessions)
			continue;
		describe(probe, module, file, site);
		problem = patch_site(module, site, probe);
		lttctf_string_add_number(&place, site->address, 16);
		if (problem)
			USDT_NOTICE("cannot record ",
				    lttctf_descriptor_name(&probe->descriptor.head), " at 0x",
				    digits, " in ", module->path, ", because ", problem);
		/* This shows the daemon that the pattern matched, even if the probe never fires. */
		lttctf_site_refresh(&probe++->site);
	}
}

static const void *load(void *context, uint64_t offset, uint64_t size)
{
	const struct patch_file *file = context;

	return offset <= file->size && size <= file->size - offset ? file->bytes + offset : NULL;
}

static void patch(struct patch_module *module)
{
	struct patch_file mapped;
	struct lttctf_usdt_file file = { load, .context = &mapped };
	struct lttctf_usdt_site *sites;
	size_t count;

	patched = NULL;
	if (!patch_file_of_module(&mapped, module))
		return USDT_NOTICE("cannot read ", module->path,
				   ", so any USDT probes in it are not recorded");
	count = lttctf_usdt_find_sites(&file, NULL, 0);
	sites = count ? lttctf_map_private(count * sizeof(*sites)) : NULL;
	if (sites && lttctf_usdt_find_sites(&file, sites, count) == count) {
		lttctf_usdt_choose(lttctf_process.control, sessions_to_patch_for(), sites, count);
		patch_chosen(module, &file, sites, count);
	}
	if (file.skipped || (count && !sites))
		USDT_NOTICE("has USDT probes in ", module->path,
			    " that are damaged or too many, and are not recorded");
	lttctf_unmap(sites, count * sizeof(*sites), false);
	patch_file_close(&mapped);
}

static void finish(struct patch_module *module, bool is_written)
{
	if (patched && !is_written)
		USDT_NOTICE("may not change the code of ", module->path,
			    ", so its USDT probes are not recorded; `lttctf record -p` can record "
			    "them, as root");
	for (; patched && is_written; patched = patched->next) {
		if (patched->semaphore)
			__atomic_add_fetch(patched->semaphore, 1, __ATOMIC_RELAXED);
	}
}

const struct patcher usdt_patcher = { start, patch, finish };
