/*
 * Events that are declared at run time, for language bindings and interpreters; and snapshots.
 *
 *	struct lttctf_field_spec fields[] = { { "line", LTTCTF_TYPE_UINT32 } };
 *	struct lttctf_tracepoint *step;
 *
 *	lttctf_declare(&step, "vm:step", LTTCTF_LEVEL_DEBUG, fields, 1);
 *	if (lttctf_enabled(step))
 *		lttctf_record(step, &(struct lttctf_field_value){ .as.natural = line }, 1);
 *
 * Failure is a negative errno value, and errno itself is kept. Every function may be used from any
 * thread and in a signal handler. With -DLTTCTF_DISABLE they do nothing, and need no library.
 */
#ifndef LTTCTF_LTTCTF_H
#define LTTCTF_LTTCTF_H

#include <stddef.h>

#include <lttctf/abi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The other types, and the flags for a base or a byte order, are in enum lttctf_type. */
#define LTTCTF_TYPE_UINT8 LTTCTF_INTEGER_TYPE_(1, 0)
#define LTTCTF_TYPE_UINT16 LTTCTF_INTEGER_TYPE_(2, 0)
#define LTTCTF_TYPE_UINT32 LTTCTF_INTEGER_TYPE_(4, 0)
#define LTTCTF_TYPE_UINT64 LTTCTF_INTEGER_TYPE_(8, 0)
#define LTTCTF_TYPE_INT8 LTTCTF_INTEGER_TYPE_(1, 1)
#define LTTCTF_TYPE_INT16 LTTCTF_INTEGER_TYPE_(2, 1)
#define LTTCTF_TYPE_INT32 LTTCTF_INTEGER_TYPE_(4, 1)
#define LTTCTF_TYPE_INT64 LTTCTF_INTEGER_TYPE_(8, 1)

/* With an unsigned field, the bounds are taken as unsigned. */
struct lttctf_label {
	const char *name;
	int64_t low;
	int64_t high;
};

/*
 *   type	element			count
 *   BITS	an integer type		its width
 *   ENUM	an integer type		of its labels
 *   ARRAY	that of its elements	of its elements
 *   SEQUENCE	that of its elements
 *   STRUCT				of its members, which follow it
 *   VARIANT	that of its selector	of its options, which follow it
 *
 * Members that a type does not use must be zero.
 */
struct lttctf_field_spec {
	const char *name;
	uint32_t type;
	uint32_t element;
	uint64_t count;
	const struct lttctf_label *labels;
};

/* One for each field. Those of a structure, and of options that are not chosen, are not read. */
struct lttctf_field_value {
	union {
		int64_t integer;
		uint64_t natural; /* also a bool */
		double real;
		float single;
		const void *pointer; /* also a string, or the first element of a list */
	} as;
	uint64_t length; /* of a sequence or a text, in elements */
};

struct lttctf_tracepoint;

#ifdef LTTCTF_DISABLE
#include <lttctf/detail/disabled.h>
#else

/*
 * The name is "provider:name". Nothing that the arguments point to is kept. Fails with -EINVAL for
 * a bad name, level or type, -EEXIST for a repeated field name, -E2BIG for more than 32 fields or
 * 64 KiB of names and labels, and -ENOMEM.
 */
LTTCTF_API_ int lttctf_declare(struct lttctf_tracepoint **tracepoint, const char *name, int level,
			       const struct lttctf_field_spec *fields, size_t count);

/* The same for NAME_begin, which has the fields, and NAME_end. */
LTTCTF_API_ int lttctf_declare_span(struct lttctf_tracepoint **tracepoint, const char *name,
				    int level, const struct lttctf_field_spec *fields,
				    size_t count);

/*
 * The same for an event of any role but a span's end or a query, or else -EINVAL. The name gets its
 * _begin or _end, and the first field must be as enum lttctf_role says. A stage is recorded as a
 * span is, and a counter and each half of a request with lttctf_record().
 */
LTTCTF_API_ int lttctf_declare_as(struct lttctf_tracepoint **tracepoint, int role, const char *name,
				  int level, const struct lttctf_field_spec *fields, size_t count);

/* Frees it, once no thread uses it and its spans have ended. Recorded events stay readable. */
LTTCTF_API_ void lttctf_undeclare(struct lttctf_tracepoint *tracepoint);

/* Whether a session wants it. Asking is optional, and saves preparing the values. */
LTTCTF_API_ int lttctf_enabled(struct lttctf_tracepoint *tracepoint);

/*
 * Fails with -EINVAL if `count` is not that of the fields or the tracepoint is a span, and, while
 * it is enabled, with -ERANGE if an integer does not fit its type. Nothing is recorded then.
 */
LTTCTF_API_ int lttctf_record(struct lttctf_tracepoint *tracepoint,
			      const struct lttctf_field_value *values, size_t count);

/* The same for a span. `span` is 64 bytes, and ready for lttctf_record_end() even on failure. */
LTTCTF_API_ int lttctf_record_begin(struct lttctf_tracepoint *tracepoint, struct lttctf_span *span,
				    const struct lttctf_field_value *values, size_t count);

/* A span ends once, however often this is called. */
LTTCTF_API_ void lttctf_record_end(struct lttctf_span *span);

/*
 * Asks each flight recorder that tracks this process for a snapshot, and returns how many there
 * are. It does not wait for the daemon to write them.
 */
LTTCTF_API_ int lttctf_snapshot(void);

#endif

#ifdef __cplusplus
}
#endif

#endif
