/* Finds a mark in the index, as html/search.js does among those of an exported page. */
#include <limits.h>

#include "tools/analysis/analyzers/locks.h"
#include "tools/symbols/stack-text.h"
#include "tools/view/answers.h"

/* A type's scratch has a bit for each term that the fields must match, or else this value. */
#define NO_MATCH UINT64_MAX

enum verdict { NO, YES, IF_FIELDS_MATCH };

struct search {
	struct page *page;
	const struct query *query;
	int64_t lowest[4]; /* the rank of the best so far */
	struct mark best;
	char *fields;
	struct buffer scratch;
};

static bool stack_has(struct search *search, const struct stack *stack, const char *wanted)
{
	struct buffer *text = &search->scratch;

	for (size_t i = 0; stack && i < stack->count; i++) {
		size_t count;

		for (const struct frame *frame = location_frames(stack->locations[i], &count);
		     count--; frame++) {
			char place[PATH_MAX];

			text->size = 0;
			stack_add_function(text, frame);
			buffer_add_byte(text, '\0');
			snprintf(place, sizeof(place), "%s:%u", basename(frame->file ?: ""),
				 frame->line);
			if (strcmp(text->data, wanted) == 0 || strcmp(place, wanted) == 0)
				return true;
		}
	}
	return false;
}

static bool has_name(const char *name, const char *wanted)
{
	size_t length = strlen(name), tail = strlen(wanted);

	return length >= tail && strcmp(name + length - tail, wanted) == 0 &&
	       (length == tail || name[length - tail - 1] == ':');
}

static bool names_contain(struct search *search, const struct mark_type *type, const char *lock,
			  const char *word)
{
	char *lane = lane_name(&search->page->exporter->analysis, type->lane);
	bool does = strcasestr(type->name, word) || strcasestr(lane, word) ||
		    strcasestr(type->lane->thread->process->name, word) || strcasestr(lock, word);

	free(lane);
	return does;
}

/* The value of a term such as `id=7`, or NULL for a word. */
static const char *value_of(const char *term)
{
	const char *equals = strchr(term, '=');

	return equals && equals != term ? equals + 1 : NULL;
}

static enum verdict judge(struct search *search, const struct mark_type *type, const char *term)
{
	const char *lock =
		type->lock ? lock_name(&search->page->exporter->analysis, type->lock) : "";
	const struct lane *lane = type->lane;
	const char *value = value_of(term);
	int64_t number = value ? strtoll(value, NULL, 10) : 0;

#define HAS_KEY(key) (strncmp(term, key "=", sizeof(key)) == 0)
	if (!value)
		return names_contain(search, type, lock, term) ? YES : IF_FIELDS_MATCH;
	if (HAS_KEY("$name"))
		return has_name(type->name, value);
	if (HAS_KEY("$pid"))
		return lane->thread->process->pid == number;
	if (HAS_KEY("$tid"))
		return lane->kind == LANE_THREAD && lane->thread->tid == number;
	if (HAS_KEY("$lane"))
		return (int64_t)lane->number - 1 == number;
	if (HAS_KEY("$row"))
		return type->row == number;
	if (HAS_KEY("$lock"))
		return strcmp(lock, value) == 0;
	if (HAS_KEY("$holder"))
		return type->holder && type->holder->thread->tid == number;
	return HAS_KEY("$at") ? stack_has(search, type->stack, value) : IF_FIELDS_MATCH;
#undef HAS_KEY
}

static void judge_types(struct search *search, struct mark_index *index)
{
	FOR_EACH_VALUE(struct mark_track, track, &index->tracks)
		track->may_match = false;
	FOR_EACH_VALUE(struct indexed_type, known, &index->types) {
		known->scratch = known->type.kind == MARK_LEVEL ? NO_MATCH : 0;
		for (size_t i = 0; i < search->query->count && known->scratch != NO_MATCH; i++) {
			enum verdict verdict = judge(search, &known->type, search->query->terms[i]);

			if (verdict != YES)
				known->scratch |= verdict == NO ? NO_MATCH : UINT64_C(1) << i;
		}
		known->track->may_match |= known->scratch != NO_MATCH;
	}
}

