#include "tools/remote/libunwind.h"

#if WITH_LIBUNWIND
#include <libunwind.h>
#include <setjmp.h>
#include <signal.h>

#include "tools/common/library.h"

/* We find the entry ourselves, and show libunwind an index of that one, where nothing is mapped. */
#define INDEX_ADDRESS 16
/* An expression can loop, and each of its steps reads a word. */
#define MAX_READS 20000

/* libunwind's names are macros, which add the architecture. */
#define QUOTE(name) #name
#define FIND(function) ((__typeof__(&function))library_symbol(LIBRARY_UNWIND, QUOTE(function)))

/* It is exported for callers like us, but no header declares it. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int search_unwind_table(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *, int,
			void *);

static struct {
	unw_addr_space_t space;
	__typeof__(&search_unwind_table) search;
	__typeof__(&unw_init_remote) start;
	__typeof__(&unw_step) step;
	__typeof__(&unw_get_reg) get_register;
} unw;

struct step {
	const struct remote_frame *frame;
	unsigned int reads;
};

static int find_function(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *function,
			 int needs_rules, void *context)
{
	const struct remote_frame *frame = ((struct step *)context)->frame;
	uint64_t start = frame->module->base + frame->rule.function_start;
	unw_dyn_info_t index = {
		.start_ip = start,
		.end_ip = start + frame->rule.function_size,
		.format = UNW_INFO_FORMAT_REMOTE_TABLE,
		.u.rti = { .segbase = start, .table_len = 1, .table_data = INDEX_ADDRESS },
	};

	/* After UNW_ENOINFO, libunwind would guess and not say so. */
	if (pc < index.start_ip || pc >= index.end_ip ||
	    unw.search(space, pc, &index, function, needs_rules, context) < 0)
		return -UNW_EINVAL;
	return 0;
}

static void release_function(unw_addr_space_t space, unw_proc_info_t *function, void *context)
{
	(void)space, (void)function, (void)context;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libunwind gives the type. */
static int find_generated_code(unw_addr_space_t space, unw_word_t *list, void *context)
{
	(void)space, (void)list, (void)context;
	return -UNW_ENOINFO;
}

static int read_word(unw_addr_space_t space, unw_word_t address, unw_word_t *word, int writes,
		     void *context)
{
	struct step *step = context;
	const struct remote_frame *frame = step->frame;
	const struct remote_module *module = frame->module;
	const struct table_copy *entries = rule_entries(module->file);

	(void)space;
	if (writes || ++step->reads > MAX_READS)
		return -UNW_EINVAL;
	if (address == INDEX_ADDRESS) {
		*word = (frame->rule.entry - frame->rule.function_start) << 32;
		return 0;
	}
	if (address - module->start >= module->size)
		return frame_load(frame, address, word) ? 0 : -UNW_EINVAL;
	/* Of the rest of the module it reads only pointers for exceptions, which zeros will do for.
	 */
	for (size_t i = 0; i < sizeof(*word); i++) {
		uint64_t offset = address + i - module->base - entries->address;

		((uint8_t *)word)[i] = offset < entries->size ? entries->bytes[offset] : 0;
	}
	return 0;
}

static int read_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int writes,
			 void *context)
{
	const struct remote_frame *frame = ((struct step *)context)->frame;

	(void)space;
	if (writes || number < 0 || number >= REMOTE_REGISTER_COUNT ||
	    !remote_register_is_known(&frame->registers, number))
		return -UNW_EBADREG;
	*value = number == REMOTE_PC ? frame_address(frame) : frame->registers.values[number];
	return 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libunwind gives the type. */
static int read_float_register(unw_addr_space_t space, unw_regnum_t number, unw_fpreg_t *value,
			       int writes, void *context)
{
	(void)space, (void)number, (void)value, (void)writes, (void)context;
	return -UNW_EBADREG;
}

static bool load(void)
{
	static unw_accessors_t accessors = {
		.find_proc_info = find_function,
		.put_unwind_info = release_function,
		.get_dyn_info_list_addr = find_generated_code,
		.access_mem = read_word,
		.access_reg = read_register,
		.access_fpreg = read_float_register,
	};
	static bool was_tried;

	if (!was_tried && !library_load(LIBRARY_UNWIND)) {
		unw.search = FIND(search_unwind_table);
		unw.start = FIND(unw_init_remote);
		unw.step = FIND(unw_step);
		unw.get_register = FIND(unw_get_reg);
		/* It has no cache unless asked, so one space serves all processes. */
		unw.space = FIND(unw_create_addr_space)(&accessors, 0);
	}
	was_tried = true;
	return unw.space;
}

static bool survives_call(int number)
{
#ifdef __x86_64__
	return number == REMOTE_BX || number == REMOTE_FP || number == REMOTE_SP || number >= 12;
#else
	return number >= REMOTE_BX && number != 30;
#endif
}

static sigjmp_buf after_overflow;

static void on_overflow(int number)
{
	siglongjmp(after_overflow, number);
}

/* An expression may divide the lowest number by -1, which libunwind does not check for. */
static bool step_safely(unw_cursor_t *cursor)
{
	volatile bool has_stepped = false;
	struct sigaction before;
	sigset_t overflow, mask;

	sigemptyset(&overflow);
	sigaddset(&overflow, SIGFPE);
	sigaction(SIGFPE, &(struct sigaction){ .sa_handler = on_overflow }, &before);
	sigprocmask(SIG_UNBLOCK, &overflow, &mask);
	if (!sigsetjmp(after_overflow, 0))
		has_stepped = unw.step(cursor) > 0;
	sigprocmask(SIG_SETMASK, &mask, NULL);
	sigaction(SIGFPE, &before, NULL);
	return has_stepped;
}

bool libunwind_step(struct remote_frame *frame)
{
	struct remote_registers caller = { 0 };
	struct step step = { .frame = frame };
	unw_cursor_t cursor;

	if (!frame->rule.entry || !load() || unw.start(&cursor, unw.space, &step) < 0 ||
	    !step_safely(&cursor))
		return false;
	for (int i = 0; i < REMOTE_REGISTER_COUNT; i++) {
		unw_word_t value;

		if (survives_call(i) &&
		    unw.get_register(&cursor, i == REMOTE_PC ? UNW_REG_IP : i, &value) == 0)
			remote_register_set(&caller, i, value);
	}
	if (!remote_register_is_known(&caller, REMOTE_PC) ||
	    !remote_register_is_known(&caller, REMOTE_SP))
		return false;
	frame->registers = caller;
	return true;
}
#else
bool libunwind_step(struct remote_frame *frame)
{
	(void)frame;
	return false;
}
#endif
