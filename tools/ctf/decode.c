#include "tools/ctf/decode.h"

#include "tools/common/alloc.h"
#include "tools/ctf/bits.h"
#include "tools/ctf/limits.h"

#define unlikely(condition) __builtin_expect(!!(condition), 0)

/* A compound value whose members are being decoded. */
struct level {
	struct ctf_value *resume;
	uint64_t elements_left;
};

static enum ctf_decode_status fall_short(struct ctf_cursor *cursor, uint64_t needed)
{
	cursor->needed = needed;
	return CTF_DECODE_SHORT;
}

static enum ctf_decode_status make_room(const struct ctf_cursor *cursor, struct ctf_pool *pool,
					uint64_t count)
{
	if (count > CTF_MAX_VALUES - pool->used || count > cursor->allowance)
		return CTF_DECODE_TOO_MANY;
	pool->values = xgrow(pool->values, &pool->capacity, pool->used + count + 16,
			     sizeof(*pool->values));
	if (pool->capacity > CTF_MAX_VALUES)
		pool->capacity = CTF_MAX_VALUES;
	return CTF_DECODE_AGAIN;
}

static inline uint64_t finish_number(const struct ctf_step *step, struct ctf_cursor *cursor,
				     uint64_t bits)
{
	if (step->is_signed)
		bits = ctf_extend_sign(bits, step->size);
	if (unlikely(step->roles)) {
		cursor->registers[step->slot] = bits;
		if (step->roles & CTF_ROLE_EVENT_ID)
			cursor->event_id = bits;
		if (step->roles & CTF_ROLE_TIME)
			cursor->clock = ctf_advance_clock(cursor->clock, bits, step->size);
	}
	return bits;
}

static inline uint64_t fit_in_unit(const struct ctf_step *step, uint64_t at)
{
	const struct ctf_type *unit =
		step->type->kind == CTF_INTEGER ? step->type->integer.unit : NULL;
	uint64_t mask = unit ? unit->integer.size - 1 : 0;

	return unit && (at & mask) + step->size > mask + 1 ? (at + mask) & ~mask : at;
}

static inline const struct ctf_choice *choose(const struct ctf_step *step, uint64_t tag)
{
	for (uint32_t i = 0; i < step->size; i++) {
		if (ctf_mapping_holds(&step->choices[i].values, tag))
			return &step->choices[i];
	}
	return NULL;
}

static inline uint64_t end_of_elements(uint64_t at, uint64_t count, uint64_t size)
{
	uint64_t end;

	if (__builtin_mul_overflow(count, size, &end) || __builtin_add_overflow(end, at, &end))
		return UINT64_MAX;
	return end;
}

enum ctf_decode_status ctf_decode(const struct ctf_plan *plan, struct ctf_cursor *cursor,
				  struct ctf_pool *pool, struct ctf_value *out)
{
	struct level levels[CTF_MAX_NESTING + 1];
	struct level *level = levels;
	const struct ctf_step *const steps = plan->steps;
	const uint64_t limit = cursor->limit;
	uint64_t at = cursor->at;

	out->type = NULL;
	for (uint32_t next = 0; next < plan->count;) {
		const struct ctf_step *step = &steps[next++];
		const struct ctf_choice *choice;
		uint64_t members = 1;
		const char *end;
		uint64_t bits;

		at = (at + step->align_mask) & ~(uint64_t)step->align_mask;
		switch ((enum ctf_step_code)step->code) {
		case CTF_STEP_WORD:
			if (unlikely(at + step->size > limit))
				return fall_short(cursor, at + step->size);
			bits = ctf_load_word(ctf_cursor_byte(cursor, at)) & ctf_mask(step->size);
			*out++ = (struct ctf_value){ step->type,
						     { finish_number(step, cursor, bits) },
						     at };
			at += step->size;
			continue;
		case CTF_STEP_BITS:
		case CTF_STEP_WIDE:
			at = fit_in_unit(step, at);
			if (unlikely(at + step->size > limit))
				return fall_short(cursor, at + step->size);
			*out = (struct ctf_value){ step->type,
						   { .bytes = ctf_cursor_byte(cursor, at) },
						   at };
			if (step->code == CTF_STEP_BITS)
				out->bits =
					finish_number(step, cursor,
						      ctf_get_bits(out->bytes, at % 8, step->size,
								   ctf_is_big_endian(step->type)));
			out++;
			at += step->size;
			continue;
		case CTF_STEP_STRING:
			*out = (struct ctf_value){ step->type,
						   { .bytes = ctf_cursor_byte(cursor, at) },
						   0 };
			end = at < limit ? memchr(out->bytes, 0, (limit - at) / 8) : NULL;
			if (unlikely(!end))
				return fall_short(cursor, (at > limit ? at : limit) + 1);
			out->count = end - out->bytes;
			at += (out++->count + 1) * 8;
			continue;
		case CTF_STEP_PACKED_ARRAY:
			members = step->slot ? cursor->registers[step->slot] : step->length;
			*out++ = (struct ctf_value){ step->type,
						     { .bytes = ctf_cursor_byte(cursor, at) },
						     members };
			at = end_of_elements(at, members, step->size);
			if (unlikely(at > limit))
				return fall_short(cursor, at);
			continue;
		case CTF_STEP_ARRAY:
			members = step->slot ? cursor->registers[step->slot] : step->length;
			if (unlikely(end_of_elements(at, members, step->size) > limit))
				return fall_short(cursor, end_of_elements(at, members, step->size));
			out->count = members;
			if (!members) {
				out++->type = step->type;
				next = step->next;
				continue;
			}
			break;
		case CTF_STEP_STRUCT:
			if (unlikely(at > limit))
				return fall_short(cursor, at);
			out->count = members = step->type->compound.count;
			break;
		case CTF_STEP_VARIANT:
			choice = choose(step, cursor->registers[step->slot]);
			if (unlikely(!choice))
				return CTF_DECODE_BAD_TAG;
			out->count = choice->option;
			next = choice->step;
			break;
		/* NOLINTBEGIN(clang-analyzer-core.*): a plan enters a level before it leaves one.
		 */
		case CTF_STEP_REPEAT:
			if (--level->elements_left)
				next = step->next;
			else
				out = level--->resume;
			continue;
		case CTF_STEP_LEAVE:
			out = level--->resume;
			next = step->next;
			continue;
		}
		/* NOLINTEND(clang-analyzer-core.*) */

		if (unlikely(members >= pool->capacity - pool->used || members > cursor->allowance))
			return members >= CTF_MAX_VALUES - pool->used ?
				       CTF_DECODE_TOO_MANY :
				       make_room(cursor, pool, members);
		*++level = (struct level){ out + 1, members };
		out->type = step->type;
		out->items = pool->values + pool->used;
		out = pool->values + pool->used;
		pool->used += members;
		cursor->allowance -= members;
	}
	cursor->at = at;
	return CTF_DECODE_OK;
}

const char *ctf_decode_problem(enum ctf_decode_status status)
{
	if (status == CTF_DECODE_BAD_TAG)
		return "has a variant whose tag chooses none of its options";
	if (status == CTF_DECODE_TOO_MANY)
		return "has more values than the limit";
	return "runs past the end of the packet";
}
