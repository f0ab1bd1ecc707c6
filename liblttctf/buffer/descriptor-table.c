#include "liblttctf/buffer/descriptor-table.h"

#include <string.h>

#include "liblttctf/buffer/window.h"
#include "liblttctf/shared/descriptor.h"
#include "liblttctf/shared/site-state.h"
#include "liblttctf/shared/sys.h"

#define FIRST_INDEX_CAPACITY 512

static struct lttctf_window window;

static struct kept_table {
	uint64_t size;
	char bytes[];
} * kept;

/* A hash set of ids. One store replaces it, so a child forked meanwhile sees it intact. */
static struct index {
	size_t capacity;
	size_t count;
	struct entry {
		uint32_t hash;
		uint32_t id;
	} entries[];
} * id_index;

static uint32_t hash_of(const struct lttctf_descriptor *descriptor)
{
	const unsigned char *bytes = (const void *)descriptor;
	uint32_t hash = 2166136261U; /* FNV-1a */

	for (size_t i = 0; i < descriptor->size; i++)
		hash = (hash ^ bytes[i]) * 16777619U;
	return hash;
}

static size_t index_bytes(size_t capacity)
{
	return sizeof(struct index) + capacity * sizeof(struct entry);
}

static void insert(struct index *index, struct entry entry)
{
	size_t at = entry.hash % index->capacity;

	while (index->entries[at].id)
		at = (at + 1) % index->capacity;
	index->count++;
	index->entries[at] = entry;
}

static bool make_index_room(void)
{
	struct index *old = id_index;
	struct index *larger;
	size_t capacity = old ? 2 * old->capacity : FIRST_INDEX_CAPACITY;

	if (old && old->count < old->capacity / 2)
		return true;
	larger = lttctf_map_private(index_bytes(capacity));
	if (!larger)
		return false;
	larger->capacity = capacity;
	for (size_t i = 0; old && i < old->capacity; i++) {
		if (old->entries[i].id)
			insert(larger, old->entries[i]);
	}
	atomic_signal_fence(memory_order_seq_cst);
	id_index = larger;
	if (old)
		lttctf_unmap(old, index_bytes(old->capacity), false);
	return true;
}

static uint32_t find(const struct lttctf_file *file, const struct lttctf_descriptor *descriptor,
		     uint32_t hash)
{
	for (size_t at = hash % id_index->capacity; id_index->entries[at].id;
	     at = (at + 1) % id_index->capacity) {
		struct entry entry = id_index->entries[at];
		const void *copy;

		if (entry.hash != hash)
			continue;
		copy = lttctf_window_at(&window, file, file->descriptors,
					lttctf_offset_of_id(entry.id), descriptor->size);
		/* Compare the sizes first: memory after a shorter one may not exist. */
		if (copy && memcmp(copy, descriptor, sizeof(*descriptor)) == 0 &&
		    memcmp(copy, descriptor, descriptor->size) == 0)
			return entry.id;
	}
	return 0;
}

static uint32_t append(const struct lttctf_file *file, const struct lttctf_descriptor *descriptor)
{
	uint64_t size = lttctf_round_up(descriptor->size, LTTCTF_DESCRIPTOR_ALIGNMENT);
	uint64_t offset;
	void *copy = lttctf_window_append(&window, file, file->descriptors,
					  &file->header->descriptor_bytes, size, &offset);

	if (!copy)
		return 0;
	memcpy(copy, descriptor, descriptor->size);
	return lttctf_id_of_offset(offset);
}

static uint32_t find_or_append(const struct lttctf_file *file,
			       const struct lttctf_descriptor *descriptor)
{
	uint32_t hash = hash_of(descriptor);
	uint32_t id;

	if (!file->header || !make_index_room())
		return 0;
	id = find(file, descriptor, hash);
	if (id)
		return id;
	id = append(file, descriptor);
	if (id)
		insert(id_index, (struct entry){ hash, id });
	return id;
}

