#include "tools/ctl/call/warnings.h"

#include <unistd.h>

#include "liblttctf/shared/call-table.h"
#include "liblttctf/shared/function-pattern.h"
#include "tools/common/alloc.h"
#include "tools/common/message.h"
#include "tools/ctl/call/table.h"
#include "tools/protocol/guest-rundir.h"

#define MAX_NAMES_SHOWN 20

enum call_result { LACKED_LIBRARY, DENIED_MEMORY, NEVER_BOUND, NEVER_CALLED, RECORDED };

/* The names go between the two parts. */
static const char *const explanations[][2] = {
	[LACKED_LIBRARY] = { "could not trace",
			     "a process could not load libffi.so.8 or libgcc_s.so.1; on Debian, "
			     "install libffi8 and libgcc-s1" },
	[DENIED_MEMORY] = { "could not trace",
			    "a process was refused memory or a change of its protection; check "
			    "ulimit -v, and SELinux or MemoryDenyWriteExecute" },
	[NEVER_BOUND] = { "never bound",
			  "no loaded library exports such a function; check the spelling with "
			  "`nm -D LIBRARY`" },
	[NEVER_CALLED] = { "saw no call of",
			   "either none was made, or the calls were inlined or stayed inside one "
			   "library" },
};

static enum call_result result_of(const struct lttctf_call_entry *entry)
{
	if (entry->outcomes[LTTCTF_CALL_NO_LIBRARY])
		return LACKED_LIBRARY;
	if (entry->outcomes[LTTCTF_CALL_NO_MEMORY])
		return DENIED_MEMORY;
	if (entry->outcomes[LTTCTF_CALL_CALLED])
		return RECORDED;
	return entry->outcomes[LTTCTF_CALL_BOUND] ? NEVER_CALLED : NEVER_BOUND;
}

static void warn_about(const struct prototype_list *list, const struct lttctf_call_table *table,
		       enum call_result result)
{
	char *names = NULL;
	size_t size;
	size_t count = 0;
	FILE *out = must_have(open_memstream(&names, &size));

	for (size_t i = 0; i < list->count; i++) {
		if (result_of(&table->entries[i]) == result && ++count <= MAX_NAMES_SHOWN)
			fprintf(out, "%s%s", count > 1 ? ", " : "", list->items[i].name);
	}
	if (count > MAX_NAMES_SHOWN)
		fprintf(out, " and %zu more", count - MAX_NAMES_SHOWN);
	fclose(out);
	if (count)
		say("--call %s %s: %s", explanations[result][0], names, explanations[result][1]);
	free(names);
}

static bool read_table(struct lttctf_call_table *table, size_t size, const char *rundir)
{
	char *path = xformat("%s/" LTTCTF_CALLS_NAME, rundir);
	FILE *file = fopen(path, "re");
	bool is_read = file && fread(table, size, 1, file) == 1;

	if (file)
		fclose(file);
	if (!is_read)
		say("cannot tell which functions were found, since %s was removed or cut", path);
	free(path);
	return is_read;
}

/* The processes of other users and of containers report to copies of the table. */
static bool add_outcomes_of_guest(const struct lttctf_guest_record *record, void *context)
{
	struct lttctf_call_table *table = context;
	int guest = guest_rundir_open(record);
	int fd = guest < 0 ? -1 : guest_rundir_open_file(guest, record->uid, LTTCTF_CALLS_NAME);
	struct lttctf_call_entry entry;

	lseek(fd, sizeof(*table), SEEK_SET);
	for (size_t i = 0; i < table->counts[0] && read(fd, &entry, sizeof(entry)) == sizeof(entry);
	     i++) {
		for (int outcome = 0; outcome < LTTCTF_CALL_OUTCOMES; outcome++)
			table->entries[i].outcomes[outcome] |= entry.outcomes[outcome];
	}
	if (fd >= 0)
		close(fd);
	if (guest >= 0)
		close(guest);
	return false;
}

static void warn_unmatched(const char *text, const struct lttctf_call_entry *entry)
{
	struct lttctf_function_pattern pattern = lttctf_function_pattern_parse(text);

	if (entry->outcomes[LTTCTF_CALL_BOUND] || pattern.excludes)
		return;
	say("--function \"%s\" matched no function; %s", text,
	    pattern.module ?
		    "check the module's name with ldd, and the function's with nm" :
	    pattern.is_exact ?
		    "it may have been inlined, or its symbol stripped" :
		    "its symbols may have been stripped, and a glob needs @libc or the like to cover the C or C++ runtime");
}

static void warn_about_functions(const struct call_options *options,
				 const struct lttctf_call_entry *entry)
{
	for (size_t i = 0; i < options->function_prototypes.count; i++, entry++) {
		const char *name = options->function_prototypes.items[i].name;

		if (!strstr(name, LTTCTF_CALL_PLACE_SEPARATOR))
			warn_unmatched(name, entry);
	}
	for (size_t i = 0; i < options->pattern_count; i++)
		warn_unmatched(options->patterns[i], entry++);
}

void call_warn_unrecorded(const struct call_options *options, const char *rundir)
{
	struct lttctf_call_table *table;
	size_t count = call_table_count(options);
	size_t size = sizeof(*table) + count * sizeof(table->entries[0]);

	if (!count)
		return;
	table = xcalloc(1, size);
	if (read_table(table, size, rundir)) {
		table->counts[0] = count;
		guest_records_find(rundir, add_outcomes_of_guest, table);
		for (enum call_result result = 0; result < RECORDED; result++)
			warn_about(&options->prototypes, table, result);
		warn_about_functions(options, table->entries + options->prototypes.count);
	}
	free(table);
}
