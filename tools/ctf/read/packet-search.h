/* Finds packets without walking the file from its start: after damage, and by time. */
#ifndef LTTCTF_CTF_READ_PACKET_SEARCH_H
#define LTTCTF_CTF_READ_PACKET_SEARCH_H

#include "tools/ctf/read/packet-reader.h"

/* Searches by magic number, and reads the first packet that starts in the range, if any. */
bool ctf_packet_find(struct ctf_packet_reader *reader, uint64_t from, uint64_t before);

/*
 * Bisects the file (appendix B). Returns the offset of a late packet that ends before this time, or
 * 0 if there is none or the packets cannot be recognised.
 */
uint64_t ctf_packet_bisect(struct ctf_packet_reader *reader, int64_t time);

/* In nanoseconds since the epoch, or INT64_MAX if the packet alone does not tell. */
int64_t ctf_packet_end_time(const struct ctf_packet_reader *reader);

#endif
