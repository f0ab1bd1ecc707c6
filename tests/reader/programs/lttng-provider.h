/* An event with every kind of field that LTTng has. Its headers read this file many times over. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER sample
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "tests/reader/programs/lttng-provider.h"

#if !defined(SAMPLE_LTTNG_PROVIDER_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define SAMPLE_LTTNG_PROVIDER_H

#include <lttng/tracepoint.h>
#include <stdint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_ENUM(sample, size, LTTNG_UST_TP_ENUM_VALUES(
	lttng_ust_field_enum_value("none", 0)
	lttng_ust_field_enum_range("few", 1, 5)
	lttng_ust_field_enum_range("debt", -9, -1)))

LTTNG_UST_TRACEPOINT_EVENT(sample, kinds,
	LTTNG_UST_TP_ARGS(int, turn, const char *, text, const int16_t *, numbers),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(int64_t, negative, turn * INT64_C(-1000000007))
		lttng_ust_field_integer_hex(uint8_t, hex, turn)
		lttng_ust_field_integer_network(uint32_t, network, turn)
		lttng_ust_field_float(float, single, (float)turn / 3)
		lttng_ust_field_float(double, real, turn / 8.0)
		lttng_ust_field_string(text, text + turn % 5)
		lttng_ust_field_array(int16_t, array, numbers, 3)
		lttng_ust_field_array_text(char, letters, text, 4)
		lttng_ust_field_sequence(int16_t, sequence, numbers, unsigned int, turn % 4)
		lttng_ust_field_sequence_text(char, part, text, unsigned int, turn % 5)
		lttng_ust_field_enum(sample, size, int, size, turn % 20 - 10)))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
