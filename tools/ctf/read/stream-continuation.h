/*
 * Tracers that rotate or split their output carry one stream on in another file, perhaps of another
 * trace. The counters run on, so the losses between two files show only by comparing them.
 */
#ifndef LTTCTF_CTF_READ_STREAM_CONTINUATION_H
#define LTTCTF_CTF_READ_STREAM_CONTINUATION_H

#include "tools/ctf/read/packet-reader.h"

/*
 * `first` has read a file's first packet. If the set has an earlier file of that stream, this makes
 * `last` a reader, for the caller to free, that has read its last intact packet.
 */
bool ctf_find_prior_packet(const struct ctf_packet_reader *first, struct ctf_packet_reader *last);

#endif
