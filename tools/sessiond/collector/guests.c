#include "tools/sessiond/collector/guests.h"

#include <errno.h>
#include <sys/file.h>

#include "liblttctf/shared/rules.h"
#include "tools/common/io.h"
#include "tools/common/listing.h"
#include "tools/protocol/guest-rundir.h"
#include "tools/sessiond/source/ids.h"

/* An attach, or an exec, takes less time than this to make a buffer file. */
#define UNUSED_NS (30 * LTTCTF_NS_PER_SECOND)

#define OUTLASTS_SESSIONS (LTTCTF_GUEST_BY_PROGRAM | LTTCTF_GUEST_LASTING)

/* A rule about a process that the guest cannot see is left out. */
static struct buffer rules_for(struct guest *guest, struct lttctf_rule_cursor cursor)
{
	struct buffer code = { 0 };

	buffer_reserve(&code, 0);
	while (lttctf_rules_next(&cursor)) {
		struct lttctf_rule rule = cursor.rule;

		if (rule.pid && !(rule.pid = ids_pid_for_guest(guest, rule.pid)))
			continue;
		buffer_add(&code, &rule, sizeof(rule));
		buffer_add(&code, cursor.glob, rule.size - sizeof(rule));
	}
	return code;
}

/*
 * The generation is never below ours, or a process that comes over from our control file could
 * take it for one that its sites have seen. The barriers are those of control_file_publish().
 */
static void publish(struct guest *guest, struct lttctf_rule_cursor rules)
{
	struct buffer code = rules_for(guest, rules);
	struct lttctf_control *control = guest_use_control(guest);
	uint64_t generation = control->header.generation + LTTCTF_GENERATION_STEP;
	struct lttctf_bank *bank;

	generation = generation > rules.generation ? generation : rules.generation;
	bank = &control->banks[lttctf_bank_index(generation)];
	atomic_thread_fence(memory_order_release);
	memset(bank, 0, offsetof(struct lttctf_bank, rules));
	if (rules.bank)
		memcpy(bank, rules.bank, offsetof(struct lttctf_bank, rules));
	bank->rule_bytes = code.size;
	memcpy(bank->rules, code.data, code.size);
	/* We would not find the guests of a guest. */
	control->header.user_namespace = 0;
	/* A bank that a full file system has no room for would raise SIGBUS in the programs. */
	if (!guest->control.faulted)
		atomic_store(&control->header.generation, generation);
	guest_release_control();
	free(code.data);
}

static void tell_sessions(struct collector *collector, char *text)
{
	FOR_EACH_SESSION(session, &collector->sessions)
		summary_add_notice(&session->summary, UINT64_MAX, xstrdup(text));
	free(text);
}

static char *describe_failure(const struct lttctf_guest_record *record, const char *cause)
{
	return xformat("programs of uid %u that use %s cannot be traced: %s", record->uid,
		       record->path, cause);
}

void guests_publish(struct collector *collector)
{
	FOR_EACH_GUEST(guest, &collector->processes)
		publish(guest, lttctf_rules_begin(collector->control));
}

void guests_report_to(const struct collector *collector, struct session *session)
{
	FOR_EACH_GUEST(guest, &collector->processes) {
		const char *cause = guest->has_too_many_files ? "it has too many files" : NULL;

		if (guest->control.faulted)
			cause = "its control file was cut short, or its file system is full";
		if (cause)
			summary_add_notice(&session->summary, UINT64_MAX,
					   describe_failure(&guest->record, cause));
	}
}

static const char *cause_of(int error)
{
	if (error == EBUSY)
		return "that user's own daemon is using it; run lttctf as that user, or `lttctf "
		       "shutdown` as that user first";
	if (error == EPROTO)
		return "its control file is damaged, or of another version of lttctf";
	if (error == ENOENT)
		return "it has been deleted, or its container has ended";
	return strerror(error);
}

char *guests_add(struct collector *collector, const struct lttctf_guest_record *record,
		 const char *name)
{
	struct process_table *table = &collector->processes;
	struct guest *guest;
	int error;

	if (table->guest_count == MAX_GUESTS)
		return describe_failure(record, "one daemon serves 100 other users and containers");
	guest = guest_open(record, name);
	if (!guest) {
		error = errno;
		if (error == ENOENT || (record->flags & LTTCTF_GUEST_BORROWED))
			unlinkat(table->rundir, name, 0);
		return describe_failure(record, cause_of(error));
	}
	ids_open_namespace(guest);
	process_table_add_guest(table, guest);
	publish(guest, lttctf_rules_begin(collector->control));
	return NULL;
}

