#include "liblttctf/process/journal.h"

#include "liblttctf/buffer/descriptor-table.h"
#include "liblttctf/buffer/record.h"
#include "liblttctf/buffer/window.h"
#include "liblttctf/process/process.h"
#include "liblttctf/shared/clock.h"

static struct lttctf_window window;

static struct lttctf_journal_entry *begin_entry(const struct lttctf_owner *process,
						size_t record_size)
{
	const struct lttctf_file *file = lttctf_process.file;
	struct lttctf_journal_entry *entry;
	size_t size = sizeof(*entry) + record_size;
	uint64_t offset;

	if (record_size > LTTCTF_MAX_RECORD_SIZE)
		return NULL;
	entry = lttctf_window_append(&window, file, file->journal, &file->header->journal_bytes,
				     size, &offset);
	if (!entry)
		return NULL;
	/* Set the size first, so that later entries can be found if this one is never finished. */
	entry->size = size;
	atomic_signal_fence(memory_order_seq_cst);
	entry->process = *process;
	entry->cycles = lttctf_cycles();
	return entry;
}

static void finish_entry(struct lttctf_journal_entry *entry)
{
	/* Pairs with the fence in read_finished() in the daemon. */
	atomic_store_explicit(&entry->is_finished, 1, memory_order_release);
}

static bool append(const struct lttctf_owner *process, const struct lttctf_event *event)
{
	struct lttctf_journal_entry *entry = begin_entry(process, event->size);

	if (!entry)
		return false;
	lttctf_event_write(event, (void *)(entry + 1), lttctf_monotonic_ns(), NULL);
	finish_entry(entry);
	return true;
}

bool lttctf_journal_add(const struct lttctf_owner *process, struct lttctf_site *site,
			const uint64_t *slots)
{
	const struct lttctf_file *file = lttctf_process.file;
	/* The process lock guards it, which spares the stack. */
	static struct lttctf_event event;

	if (!file->header)
		return false;
	if (lttctf_site_register(site, file)) {
		lttctf_event_measure(&event, site, slots);
		if (append(process, &event))
			return true;
	}
	atomic_fetch_add_explicit(&file->header->journal_losses, 1, memory_order_relaxed);
	return false;
}

void lttctf_journal_add_child_done(const struct lttctf_owner *child)
{
	const struct lttctf_event_record record = { .head = { sizeof(record),
							      LTTCTF_RECORD_CHILD_DONE } };
	struct lttctf_journal_entry *entry = child->process_key && lttctf_process.file->header ?
						     begin_entry(child, sizeof(record)) :
						     NULL;

	if (!entry)
		return;
	*(struct lttctf_event_record *)(entry + 1) = record;
	finish_entry(entry);
}

void lttctf_journal_close(void)
{
	lttctf_window_close(&window);
}
