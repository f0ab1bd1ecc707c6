#include "tools/spans/threads.h"

void *thread_table_get(struct thread_table *table, const struct ctf_item *item, size_t size)
{
	const char *path = item->stream->packet.file.path;
	void **latest =
		path == table->last_path ? table->last_slot : map_get(&table->latest, KEY(path));
	const struct thread_key *known = *latest ? thread_key_of(*latest) : NULL;
	struct thread_key key;

	table->last_path = path;
	table->last_slot = latest;
	if (known && known->tid == item->tid && known->pid == item->pid)
		return *latest;
	key = (struct thread_key){ known ? known->image : image_number(item->trace), item->pid,
				   item->tid, item->tid < 0 ? path : NULL };
	return *latest = dictionary_get(&table->threads, &key, sizeof(key), size);
}

void *thread_table_sibling(const struct thread_table *table, const void *thread, int64_t tid)
{
	struct thread_key key = *thread_key_of(thread);

	key.tid = tid;
	return dictionary_find(&table->threads, &key, sizeof(key));
}

void thread_table_free(struct thread_table *table)
{
	dictionary_free(&table->threads);
	map_free(&table->latest);
	table->last_path = NULL;
}
