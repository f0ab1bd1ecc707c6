#include "tools/ctf/read/metadata-file.h"

#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <sys/stat.h>

#include "tools/ctf/ctf2/parse.h"
#include "tools/ctf/model/bits.h"
#include "tools/ctf/read/file.h"
#include "tools/ctf/tsdl/parse.h"

#define METADATA_MAGIC 0x75d11d57
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define WRITTEN_PACKET_SIZE 4096

struct __attribute__((packed)) metadata_header {
	uint32_t magic;
	uint8_t uuid[CTF_UUID_SIZE];
	uint32_t checksum;
	uint32_t content_size;
	uint32_t packet_size;
	uint8_t compression_scheme;
	uint8_t encryption_scheme;
	uint8_t checksum_scheme;
	uint8_t major;
	uint8_t minor;
};

/* CTF2-PMETA-1.0 adds this to the header. LTTng leaves it out. */
struct __attribute__((packed)) header_extension {
	uint8_t reserved[3];
	uint32_t header_bits;
};

static const char truncated[] = "the file ends inside it";

static enum ctf_byte_order packet_order(struct ctf_bytes content)
{
	uint32_t magic = 0;

	if (content.size >= sizeof(magic))
		memcpy(&magic, content.data, sizeof(magic));
	if (le32toh(magic) == METADATA_MAGIC)
		return CTF_LITTLE_ENDIAN;
	return be32toh(magic) == METADATA_MAGIC ? CTF_BIG_ENDIAN : CTF_NATIVE;
}

static uint32_t to_host(uint32_t number, enum ctf_byte_order order)
{
	return order == CTF_BIG_ENDIAN ? be32toh(number) : le32toh(number);
}

/* Text never has the null bytes of that size, so it tells the two forms apart. */
static size_t extension_size(struct ctf_bytes packet, enum ctf_byte_order order)
{
	struct header_extension extension;
	size_t size = sizeof(struct metadata_header) + sizeof(extension);

	if (packet.size < size)
		return 0;
	memcpy(&extension, packet.data + sizeof(struct metadata_header), sizeof(extension));
	return to_host(extension.header_bits, order) == 8 * size ? sizeof(extension) : 0;
}

/* Appends the text of the packet at `offset`, and sets `size` to the packet's. */
static const char *unpack_packet(struct ctf_bytes file, size_t offset, const uint8_t *key,
				 struct buffer *text, size_t *size)
{
	const struct ctf_bytes rest = { file.data + offset, file.size - offset };
	enum ctf_byte_order order = packet_order(file);
	struct ctf_wrapping wrapping = { .limit = CTF_MAX_METADATA_BYTES - text->size, .key = key };
	struct metadata_header header;
	const char *problem;
	uint32_t checksum;
	size_t head = sizeof(header);
	size_t content;

	if (rest.size < sizeof(header) || bytes_are_zeros(rest.data, rest.size))
		return truncated;
	memcpy(&header, rest.data, sizeof(header));
	content = to_host(header.content_size, order) / 8;
	*size = to_host(header.packet_size, order) / 8;
	if (packet_order(rest) != order)
		return "its magic number is wrong";
	if (header.major == 2 && header.minor == 0)
		head += extension_size(rest, order);
	else if (header.major != 1 || header.minor != 8)
		return "it is not of CTF version 1.8 or 2.0";
	if (memcmp(header.uuid, file.data + offsetof(struct metadata_header, uuid),
		   CTF_UUID_SIZE) != 0)
		return "its UUID is not the first packet's";
	if (content < head || content > *size ||
	    to_host(header.content_size | header.packet_size, order) % 8)
		return "its sizes are impossible";
	if (text->size >= CTF_MAX_METADATA_BYTES)
		return "the text before it reaches the limit of 64 MiB";

	checksum = htobe32(to_host(header.checksum, order));
	memcpy(wrapping.checksum, &checksum, sizeof(checksum));
	header.checksum = 0;
	wrapping.checksum_size = sizeof(checksum);
	wrapping.compression = header.compression_scheme;
	wrapping.encryption = header.encryption_scheme;
	wrapping.checksum_scheme = header.checksum_scheme;
	wrapping.head = (struct ctf_bytes){ (const char *)&header, sizeof(header) };
	content = (content < rest.size ? content : rest.size) - head;
	problem = ctf_unwrap(&wrapping, (struct ctf_bytes){ rest.data + head, content }, text);
	return !problem && *size > rest.size ? truncated : problem;
}

static void unpack_packets(struct ctf_metadata_file *file, struct ctf_bytes content,
			   const uint8_t *key)
{
	for (size_t offset = 0, size = 0; offset < content.size; offset += size) {
		const char *problem = unpack_packet(content, offset, key, &file->text, &size);

		if (problem) {
			file->fault = xformat("the packet of metadata cannot be read: %s", problem);
			file->fault_offset = offset;
			file->is_truncated = problem == truncated;
			return;
		}
	}
}

static const char *signature_problem(char first)
{
	if (first == '{')
		return "in CTF 2, the byte 0x1e must come before each fragment of the metadata";
	return first ? "metadata must start with `" CTF_TEXT_SIGNATURE " */`" :
		       "the metadata is empty";
}

