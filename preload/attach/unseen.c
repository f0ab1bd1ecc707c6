#include "preload/attach/unseen.h"

#include <string.h>

#include "liblttctf/process/process.h"
#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/site-state.h"
#include "liblttctf/shared/string-builder.h"
#include "liblttctf/shared/sys.h"
#include "preload/image/allocators.h"
#include "preload/image/notices.h"

#define MAX_FUNCTIONS 64
#define MAX_LISTED 4
#define NAME_SIZE 48

/* The linker defines these around the shim's descriptors. */
extern const char first_descriptor[] __asm__("__start_lttctf_events")
	__attribute__((visibility("hidden")));
extern const char descriptors_end[] __asm__("__stop_lttctf_events")
	__attribute__((visibility("hidden")));

/* Copies, since an object may be unloaded. Only the first object is kept for each function. */
static struct function {
	char name[NAME_SIZE];
	char object[NAME_SIZE];
} functions[MAX_FUNCTIONS];
static size_t function_count;
static size_t reported_count;

static bool is_known(const char *name)
{
	for (size_t i = 0; i < function_count; i++) {
		if (strncmp(functions[i].name, name, NAME_SIZE - 1) == 0)
			return true;
	}
	return function_count == MAX_FUNCTIONS;
}

static void copy_name(char copy[NAME_SIZE], const char *name)
{
	struct lttctf_string_builder text = lttctf_string_start(copy, NAME_SIZE);

	lttctf_string_add(&text, name);
}

void unseen_add(const struct link_map *object, const char *name)
{
	if (is_known(name))
		return;
	copy_name(functions[function_count].name, name);
	copy_name(functions[function_count++].object,
		  object->l_prev ? basename(object->l_name) : "the program");
}

/* The variants of a function, such as open64() and __read_chk(), share its event. */
static bool is_event_of(const char *event, const char *name)
{
	static const char *const suffixes[] = { "", "64", "_chk", "64_chk", "_2", "64_2" };
	size_t length = strlen(event);

	if (length > strlen("_begin") && strcmp(event + length - strlen("_begin"), "_begin") == 0)
		length -= strlen("_begin");
	if (strncmp(event, name, length) != 0)
		name += strspn(name, "_");
	if (strncmp(event, name, length) != 0)
		return false;
	for (size_t i = 0; i < sizeof(suffixes) / sizeof(*suffixes); i++) {
		if (strcmp(name + length, suffixes[i]) == 0)
			return true;
	}
	return false;
}

static bool is_wanted(const char *name)
{
	for (const char *at = first_descriptor; at < descriptors_end;) {
		const struct lttctf_descriptor *descriptor = (const void *)at;
		const char *event = lttctf_descriptor_name(descriptor);

		if (descriptor->size && strncmp(event, "libc:", strlen("libc:")) == 0 &&
		    is_event_of(event + strlen("libc:"), name))
			return lttctf_rules_match(lttctf_process.control, descriptor,
						  lttctf_process_get_id(), &(bool){ false }) &
			       LTTCTF_STATE_SESSIONS;
		/* A source line follows each. */
		at += lttctf_round_up(descriptor->size + sizeof(uint32_t), sizeof(uint64_t));
	}
	return false;
}

void unseen_add_wrapped(const struct link_map *object, const char *name)
{
	if (!is_known(name) && !allocators_call_inside(object, name) &&
	    is_wanted(allocators_have(name) ? "malloc" : name))
		unseen_add(object, name);
}

void unseen_report(void)
{
	static char notice[256 + MAX_LISTED * (sizeof(struct function) + 8)];
	struct lttctf_string_builder text = lttctf_string_start(notice, sizeof(notice));
	size_t count = function_count - reported_count;

	if (!count)
		return;
	lttctf_string_add(&text, "may call ");
	for (size_t i = 0; i < count && i < MAX_LISTED; i++) {
		lttctf_string_add(&text, i ? ", " : "");
		lttctf_string_add(&text, functions[reported_count + i].name);
		lttctf_string_add(&text, " (in ");
		lttctf_string_add(&text, functions[reported_count + i].object);
		lttctf_string_add(&text, ")");
	}
	if (count > MAX_LISTED) {
		lttctf_string_add(&text, " and ");
		lttctf_string_add_number(&text, count - MAX_LISTED, 10);
		lttctf_string_add(&text, " more");
	}
	lttctf_string_add(&text,
			  " through pointers, which an attach leaves alone, so such calls are "
			  "not in the trace; start it under lttctf to see them");
	notice_add(&lttctf_process.identity, notice);
	reported_count = function_count;
}

void unseen_forget(void)
{
	function_count = 0;
	reported_count = 0;
}
