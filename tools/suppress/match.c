/*
 * Both tools see frames that a trace leaves out: the allocator's function at one end, and those by
 * which libc starts a program or a thread at the other. They are put back here, under the names
 * that the tools' versions have given them.
 */
#include "tools/suppress/match.h"

#include "liblttctf/shared/glob.h"
#include "tools/symbols/binary.h"

#define MAX_ALLOCATOR_FRAMES 2

/* The C++ library's forms of new call one another, so a stack cannot tell which was used. */
#define NEW_NAMES(prefix)                                                    \
	prefix "|" prefix "RKSt9nothrow_t|" prefix "St11align_val_t|" prefix \
	       "St11align_val_tRKSt9nothrow_t"
#define ALL_NEW_NAMES NEW_NAMES("_Znwm") "|" NEW_NAMES("_Znam")

/* As valgrind sees it. One that was put back has names with a | between each two, and a word for
 * its file. */
struct seen_frame {
	const struct frame *frame;
	const char *names;
	const char *object;
};

struct seen_stack {
	struct suppression_matcher *matcher;
	const char *allocator;
	struct seen_frame *frames; /* there is room for the allocator's before `first` */
	size_t first;
	size_t end;
	size_t capacity;
	bool is_new;
	bool may_be_new;
};

/* Each part between two stars is taken at its first place, with no second try. */
bool sanitizer_pattern_matches(const char *pattern, const char *text)
{
	bool is_anchored = *pattern == '^';
	bool follows_star = false;

	if (!text || !*text)
		return false;
	for (pattern += is_anchored; *pattern && *pattern != '$'; is_anchored = false) {
		size_t length = strcspn(pattern, "*$");
		const char *found = memmem(text, strlen(text), pattern, length);

		if (!found || (is_anchored && found != text))
			return false;
		text = found + length;
		follows_star = !length;
		pattern += length ?: 1;
	}
	return !*pattern || !*text || follows_star;
}

static bool matches_for_sanitizer(const char *pattern, const struct seen_stack *stack)
{
	if (sanitizer_pattern_matches(pattern, stack->is_new ? "operator new(unsigned long)" :
							       stack->allocator) ||
	    (stack->is_new && sanitizer_pattern_matches(pattern, "operator new[](unsigned long)")))
		return true;
	for (size_t i = stack->first; i < stack->end && stack->frames[i].frame; i++) {
		const struct frame *frame = stack->frames[i].frame;
		const struct module *module = frame->location->module;

		if (sanitizer_pattern_matches(pattern,
					      module ? module->path : "<unknown module>") ||
		    sanitizer_pattern_matches(pattern, frame->function) ||
		    sanitizer_pattern_matches(pattern, frame->file))
			return true;
	}
	return false;
}

static bool matches(const char *glob, const char *text, const char *ends)
{
	return text && lttctf_glob_match(glob, strlen(glob), text, strcspn(text, ends));
}

static bool matches_one_of(const char *glob, const char *names)
{
	for (; *names; names += strcspn(names, "|"), names += *names == '|') {
		if (matches(glob, names, "|"))
			return true;
	}
	return false;
}

/* Valgrind has its own choice among the aliases of a function. */
static bool matches_symbol(const char *glob, const struct location *location)
{
	struct binary *binary = location->module ? binary_of(location->module) : NULL;
	const struct elf_symbol *symbol =
		binary ? binary_symbol_at(binary, location->address) : NULL;

	for (size_t i = symbol ? symbol - binary->symbols + 1 : 0;
	     i-- && binary->symbols[i].range.start == symbol->range.start;) {
		if (matches(glob, binary->symbols[i].name, "@"))
			return true;
	}
	return false;
}

static bool matches_function(const char *glob, const struct frame *frame)
{
	if (matches(glob, frame->function ?: "???", ""))
		return true;
	if (!frame->is_inlined)
		return matches_symbol(glob, frame->location);
	return matches(glob, frame->bare_name, "") || matches(glob, frame->symbol, "") ||
	       strcmp(glob, "UnknownInlinedFun") == 0;
}

/* The loader has the path of a link, and valgrind that of the file. */
static bool matches_module(struct suppression_matcher *matcher, const char *glob,
			   const struct module *module)
{
	char **real_path;

	if (!module)
		return matches(glob, "???", "");
	real_path = DICTIONARY_GET(&matcher->real_paths, char *, KEY(module));
	if (!*real_path)
		*real_path = realpath(module->path, NULL) ?: xstrdup(module->path);
	return matches(glob, module->path, "") || matches(glob, *real_path, "");
}

static bool matches_frame(struct suppression_matcher *matcher, const struct frame_pattern *pattern,
			  const struct seen_frame *seen)
{
	const struct frame *frame = seen->frame;

	if (pattern->type == MATCH_FUNCTION)
		return frame ? matches_function(pattern->glob, frame) :
			       matches_one_of(pattern->glob, seen->names);
	if (pattern->type == MATCH_OBJECT && frame)
		return matches_module(matcher, pattern->glob, frame->location->module);
	/* Where that file is depends on the machine. */
	if (pattern->type == MATCH_OBJECT)
		return strstr(pattern->glob, seen->object) || strcmp(pattern->glob, "*") == 0;
	if (!frame)
		return strcmp(seen->object, "vgpreload") == 0 &&
		       matches(pattern->glob, "vg_replace_malloc.c", "");
	return frame->file && matches(pattern->glob, basename(frame->file), "") &&
	       (!pattern->line || pattern->line == frame->line);
}

