/*
 * The reply to a request that ends sessions, which cannot be asked for again. The daemon leaves it
 * in the runtime directory first, and from then on those sessions are over, even if it is killed.
 */
#ifndef LTTCTF_PROTOCOL_FINAL_REPLY_H
#define LTTCTF_PROTOCOL_FINAL_REPLY_H

#include "tools/common/pairs.h"

/* In the reply: the id of a session that it ends. */
#define FINAL_REPLY_ENDS_SESSION "ends-session"

/* Where there is no room for it, the reply only goes by the socket. */
void final_reply_store(int rundir, const struct pairs *reply);

/* Fills `reply` if the last word is the answer to this request. */
bool last_word_find(int rundir, const struct pairs *request, struct pairs *reply);

/* Empty if there is none. */
struct pairs final_reply_load(int rundir);
bool final_reply_ends_session(const struct pairs *stored, uint64_t session_id);

#endif
