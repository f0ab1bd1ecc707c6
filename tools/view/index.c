#include "tools/view/index.h"

#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#include "tools/common/io.h"

#define BLOCK_MARKS 256
#define BLOCK_BYTES 16384
#define WRITE_BYTES (1 << 20)
#define MAX_PENDING_BYTES (64 << 20)
#define MAX_FIELDS_LENGTH 4096

/* Seven bits to a byte. */
static void add_number(struct buffer *out, uint64_t number)
{
	char *to = buffer_reserve(out, 10);

	for (; number >= 0x80; number >>= 7)
		*to++ = (char)(number | 0x80);
	*to++ = (char)number;
	out->size = to - out->data;
}

static uint64_t read_number(struct mark_reader *reader)
{
	uint64_t number = 0;

	for (unsigned int shift = 0;; shift += 7) {
		uint8_t byte = *reader->at++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return number;
	}
}

static void write_out(struct mark_index *index)
{
	index->error = index->error ?: -write_all(index->fd, index->out.data, index->out.size);
	index->out.size = 0;
}

static void close_block(struct mark_index *index, struct mark_track *track)
{
	if (!track->open.count)
		return;
	track->open.offset = index->size;
	track->open.size = track->pending.size;
	track->blocks =
		xgrow(track->blocks, &track->capacity, track->count + 1, sizeof(track->open));
	track->blocks[track->count++] = track->open;
	buffer_add(&index->out, track->pending.data, track->pending.size);
	index->size += track->pending.size;
	track->open.count = track->pending.size = track->last_time = 0;
	if (index->out.size >= WRITE_BYTES)
		write_out(index);
}

void mark_index_finish(struct mark_index *index)
{
	FOR_EACH_VALUE(struct mark_track, track, &index->tracks) {
		close_block(index, track);
		free(track->pending.data);
		track->pending = (struct buffer){ 0 };
	}
	index->pending_capacity = 0;
	write_out(index);
}

/* Each name of an event has a track of its own, so that a rare one is never hidden in a crowd. */
static struct indexed_type *type_of(struct mark_index *index, const struct mark_type *type)
{
	struct indexed_type *known =
		dictionary_get(&index->types, type, sizeof(*type), sizeof(*known));
	enum mark_kind kind = type->kind == MARK_UNFINISHED ? MARK_SPAN : type->kind;

	if (!known->track) {
		known->type = *type;
		known->track =
			DICTIONARY_GET(&index->tracks, struct mark_track, KEY(type->lane),
				       type->row, kind, kind == MARK_SPAN ? 0 : KEY(type->name));
		known->track->lane = type->lane;
		known->track->kind = kind;
	}
	return known;
}

static void summarize(struct mark_block *block, const struct indexed_type *type,
		      const struct mark *mark)
{
	if (!block->count++)
		*block = (struct mark_block){ mark->time, mark->time, .count = 1, .longest = type,
					      .highest = mark->level };
	block->begin = MIN(block->begin, mark->time);
	block->end = MAX(block->end, (int64_t)(mark->time + mark->duration));
	block->highest = MAX(block->highest, mark->level);
	block->last = mark->level;
	if (mark->duration > block->longest_ns) {
		block->longest_ns = mark->duration;
		block->longest = type;
	}
}

static void take_mark(struct timeline *timeline, struct mark *mark)
{
	struct mark_index *index = timeline->context;
	const struct indexed_type *type = type_of(index, &mark->type);
	struct mark_track *track = type->track;
	struct buffer *out = &track->pending;
	size_t capacity = out->capacity;

	add_number(out, dictionary_index(type));
	add_number(out, (uint64_t)mark->time - (uint64_t)track->last_time);
	track->last_time = mark->time;
	if (track->kind == MARK_SPAN || track->kind == MARK_STATE) {
		add_number(out, mark->duration);
		add_number(out, mark->request);
	}
	if (mark->type.holder)
		add_number(out, mark->held_after);
	if (track->kind == MARK_LEVEL) {
		buffer_add(out, &mark->level, sizeof(mark->level));
	} else {
		timeline_describe(timeline, mark, MAX_FIELDS_LENGTH);
		buffer_add_text(out, mark->fields ?: "");
		buffer_add_byte(out, '\0');
	}
	summarize(&track->open, type, mark);
	index->pending_capacity += out->capacity - capacity;
	if (index->pending_capacity > MAX_PENDING_BYTES)
		mark_index_finish(index);
	else if (track->open.count == BLOCK_MARKS || out->size >= BLOCK_BYTES)
		close_block(index, track);
}

void mark_index_start(struct mark_index *index, struct timeline *timeline)
{
	timeline->sink = take_mark;
	timeline->context = index;
}

struct mark_reader mark_index_read(struct mark_index *index, const struct mark_block *block)
{
	char *data = buffer_reserve(&index->in, block->size);
	ssize_t size = pread(index->fd, data, block->size, (off_t)block->offset);

	if (size != (ssize_t)block->size) {
		index->error = size < 0 ? errno : EIO;
		size = 0;
	}
	return (struct mark_reader){ index, data, .end = data + size };
}

bool mark_reader_next(struct mark_reader *reader)
{
	struct mark *mark = &reader->mark;
	enum mark_kind kind;

	if (reader->at >= reader->end)
		return false;
	reader->type = reader->index->types.values[read_number(reader)];
	kind = reader->type->track->kind;
	mark->type = reader->type->type;
	mark->time = (int64_t)((uint64_t)mark->time + read_number(reader));
	if (kind == MARK_SPAN || kind == MARK_STATE) {
		mark->duration = read_number(reader);
		mark->request = read_number(reader);
	}
	mark->held_after = mark->type.holder ? read_number(reader) : 0;
	if (kind == MARK_LEVEL) {
		memcpy(&mark->level, reader->at, sizeof(mark->level));
		reader->at += sizeof(mark->level);
	} else {
		mark->fields = reader->at;
		reader->at += strlen(reader->at) + 1;
	}
	return true;
}

void mark_index_free(struct mark_index *index)
{
	FOR_EACH_VALUE(struct mark_track, track, &index->tracks) {
		free(track->blocks);
		free(track->pending.data);
	}
	dictionary_free(&index->tracks);
	dictionary_free(&index->types);
	free(index->out.data);
	free(index->in.data);
	close(index->fd);
}
