#include "tools/ctf/read/decode.h"

#include "tools/common/alloc.h"
#include "tools/ctf/model/bits.h"
#include "tools/ctf/model/limits.h"
#include "tools/ctf/model/stored.h"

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
	uint64_t bits;

	out->count = at = fit_in_unit(step, at);
	out->bytes = ctf_cursor_byte(cursor, at);
	if (step->code != CTF_STEP_BITS || at + step->size > cursor->limit)
		return at + step->size;
	bits = ctf_get_bits(out->bytes, at % 8, step->size, ctf_is_big_endian(step->type));
	if (step->type->stored.form == CTF_STORED_BOOLEAN)
		bits = bits != 0;
	else if (step->type->stored.form == CTF_STORED_REVERSED)
		bits = ctf_reverse_bits(bits, step->size);
	out->bits = finish_number(step, cursor, bits);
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

/* Makes `out` point at room in the pool, for a value that is not stored as it is shown. */
static enum ctf_decode_status add_bytes(struct ctf_cursor *cursor, struct ctf_pool *pool,
					uint64_t size, struct ctf_value *out)
{
	return add_members(cursor, pool, (size + CTF_SLACK) / sizeof(*out) + 1, out);
}

static enum ctf_decode_status decode_leb128(const struct ctf_step *step, struct ctf_cursor *cursor,
					    uint64_t *at, struct ctf_value *out)
{
	size_t left = (cursor->limit - *at) / 8;
	ssize_t size =
		ctf_read_leb128(ctf_cursor_byte(cursor, *at), left, step->is_signed, &out->bits);
	struct ctf_step sized = *step;

	if (size <= 0)
		return size ? CTF_DECODE_TOO_WIDE : need_more_bits(cursor, *at + (left + 1) * 8);
	/* A timestamp gives only as many of the clock's bits as it has. */
	sized.size = 7 * size < 64 ? 7 * size : 64;
	finish_number(&sized, cursor, out->bits);
	out->count = *at;
	*at += 8 * size;
	return CTF_DECODE_OK;
}

static enum ctf_decode_status decode_wide_text(const struct ctf_step *step,
					       struct ctf_cursor *cursor, struct ctf_pool *pool,
					       uint64_t *at, struct ctf_value *out)
{
	const struct ctf_type *type = step->type;
	const char *bytes = ctf_cursor_byte(cursor, *at);
	uint64_t left = (cursor->limit - *at) / 8;
	uint64_t size = type->stored.bytes ? length_of(step, cursor) : left;
	unsigned int unit = type->stored.size / 8;
	enum ctf_decode_status status;
	uint64_t length = 0;

	while (size <= left && length + unit <= size && !bytes_are_zeros(bytes + length, unit))
		length += unit;
	if (!type->stored.bytes)
		size = length + unit;
	if (size > left)
		return need_more_bits(cursor, end_of_elements(*at, size, 8));
	if (length < size && size - length < unit)
		return CTF_DECODE_BAD_TEXT;
	status = add_bytes(cursor, pool, length / 2 * 3, out);
	if (!status)
		out->count = ctf_wide_text_to_utf8(type, bytes, length, (char *)out->bytes);
	*at += 8 * size;
	return status;
}

static enum ctf_decode_status decode_wide_changed(const struct ctf_step *step,
						  struct ctf_cursor *cursor, struct ctf_pool *pool,
						  uint64_t *at, struct ctf_value *out)
{
	const char *bytes = ctf_cursor_byte(cursor, *at);
	enum ctf_decode_status status;

	if (*at + step->size > cursor->limit)
		return need_more_bits(cursor, *at + step->size);
	status = add_bytes(cursor, pool, step->size / 8, out);
	if (status)
		return status;
	ctf_reverse_wide((char *)out->bytes, bytes, *at % 8, step->size,
			 ctf_is_big_endian(step->type));
	if (step->type->stored.form == CTF_STORED_BOOLEAN)
		out->bits = cursor->registers[step->reg] =
			!bytes_are_zeros(out->bytes, (step->size + 7) / 8);
	out->count = 0;
	*at += step->size;
	return CTF_DECODE_OK;
}

/* A length or a tag that is taken from an absent field gets a value that makes a fault. */
static enum ctf_decode_status skip_optional(const struct ctf_step *step, uint32_t inner_steps,
					    struct ctf_cursor *cursor, struct ctf_value *out)
{
	*out = (struct ctf_value){ .type = step->type->compound.fields[1].type };
	if (!step->roles)
		return CTF_DECODE_OK;
	if (inner_steps > cursor->allowance)
		return CTF_DECODE_TOO_MANY;
	cursor->allowance -= inner_steps;
	for (uint32_t i = 1; i <= inner_steps; i++) {
		if (step[i].roles && step[i].code != CTF_STEP_OPTIONAL)
			cursor->registers[step[i].reg] = (uint64_t)1 << 63;
	}
	return CTF_DECODE_OK;
}

/* An optional field comes here only if it is absent. */
static __attribute__((noinline)) enum ctf_decode_status
decode_rare(const struct ctf_step *step, uint32_t inner_steps, struct ctf_cursor *cursor,
	    struct ctf_pool *pool, uint64_t *at, struct ctf_value *out)
{
	out->type = step->type;
	if (*at > cursor->limit)
		return need_more_bits(cursor, *at);
	if (step->code == CTF_STEP_OPTIONAL)
		return skip_optional(step, inner_steps, cursor, out);
	if (step->code == CTF_STEP_LEB128)
		return decode_leb128(step, cursor, at, out);
	if (step->code == CTF_STEP_WIDE_TEXT)
		return decode_wide_text(step, cursor, pool, at, out);
	return decode_wide_changed(step, cursor, pool, at, out);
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
		} else if (unlikely(step->code >= CTF_STEP_OPTIONAL)) {
			uint64_t end = at;

			if (step->code == CTF_STEP_OPTIONAL &&
			    find_choice(step, cursor->registers[step->reg]))
				continue;
			status = decode_rare(step, step->next - next, cursor, pool, &end, out++);
			if (status)
				return status;
			at = end;
			next = step->next;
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
	if (status == CTF_DECODE_TOO_WIDE)
		return "has a variable-length integer of more than 64 bits";
	if (status == CTF_DECODE_BAD_TEXT)
		return "has a string that ends inside a character";
	return "runs past the end of the packet";
}
