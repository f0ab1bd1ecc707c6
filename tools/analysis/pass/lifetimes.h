/* For analysis.c: the events that tell that an image was replaced or that a thread has ended. */
#ifndef LTTCTF_ANALYSIS_PASS_LIFETIMES_H
#define LTTCTF_ANALYSIS_PASS_LIFETIMES_H

#include "tools/analysis/pass/analysis.h"

enum milestone lifetimes_classify(const struct event_class *class);

/* Takes an event whose class is a milestone, before its thread's last_time has moved on to it. */
void lifetimes_follow(struct analysis *analysis, const struct event *event);

#endif