static bool fields_match(const char *fields, const char *term)
{
	const char *value = value_of(term);
	size_t length = value ? strlen(value) : 0;

	if (!value)
		return strcasestr(fields, term);
	for (const char *at = fields; at; at = strstr(at, ", "), at = at ? at + 2 : NULL) {
		const char *own = at + (value - term);
		bool is_quoted;

		if (strncmp(at, term, value - term) != 0)
			continue;
		is_quoted = *own == '"';
		own += is_quoted;
		if (strncmp(own, value, length) == 0 && (!is_quoted || own[length] == '"') &&
		    strchr(",", own[length + is_quoted]))
			return true;
	}
	return false;
}

static int compare_lists(const int64_t *one, const int64_t *other)
{
	for (size_t i = 0; i < 4; i++) {
		if (one[i] != other[i])
			return one[i] < other[i] ? -1 : 1;
	}
	return 0;
}

/* The lowest is the best. Returns false if the mark is in the wrong place. */
static bool find_rank(const struct query *query, const struct mark *mark, int64_t *rank)
{
	int64_t own[] = { mark->time, (int64_t)mark->type.lane->number - 1, mark->type.row,
			  mark->type.kind };
	int sign = query->mode == SEARCH_NEXT ? 1 : -1;
	int64_t time = query->place[0];

	if (query->mode == SEARCH_NEXT || query->mode == SEARCH_PREVIOUS) {
		for (size_t i = 0; i < ARRAY_SIZE(own); i++)
			rank[i] = sign * own[i];
		return compare_lists(own, query->place) == sign;
	}
	rank[0] = query->mode == SEARCH_AT && mark->time != time;
	rank[1] = mark->type.kind == MARK_STATE;
	rank[2] = -(int64_t)mark->duration;
	rank[3] = mark->time;
	return query->mode == SEARCH_LONGEST ||
	       (mark->time <= time && (int64_t)(mark->time + mark->duration) >= time);
}

static bool may_have_better(const struct search *search, const struct mark_track *track,
			    const struct mark_block *block)
{
	int64_t time = search->query->place[0];

	switch (search->query->mode) {
	case SEARCH_NEXT:
		return block->end >= time && block->begin <= search->lowest[0];
	case SEARCH_PREVIOUS:
		return block->begin <= time && -block->end <= search->lowest[0];
	case SEARCH_AT:
		return block->begin <= time && block->end >= time;
	default:
		return compare_lists((int64_t[]){ 0, track->kind == MARK_STATE,
						  -(int64_t)block->longest_ns, block->begin },
				     search->lowest) < 0;
	}
}

/* Most blocks lack a field's value altogether, which is far quicker to see than their marks. */
static bool has_values(const struct query *query, const struct mark_reader *reader)
{
	for (size_t i = 0; i < query->count; i++) {
		const char *value = *query->terms[i] == '$' ? NULL : value_of(query->terms[i]);

		if (value && !memmem(reader->at, reader->end - reader->at, value, strlen(value)))
			return false;
	}
	return true;
}

static void search_block(struct search *search, struct mark_reader reader)
{
	int64_t rank[4];

	if (!has_values(search->query, &reader))
		return;
	while (mark_reader_next(&reader)) {
		uint64_t left = reader.type->scratch;

		if (left == NO_MATCH)
			continue;
		while (left && fields_match(reader.mark.fields,
					    search->query->terms[__builtin_ctzll(left)]))
			left &= left - 1;
		if (left || !find_rank(search->query, &reader.mark, rank) ||
		    compare_lists(rank, search->lowest) >= 0)
			continue;
		memcpy(search->lowest, rank, sizeof(rank));
		free(search->fields);
		search->best = reader.mark;
		search->best.fields = search->fields = xstrdup(reader.mark.fields);
	}
}

void answer_search(struct page *page, struct mark_index *index, const struct query *query)
{
	struct search search = { page, .query = query, { INT64_MAX } };

	judge_types(&search, index);
	FOR_EACH_VALUE(const struct mark_track, track, &index->tracks) {
		for (size_t i = 0; track->may_match && i < track->count; i++) {
			const struct mark_block *block =
				&track->blocks[query->mode == SEARCH_PREVIOUS ?
						       track->count - 1 - i :
						       i];

			if (may_have_better(&search, track, block))
				search_block(&search, mark_index_read(index, block));
		}
	}
	json_open_array(&page->json, "marks");
	if (search.fields)
		page_add_mark(page, &search.best, 1);
	json_close_array(&page->json);
	free(search.fields);
	free(search.scratch.data);
}
