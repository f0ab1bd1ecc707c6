/* The functions of <lttctf/lttctf.h> under LTTCTF_DISABLE. */
#ifndef LTTCTF_DETAIL_DISABLED_H
#define LTTCTF_DETAIL_DISABLED_H

#pragma GCC system_header

static __inline__ int lttctf_declare(struct lttctf_tracepoint **tracepoint, const char *name,
				     int level, const struct lttctf_field_spec *fields,
				     size_t count)
{
	*tracepoint = NULL;
	return 0;
}

static __inline__ int lttctf_declare_span(struct lttctf_tracepoint **tracepoint, const char *name,
					  int level, const struct lttctf_field_spec *fields,
					  size_t count)
{
	*tracepoint = NULL;
	return 0;
}

static __inline__ int lttctf_declare_as(struct lttctf_tracepoint **tracepoint, int role,
					const char *name, int level,
					const struct lttctf_field_spec *fields, size_t count)
{
	*tracepoint = NULL;
	return 0;
}

static __inline__ void lttctf_undeclare(struct lttctf_tracepoint *tracepoint)
{
}

static __inline__ int lttctf_enabled(struct lttctf_tracepoint *tracepoint)
{
	return 0;
}

static __inline__ int lttctf_record(struct lttctf_tracepoint *tracepoint,
				    const struct lttctf_field_value *values, size_t count)
{
	return 0;
}

static __inline__ int lttctf_record_begin(struct lttctf_tracepoint *tracepoint,
					  struct lttctf_span *span,
					  const struct lttctf_field_value *values, size_t count)
{
	return 0;
}

static __inline__ void lttctf_record_end(struct lttctf_span *span)
{
}

static __inline__ int lttctf_snapshot(void)
{
	return 0;
}

#endif
