/*
 * A request that ends sessions cannot be repeated, so the daemon saves its reply in the runtime
 * directory before it sends it. From then on those sessions are over, even if the daemon is killed.
 */
#ifndef LTTCTF_PROTOCOL_FINAL_REPLY_H
#define LTTCTF_PROTOCOL_FINAL_REPLY_H

#include "tools/common/pairs.h"

/* This pair of the reply holds the id of a session that it ends. */
#define FINAL_REPLY_ENDS_SESSION "ends-session"

/* A failure is ignored, and the reply then goes only by the socket. */
void final_reply_store(int rundir, const struct pairs *reply);

/* Fills `reply` and returns true if the saved reply answers this request. */
bool final_reply_find(int rundir, const struct pairs *request, struct pairs *reply);

/* Returns an empty list if no reply is saved. */
struct pairs final_reply_load(int rundir);
bool final_reply_ends_session(const struct pairs *stored, uint64_t session_id);

#endif