static void load_text(struct ctf_metadata_file *file, struct ctf_bytes content)
{
	size_t mark = strlen(BYTE_ORDER_MARK);
	size_t length = strlen(CTF_TEXT_SIGNATURE);
	const char *start;

	if (content.size < mark || memcmp(content.data, BYTE_ORDER_MARK, mark) != 0)
		mark = 0;
	buffer_add(&file->text, content.data + mark, content.size - mark);
	start = file->text.data + strspn(file->text.data, " \t\r\n");
	if (*start == CTF2_SEPARATOR || (strncasecmp(start, CTF_TEXT_SIGNATURE, length) == 0 &&
					 !isdigit((unsigned char)start[length])))
		return;
	length = strlen(start);
	file->is_truncated =
		strncmp(start, CTF_TEXT_SIGNATURE, length) == 0 &&
		bytes_are_zeros(start + length, file->text.data + file->text.size - start - length);
	file->fault = xstrdup(signature_problem(*start));
	file->fault_line = 1;
}

static uint64_t offset_of_line(const struct buffer *text, unsigned int line)
{
	size_t offset = 0;

	while (line > 1 && offset < text->size)
		line -= text->data[offset++] == '\n';
	return offset;
}

struct ctf_metadata *ctf_metadata_parse(const char *text, size_t length,
					struct ctf_parse_error *error)
{
	size_t start = 0;

	while (start < length && isspace((unsigned char)text[start]))
		start++;
	if (start < length && text[start] == CTF2_SEPARATOR)
		return ctf2_parse(text, length, error);
	return tsdl_parse(text, length, error);
}

static void parse_text(struct ctf_metadata_file *file)
{
	struct ctf_parse_error error;

	file->metadata = ctf_metadata_parse(file->text.data, file->text.size, &error);
	if (file->metadata)
		return;
	if (file->fault) {
		free(error.message);
	} else {
		file->fault = error.message;
		file->fault_line = error.line;
		file->fault_offset = offset_of_line(&file->text, error.line);
		file->is_truncated = error.is_truncated;
	}
	if (error.is_truncated) {
		file->text.size = error.valid_length;
		file->metadata = ctf_metadata_parse(file->text.data, file->text.size, &error);
		free(error.message);
	}
}

static struct ctf_metadata_file parse_content(struct ctf_bytes content, const uint8_t *key,
					      struct dictionary *cache)
{
	enum ctf_byte_order order = packet_order(content);
	struct ctf_metadata_file file = { 0 };

	buffer_reserve(&file.text, 0);
	if (order == CTF_NATIVE)
		load_text(&file, content);
	else
		unpack_packets(&file, content, key);
	if (cache && !file.fault)
		file.metadata = ctf_cache_find(cache, &file.text, &file.model);
	if (!file.metadata && (!file.fault || file.is_truncated))
		parse_text(&file);
	/* Without its stream block, what is left would decode any bytes as events. */
	if (file.fault && file.metadata && !file.metadata->streams[0].line) {
		ctf_metadata_free(file.metadata);
		file.metadata = NULL;
	}
	if (file.metadata && !file.metadata->is_ctf2 && order != CTF_NATIVE &&
	    order != file.metadata->byte_order) {
		ctf_metadata_free(file.metadata);
		free(file.fault);
		file.metadata = NULL;
		file.is_truncated = false;
		file.fault = xstrdup("the packets of metadata are not in the trace's byte_order");
	}
	return file;
}

struct ctf_metadata_file ctf_metadata_file_parse(struct ctf_bytes content, const uint8_t *key)
{
	return parse_content(content, key, NULL);
}

struct ctf_metadata_file ctf_metadata_file_read(const char *path, const uint8_t *key,
						struct dictionary *cache)
{
	struct ctf_metadata_file result = { 0 };
	struct ctf_file file = { .path = path, .may_stay_open = true };
	struct stat status = { 0 };
	char *content = NULL;

	/* The size comes from the open file, since a tracer may replace the file meanwhile. */
	if (ctf_file_read(&file, NULL, 0, 0) && fstat(file.fd, &status) < 0)
		file.error = errno;
	if (status.st_size > CTF_MAX_METADATA_BYTES)
		result.fault = xstrdup("the metadata is larger than the limit of 64 MiB");
	else
		content = xcalloc(status.st_size, 1);
	if (content && !file.error && ctf_file_read(&file, content, status.st_size, 0))
		result = parse_content((struct ctf_bytes){ content, status.st_size }, key, cache);
	else if (content)
		result.fault = xformat("cannot read the file: %s", strerror(file.error));
	ctf_file_close(&file);
	free(content);
	return result;
}

void ctf_metadata_packetize(struct ctf_bytes text, const uint8_t uuid[CTF_UUID_SIZE],
			    struct buffer *out)
{
	struct metadata_header header = { .magic = METADATA_MAGIC, .major = 1, .minor = 8 };
	size_t room = WRITTEN_PACKET_SIZE - sizeof(header);

	memcpy(header.uuid, uuid, CTF_UUID_SIZE);
	for (size_t done = 0; done < text.size; done += room) {
		size_t size = text.size - done < room ? text.size - done : room;

		header.content_size = header.packet_size = (sizeof(header) + size) * 8;
		buffer_add(out, &header, sizeof(header));
		buffer_add(out, text.data + done, size);
	}
}
