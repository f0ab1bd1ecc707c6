#include "tools/filter/marks.h"

struct file_marks {
	struct place_in_file *places;
	size_t count;
	size_t capacity;
	size_t next; /* the first that is not before the last event asked about */
	bool is_sorted;
};

void marks_add(struct marks *marks, struct place place)
{
	struct file_marks *file;

	if (!marks->files.count)
		marks->files = MAP_OF(struct file_marks);
	file = map_get(&marks->files, KEY(place.path));
	file->places = xgrow(file->places, &file->capacity, file->count + 1, sizeof(place.in_file));
	file->places[file->count++] = place.in_file;
}

static int compare_places(const void *left, const void *right)
{
	const struct place_in_file *one = left;
	const struct place_in_file *other = right;

	return ctf_compare(one->packet, other->packet) ?: ctf_compare(one->bit, other->bit);
}

bool marks_have(struct marks *marks, const struct ctf_item *event)
{
	struct place place = place_of(event);
	struct file_marks *file = map_find(&marks->files, KEY(place.path));
	int order = -1;

	if (!file)
		return false;
	if (!file->is_sorted)
		qsort(file->places, file->count, sizeof(*file->places), compare_places);
	file->is_sorted = true;
	while (file->next < file->count &&
	       (order = compare_places(&file->places[file->next], &place.in_file)) < 0)
		file->next++;
	return order == 0;
}

void marks_free(struct marks *marks)
{
	struct file_marks *file;

	MAP_FOR_EACH(file, &marks->files)
		free(file->places);
	map_free(&marks->files);
}
