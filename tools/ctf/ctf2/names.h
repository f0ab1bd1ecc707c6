/* The words that both the parser and the printer of CTF 2 use. Each list ends with NULL. */
#ifndef LTTCTF_CTF_CTF2_NAMES_H
#define LTTCTF_CTF_CTF2_NAMES_H

/* It comes before each fragment (RFC 7464). */
#define CTF2_SEPARATOR '\x1e'

/* Attributes: LTTng's give an event's level and URI, and ours keep what only CTF 1.8 can say. */
#define CTF2_LTTNG_NAMESPACE "lttng.org,2009"
#define CTF2_OWN_NAMESPACE "lttctf"

#define CTF2_DEFAULT_MEDIA_TYPE "application/octet-stream"

extern const char *const ctf2_origins[]; /* by enum ctf_scope */
extern const char *const ctf2_roles[]; /* by the bits of enum ctf_role, from CTF_ROLE_EVENT_ID up */
extern const char *const ctf2_log_levels[]; /* by LTTng's numbers */

#endif