static bool is_served(const struct process_table *table, const struct lttctf_guest_record *record)
{
	FOR_EACH_GUEST(guest, table) {
		if (guest->record.device == record->device && guest->record.inode == record->inode)
			return true;
	}
	return false;
}

void guests_update(struct collector *collector)
{
	struct process_table *table = &collector->processes;
	struct lttctf_guest_record record;
	struct listing files;

	if (!atomic_exchange(&table->has_guest_records, false))
		return;
	files = listing_open(table->rundir, ".");
	for (int i = 0; i < files.count; i++) {
		const char *name = listing_name(&files, i);
		char *error;

		if (is_guest_record(name) &&
		    !lttctf_guest_record_load(table->rundir, name, &record) &&
		    !is_served(table, &record) && (error = guests_add(collector, &record, name)))
			tell_sessions(collector, error);
	}
	listing_close(&files);
}

static void give_up(struct collector *collector, struct guest *guest)
{
	struct process_table *table = &collector->processes;

	publish(guest, (struct lttctf_rule_cursor){ 0 });
	process_table_remove_guest(table, guest);
	guest_rundir_remove(guest->directory, &guest->record);
	unlinkat(table->rundir, guest->name, 0);
	guest_close(guest);
}

/* A process that has left root keeps its first buffer file, and has a lock on the control file. */
static bool is_in_use(const struct guest *guest)
{
	int fd = guest_rundir_open_file(guest->directory, guest->record.uid, LTTCTF_CONTROL_NAME);
	bool is_locked = fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) < 0;

	fd_close(&fd);
	return is_locked || guest->file_count;
}

static bool has_sessions(const struct collector *collector)
{
	FOR_EACH_SESSION(session, &collector->sessions)
		return session;
	return false;
}

void guests_remove_unused(struct collector *collector)
{
	uint64_t now = lttctf_monotonic_ns();

	FOR_EACH_GUEST(guest, &collector->processes) {
		if (guest->file_count || (now - guest->used_ns > UNUSED_NS && is_in_use(guest)))
			guest->used_ns = now;
		if (now - guest->used_ns > UNUSED_NS ||
		    (!(guest->record.flags & OUTLASTS_SESSIONS) && !has_sessions(collector)))
			give_up(collector, guest);
	}
}

struct attachments {
	const struct session_table *sessions;
	const struct guest *guest;
	bool has_ended;
	bool has_lasting;
};

static void note_attachment(struct process *process, void *context)
{
	struct attachments *found = context;

	if (process->file.guest != found->guest)
		return;
	if (process_open(process, found->sessions, false) && !process->ended_ns) {
		uint64_t flags = buffer_file_live_header(&process->file)->flags;

		found->has_ended |= flags & LTTCTF_BUFFER_DETACH;
		found->has_lasting |=
			(flags & LTTCTF_BUFFER_STAYS_ATTACHED) && !(flags & LTTCTF_BUFFER_DETACH);
	}
	process_release(process);
}

void guests_set_lasting(struct collector *collector, struct guest *guest, bool is_lasting)
{
	guest->record.flags &= ~(uint32_t)LTTCTF_GUEST_LASTING;
	guest->record.flags |= is_lasting ? LTTCTF_GUEST_LASTING : 0;
	replace_file(collector->processes.rundir, guest->name, &guest->record,
		     sizeof(guest->record));
}

void guests_end_detached(struct collector *collector)
{
	FOR_EACH_GUEST(guest, &collector->processes) {
		struct attachments found = { &collector->sessions, .guest = guest };

		process_table_walk(&collector->processes, note_attachment, &found);
		if (found.has_ended && !found.has_lasting)
			guests_set_lasting(collector, guest, false);
	}
	guests_remove_unused(collector);
}

static void note_if_running(struct process *process, void *sessions)
{
	process_open(process, sessions, true);
	process_release(process);
}

void guests_close(struct collector *collector)
{
	struct process_table *table = &collector->processes;

	if (!table->guest_count || has_sessions(collector))
		return;
	process_table_refresh(table);
	process_table_walk(table, note_if_running, &collector->sessions);
	process_table_remove_drained(table);
	FOR_EACH_GUEST(guest, table) {
		if (!(guest->record.flags & OUTLASTS_SESSIONS) || !is_in_use(guest))
			give_up(collector, guest);
	}
}
