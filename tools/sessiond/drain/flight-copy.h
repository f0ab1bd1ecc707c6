/*
 * Drains rings that their writers overwrite. All are copied before any is stored, so that they show
 * one moment, and so that a fast writer does not overtake a reader that waits for the disk.
 */
#ifndef LTTCTF_SESSIOND_DRAIN_FLIGHT_COPY_H
#define LTTCTF_SESSIOND_DRAIN_FLIGHT_COPY_H

#include "tools/sessiond/drain/subscription.h"

void flight_copy_and_store(struct subscription *subscription, struct drain_scratch *scratch);

#endif
