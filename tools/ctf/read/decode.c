#include "tools/ctf/read/decode.h"

#include "tools/common/alloc.h"
#include "tools/ctf/model/bits.h"
#include "tools/ctf/model/limits.h"

#define unlikely(condition) __builtin_expect(!!(condition), 0)

/* A compound value whose members are being decoded. */
struct level {
	struct ctf_value *next_value;
	uint64_t elements_left;
};

static enum ctf_decode_status need_more_bits(struct ctf_cursor *cursor, uint64_t needed)
{
	cursor->needed = needed;
	return CTF_DECODE_SHORT;
}

static enum ctf_decode_status grow_pool(const struct ctf_cursor *cursor, struct ctf_pool *pool,
					uint64_t count)
{
	if (count >= CTF_MAX_VALUES - pool->used || count > cursor->allowance)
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
		cursor->registers[step->reg] = bits;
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

static inline const struct ctf_choice *find_choice(const struct ctf_step *step, uint64_t tag)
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

static inline uint64_t length_of(const struct ctf_step *step, const struct ctf_cursor *cursor)
{
	return step->reg ? cursor->registers[step->reg] : step->length;
}

static inline uint64_t align(const struct ctf_step *step, uint64_t at)
{
	return (at + step->align_mask) & ~(uint64_t)step->align_mask;
}

static uint64_t decode_bit_number(const struct ctf_step *step, struct ctf_cursor *cursor,
				  uint64_t at, struct ctf_value *out)
{
	out->count = at = fit_in_unit(step, at);
	out->bytes = ctf_cursor_byte(cursor, at);
	if (step->code == CTF_STEP_BITS && at + step->size <= cursor->limit)
		out->bits = finish_number(step, cursor,
					  ctf_get_bits(out->bytes, at % 8, step->size,
						       ctf_is_big_endian(step->type)));
	return at + step->size;
}

/* Returns where a value without members ends. If that is beyond the limit, `out` is unusable. */
static inline __attribute__((always_inline)) uint64_t decode_leaf(const struct ctf_step *step,
								  struct ctf_cursor *cursor,
								  uint64_t at,
								  struct ctf_value *out)
{
	const char *bytes = ctf_cursor_byte(cursor, at);

	out->type = step->type;
	if (step->code == CTF_STEP_WORD) {
		out->count = at;
		if (!unlikely(at + step->size > cursor->limit))
			out->bits = finish_number(step, cursor,
						  ctf_load_word(bytes) & ctf_mask(step->size));
		return at + step->size;
	}
	out->bytes = bytes;
	if (step->code == CTF_STEP_STRING) {
		out->count =
			at < cursor->limit ? ctf_text_length(bytes, (cursor->limit - at) / 8) : 0;
		return at + (out->count + 1) * 8;
	}
	if (step->code != CTF_STEP_PACKED_ARRAY)
		return decode_bit_number(step, cursor, at, out);
	out->count = length_of(step, cursor);
	return end_of_elements(at, out->count, step->size);
}

static inline enum ctf_decode_status add_members(struct ctf_cursor *cursor, struct ctf_pool *pool,
						 uint64_t count, struct ctf_value *out)
{
	if (unlikely(count >= pool->capacity - pool->used || count > cursor->allowance))
		return grow_pool(cursor, pool, count);
	out->items = pool->values + pool->used;
	pool->used += count;
	cursor->allowance -= count;
	return CTF_DECODE_OK;
}

/* Sets the value's type and count. A variant moves `next` to its option. */
static inline enum ctf_decode_status open_compound(const struct ctf_step *step,
						   struct ctf_cursor *cursor, uint64_t at,
						   struct ctf_value *out, uint32_t *next)
{
	const struct ctf_choice *choice;

	out->type = step->type;
	if (step->code == CTF_STEP_VARIANT) {
		choice = find_choice(step, cursor->registers[step->reg]);
		if (unlikely(!choice))
			return CTF_DECODE_BAD_TAG;
		out->count = choice->option;
		*next = choice->step;
		return CTF_DECODE_OK;
	}
	out->count =
		step->code == CTF_STEP_ARRAY ? length_of(step, cursor) : step->type->compound.count;
	at = end_of_elements(at, out->count, step->size);
	return unlikely(at > cursor->limit) ? need_more_bits(cursor, at) : CTF_DECODE_OK;
}

static __attribute__((noinline)) enum ctf_decode_status decode_nested(const struct ctf_plan *plan,
								      struct ctf_cursor *cursor,
								      struct ctf_pool *pool,
								      struct ctf_value *out)
{
	struct level levels[CTF_MAX_NESTING + 1];
	struct level *level = levels;
	uint64_t at = cursor->at;

	out->type = NULL;
	for (uint32_t next = 0; next < plan->count;) {
		const struct ctf_step *step = &plan->steps[next++];
		enum ctf_decode_status status;

		at = align(step, at);
		/* NOLINTBEGIN(clang-analyzer-core.*): a plan enters a level before leaving it. */
		if (step->code <= CTF_STEP_PACKED_ARRAY) {
			at = decode_leaf(step, cursor, at, out++);
			if (unlikely(at > cursor->limit))
				return need_more_bits(cursor, at);
		} else if (step->code == CTF_STEP_LEAVE) {
			out = level--->next_value;
			next = step->next;
		} else if (step->code == CTF_STEP_REPEAT) {
			if (--level->elements_left)
				next = step->next;
			else
				out = level--->next_value;
		} else if ((status = open_compound(step, cursor, at, out, &next)) ||
			   (status = add_members(cursor, pool,
						 step->code == CTF_STEP_VARIANT ? 1 : out->count,
						 out))) {
			return status;
		} else if (step->code == CTF_STEP_ARRAY && !out->count) {
			out++;
			next = step->next;
		} else {
			*++level = (struct level){ out + 1, out->count };
			out = (struct ctf_value *)out->items;
		}
		/* NOLINTEND(clang-analyzer-core.*) */
	}
	cursor->at = at;
	return CTF_DECODE_OK;
}

enum ctf_decode_status ctf_decode(const struct ctf_plan *plan, struct ctf_cursor *cursor,
				  struct ctf_pool *pool, struct ctf_value *out)
{
	const struct ctf_step *step = plan->steps;
	enum ctf_decode_status status;
	uint64_t at;

	if (!plan->is_flat)
		return decode_nested(plan, cursor, pool, out);
	out->type = step->type;
	out->count = plan->count - 2;
	status = add_members(cursor, pool, out->count, out);
	if (unlikely(status))
		return status;
	at = align(step, cursor->at);
	for (out = (struct ctf_value *)out->items; (++step)->code != CTF_STEP_LEAVE; out++) {
		at = decode_leaf(step, cursor, align(step, at), out);
		if (unlikely(at > cursor->limit))
			return need_more_bits(cursor, at);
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
