#include "tools/ctf/model/plan.h"

#include <string.h>

enum ctf_scope ctf_scope_of_path(const char *path, const char **rest)
{
	static const char *const prefixes[] = {
		[CTF_PACKET_HEADER] = "trace.packet.header.",
		[CTF_PACKET_CONTEXT] = "stream.packet.context.",
		[CTF_EVENT_HEADER] = "stream.event.header.",
		[CTF_STREAM_CONTEXT] = "stream.event.context.",
		[CTF_EVENT_CONTEXT] = "event.context.",
		[CTF_EVENT_FIELDS] = "event.fields.",
		[CTF_ENV_SCOPE] = "env.",
	};

	for (enum ctf_scope scope = 0; scope < CTF_NO_SCOPE; scope++) {
		if (!prefixes[scope] ||
		    strncmp(path, prefixes[scope], strlen(prefixes[scope])) != 0)
			continue;
		if (rest)
			*rest = path + strlen(prefixes[scope]);
		return scope;
	}
	return CTF_NO_SCOPE;
}