/* The entry must match the innermost frames. Only its latest "..." ever needs to take more. */
static bool matches_from(const struct suppression *entry, const struct seen_stack *stack, size_t at)
{
	size_t after_dots = 0;
	size_t retry_at = 0;

	for (size_t i = 0; i < entry->frame_count;) {
		if (entry->frames[i].type == MATCH_ANY_FRAMES) {
			after_dots = ++i;
			retry_at = at;
		} else if (at < stack->end &&
			   matches_frame(stack->matcher, &entry->frames[i], &stack->frames[at])) {
			i++;
			at++;
		} else if (after_dots && at < stack->end) {
			i = after_dots;
			at = ++retry_at;
		} else {
			return false;
		}
	}
	return true;
}

/* `inner` may be NULL. */
static bool matches_under(const struct suppression *entry, struct seen_stack *stack,
			  const char *inner, const char *outer)
{
	stack->frames[stack->first - 2] = (struct seen_frame){ NULL, inner, "vgpreload" };
	stack->frames[stack->first - 1] = (struct seen_frame){ NULL, outer, "vgpreload" };
	return matches_from(entry, stack, stack->first - 1 - !!inner);
}

/* Some of valgrind's allocation functions call another, or are another name for it. */
static bool matches_for_valgrind(const struct suppression *entry, struct seen_stack *stack)
{
	const char *name = stack->allocator;

	if (stack->may_be_new && matches_under(entry, stack, NULL, ALL_NEW_NAMES))
		return true;
	if (stack->is_new)
		return false;
	if (strcmp(name, "realloc") == 0)
		return matches_under(entry, stack, NULL, "malloc|realloc|reallocarray") ||
		       matches_under(entry, stack, "malloc|realloc", "realloc|reallocarray");
	if (strstr(name, "align") || strstr(name, "valloc"))
		return matches_under(entry, stack, NULL, name) ||
		       matches_under(entry, stack, NULL, "memalign") ||
		       matches_under(entry, stack, "memalign", name);
	return matches_under(entry, stack, NULL, name);
}

static void add_frame(struct seen_stack *stack, struct seen_frame frame)
{
	stack->frames = xgrow(stack->frames, &stack->capacity, stack->end + 1, sizeof(frame));
	stack->frames[stack->end++] = frame;
}

static bool is_named(const struct frame *frame, const char *start)
{
	return frame->function && strncmp(frame->function, start, strlen(start)) == 0;
}

static const char *const startup_names[][4] = {
	[STARTUP_OF_PROGRAM] = { "(below main)|__libc_start_call_main|__libc_start_main",
				 "(below main)|__libc_start_main", "(below main)|_start" },
	[STARTUP_OF_THREAD] = { "start_thread", "clone|clone3" },
};

static void add_frames(struct seen_stack *seen, const struct stack *stack)
{
	for (size_t i = 0; i < stack->count; i++) {
		size_t count;
		const struct frame *frames = location_frames(stack->locations[i], &count);

		if (seen->end == seen->first && is_named(&frames[count - 1], "operator new")) {
			seen->is_new = seen->may_be_new = true;
			continue;
		}
		for (size_t j = 0; j < count; j++)
			add_frame(seen, (struct seen_frame){ .frame = &frames[j] });
	}
	for (const char *const *names = startup_names[stack->startup]; *names; names++)
		add_frame(seen, (struct seen_frame){ NULL, *names, "libc" });
}

/* Their new is recorded as malloc, and leaves no frame. */
static bool has_allocator_with_new(const struct symbols *symbols)
{
	for (size_t i = 0; i < symbols->modules.count; i++) {
		const struct module *module = symbols->modules.values[i];

		if (matches("lib[jmt][eic]malloc*", module->name, ""))
			return true;
	}
	return false;
}

const struct suppression *suppression_for(struct suppression_matcher *matcher,
					  const char *allocator, const struct stack *stack,
					  enum suppressed_kind kind)
{
	struct seen_stack seen = { matcher, allocator, .first = MAX_ALLOCATOR_FRAMES };
	const struct suppression *found = NULL;

	while (seen.end < seen.first)
		add_frame(&seen, (struct seen_frame){ 0 });
	seen.may_be_new =
		strcmp(allocator, "malloc") == 0 && has_allocator_with_new(matcher->symbols);
	if (stack)
		add_frames(&seen, stack);
	for (size_t i = 0; !found && i < matcher->all->count; i++) {
		const struct suppression *entry = &matcher->all->items[i];

		if ((entry->kinds & kind) &&
		    (entry->pattern ? matches_for_sanitizer(entry->pattern, &seen) :
				      matches_for_valgrind(entry, &seen)))
			found = entry;
	}
	free(seen.frames);
	return found;
}

void suppression_matcher_free(struct suppression_matcher *matcher)
{
	for (size_t i = 0; i < matcher->real_paths.count; i++)
		free(*(char **)matcher->real_paths.values[i]);
	dictionary_free(&matcher->real_paths);
}
