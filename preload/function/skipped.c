#include "preload/function/skipped.h"

#include <stdatomic.h>
#include <string.h>

#include "liblttctf/shared/string-builder.h"
#include "preload/event/event.h"
#include "preload/image/notices.h"

#define NAMES_SIZE 300
#define MAX_NAMES_SHOWN 6
#define NOTICE_SIZE 1024

#define FIELDS STRING("name", name) STRING("module", module) STRING("reason", reasons[reason])

DEFINE_SITE(skipped_site, "func:skipped", FUNCTIONS, POINT, FIELDS)

static const char *const reasons[SKIP_REASONS] = {
	[SKIP_USES_RETURN_ADDRESS] = "the code uses its return address, or jumps to code that does",
	[SKIP_LOOPS_TO_START] = "a loop goes back to the first instruction",
	[SKIP_NO_ROOM] = "there is no room for a jump at the start",
	[SKIP_NO_UNWIND_RULES] = "the code has no unwinding rules; build it with "
				 "-fasynchronous-unwind-tables",
	[SKIP_NOT_CALLED] = "the code is not entered by an ordinary call",
	[SKIP_UNKNOWN_CODE] = "the code cannot be decoded",
	[SKIP_ELSEWHERE] =
		"the name stands for code in another module or in the kernel; try --call",
	[SKIP_LOADER] = "the loader runs before a thread can record",
	[SKIP_GO] = "Go moves and walks its own stacks; try -e @cpu",
	[SKIP_OCAML] = "OCaml's collector reads return addresses; try -e @cpu",
	[SKIP_MAY_BE_RUNNING] = "another thread may have been running the code already",
	[SKIP_NO_LIBRARY] = "the process could not load " ZYDIS_LIBRARY " or liblttctf-stubs.so",
	[SKIP_NO_MEMORY] = "the process was refused memory or a change of its protection; check "
			   "ulimit -v, and SELinux or MemoryDenyWriteExecute",
	[SKIP_CALLER] = "some calls come from generated code or other code without unwinding "
			"rules, which may read their return addresses",
	[SKIP_VALUES] = "the compiler has changed the parameters",
};

static struct skipped {
	size_t count;
	size_t shown;
	char names[NAMES_SIZE];
} skipped[SKIP_REASONS];

static void emit_skipped(const char *module, const char *name, enum skip_reason reason)
{
	if (lttctf_site_is_on(skipped_site()))
		lttctf_emit(skipped_site(), SLOTS(FIELDS));
}

void skipped_add(const char *module, const char *name, enum skip_reason reason)
{
	struct skipped *list = &skipped[reason];
	size_t used = strlen(list->names);

	if (reason != SKIP_VALUES)
		emit_skipped(module, name, reason);
	if (list->count++ < MAX_NAMES_SHOWN && used + strlen(name) + 2 < NAMES_SIZE)
		stpcpy(stpcpy(list->names + used, list->shown++ ? ", " : ""), name);
}

static void add_notice(const char *module, enum skip_reason reason)
{
	const struct skipped *list = &skipped[reason];
	static char notice[NOTICE_SIZE];
	struct lttctf_string_builder text = lttctf_string_start(notice, sizeof(notice));

	lttctf_string_add(&text, reason == SKIP_VALUES ? "has functions without values" :
							 "has untraced functions");
	lttctf_string_add(&text, module ? " in " : "");
	lttctf_string_add(&text, module ? basename(module) : "");
	lttctf_string_add(&text, " (");
	lttctf_string_add(&text, list->names);
	if (list->count > list->shown) {
		lttctf_string_add(&text, " and ");
		lttctf_string_add_number(&text, list->count - list->shown, 10);
		lttctf_string_add(&text, " more");
	}
	lttctf_string_add(&text, "): ");
	lttctf_string_add(&text, reasons[reason]);
	notice_tell(notice);
}

void skipped_report(const char *module)
{
	for (int reason = 0; reason < SKIP_REASONS; reason++) {
		if (skipped[reason].count)
			add_notice(module, reason);
		skipped[reason] = (struct skipped){ 0 };
	}
}

void skipped_calls_of(const char *module, const char *name)
{
	static atomic_flag has_told = ATOMIC_FLAG_INIT;
	static char notice[NOTICE_SIZE];
	struct lttctf_string_builder text;

	emit_skipped(module, name, SKIP_CALLER);
	if (atomic_flag_test_and_set(&has_told))
		return;
	text = lttctf_string_start(notice, sizeof(notice));
	lttctf_string_add(&text, "has untraced calls (of ");
	lttctf_string_add(&text, name);
	lttctf_string_add(&text, " and any others that func:skipped names): ");
	lttctf_string_add(&text, reasons[SKIP_CALLER]);
	notice_tell(notice);
}