/* The copy is mapped, since a descriptor may be larger than the stack has room for. */
static uint32_t find_or_append_with_span_id(const struct lttctf_file *file,
					    const struct lttctf_descriptor *descriptor)
{
	size_t size = descriptor->size + sizeof(LTTCTF_SPAN_ID_FIELD);
	struct lttctf_descriptor *copy = size <= UINT16_MAX ? lttctf_map_private(size) : NULL;
	uint32_t id;

	if (!copy)
		return 0;
	memcpy(mempcpy(copy, descriptor, descriptor->size), LTTCTF_SPAN_ID_FIELD,
	       sizeof(LTTCTF_SPAN_ID_FIELD));
	copy->size = size;
	copy->field_count++;
	id = find_or_append(file, copy);
	lttctf_unmap(copy, size, false);
	return id;
}

bool lttctf_site_register(struct lttctf_site *site, const struct lttctf_file *file)
{
	const struct lttctf_descriptor *descriptor = lttctf_site_descriptor(site);
	uint64_t *data = site->runtime_data;
	/* The process lock guards it, which spares the stack. */
	static struct lttctf_event_layout layout;
	uint64_t size;
	uint64_t id;

	if (lttctf_site_is_registered(site))
		return true;
	if (!lttctf_descriptor_parse(descriptor, descriptor->size, &layout))
		return false;
	if (lttctf_descriptor_gets_span_id(descriptor)) {
		id = find_or_append_with_span_id(file, descriptor);
		layout.slot_count++;
	} else {
		id = find_or_append(file, descriptor);
	}
	if (!id)
		return false;
	size = sizeof(struct lttctf_event_record) + layout.slot_count * sizeof(uint64_t);
	__atomic_store_n(&data[LTTCTF_SITE_STRING_SLOTS], layout.string_slots, __ATOMIC_RELAXED);
	__atomic_store_n(&data[LTTCTF_SITE_LIST_SLOTS], layout.list_slots, __ATOMIC_RELAXED);
	/* Pairs with the acquire in lttctf_site_is_registered(). */
	__atomic_store_n(&data[LTTCTF_SITE_HEAD], id << 32 | size, __ATOMIC_RELEASE);
	return true;
}

/* Returns NULL if it cannot be read and written. */
static char *map_descriptors(const struct lttctf_file *file, uint64_t size)
{
	char *start = size <= file->descriptors.size ?
			      lttctf_file_map(file, file->descriptors.offset, size) :
			      NULL;

	if (start && lttctf_populate(start, size))
		return start;
	lttctf_unmap(start, size, false);
	return NULL;
}

bool lttctf_descriptor_table_copy(const struct lttctf_file *from, const struct lttctf_file *to)
{
	uint64_t size = from->header ? from->header->descriptor_bytes : kept ? kept->size : 0;
	char *source;
	char *target;

	if (!size)
		return true;
	source = from->header ? map_descriptors(from, size) : kept->bytes;
	target = map_descriptors(to, size);
	if (source && target) {
		memcpy(target, source, size);
		to->header->descriptor_bytes = size;
	}
	if (from->header)
		lttctf_unmap(source, size, false);
	lttctf_unmap(target, size, false);
	return source && target;
}

bool lttctf_descriptor_table_keep(const struct lttctf_file *file)
{
	uint64_t size = file->header->descriptor_bytes;
	char *source = size ? map_descriptors(file, size) : NULL;
	struct kept_table *copy = source ? lttctf_map_private(sizeof(*copy) + size) : NULL;
	struct kept_table *old = kept;

	lttctf_window_close(&window);
	if (copy) {
		copy->size = size;
		memcpy(copy->bytes, source, size);
		/* Finish it first, since a child may be forked meanwhile. */
		atomic_signal_fence(memory_order_seq_cst);
		kept = copy;
		if (old)
			lttctf_unmap(old, sizeof(*old) + old->size, false);
	}
	lttctf_unmap(source, size, false);
	return copy || !size;
}
