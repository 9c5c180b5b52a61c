#include "indexer/package/rpm.h"

#include <inttypes.h>

enum {
	LEAD_SIZE = 96,
	INTRO_SIZE = 16,
	INDEX_ENTRY_SIZE = 16,
	/* rpm itself refuses more. */
	HEADER_SIZE_MAX = 256 << 20,
	INDEX_ENTRIES_MAX = 0xffff,
};

enum value_type {
	TYPE_INT8 = 2,
	TYPE_INT64 = 5,
	TYPE_STRING = 6,
	TYPE_BINARY = 7,
	TYPE_STRING_ARRAY = 8,
};

/* Where a header's index and data are in the package. */
struct extent {
	uint64_t offset, index_size, end;
};

bool rpm_has_magic(struct bytes head)
{
	return bytes_start_with(head, BYTES_LITERAL("\xed\xab\xee\xdb"));
}

static bool measure_header(struct region package, uint64_t offset, struct extent *header,
			   struct error *err)
{
	uint8_t intro[INTRO_SIZE];

	if (!region_read(package, offset, intro, sizeof intro, err))
		return false;
	if (!bytes_start_with(BYTES_OF(intro), BYTES_LITERAL("\x8e\xad\xe8\x01")))
		return fail(err, ERR_BAD_INPUT, "no rpm header at offset 0x%" PRIx64, offset);

	uint64_t entries = load_uint(intro + 8, 4, true);
	header->offset = offset + INTRO_SIZE;
	header->index_size = entries * INDEX_ENTRY_SIZE;
	header->end = header->offset + header->index_size + load_uint(intro + 12, 4, true);
	if (entries > INDEX_ENTRIES_MAX || header->end - offset > HEADER_SIZE_MAX)
		return fail(err, ERR_BAD_INPUT, "oversized rpm header at offset 0x%" PRIx64,
			    offset);
	return header->end <= package.size ||
	       fail(err, ERR_BAD_INPUT, "truncated rpm header at offset 0x%" PRIx64, offset);
}

static bool measure_main_header(struct region package, struct extent *header, struct error *err)
{
	struct extent signature;

	return measure_header(package, LEAD_SIZE, &signature, err) &&
	       measure_header(package, align_up(signature.end, 8), header, err);
}

bool rpm_find_payload(struct region package, struct region *payload, struct error *err)
{
	struct extent header;

	if (!measure_main_header(package, &header, err))
		return false;
	if (header.end == package.size)
		return fail(err, ERR_BAD_INPUT, "truncated: the rpm has no payload");
	*payload = (struct region){ package.fd, package.offset + header.end,
				    package.size - header.end };
	return true;
}

static bool load_header(struct rpm_header *header, struct region package, struct extent extent,
			struct error *err)
{
	size_t size = extent.end - extent.offset;
	uint8_t *bytes = buffer_extend(&header->storage, size);
	if (!bytes)
		return fail_no_memory(err);
	header->place = (struct region){ package.fd, package.offset + extent.offset - INTRO_SIZE,
					 size + INTRO_SIZE };
	header->index = BYTES(bytes, extent.index_size);
	header->data = BYTES(bytes + extent.index_size, size - extent.index_size);
	return region_read(package, extent.offset, bytes, size, err);
}

bool rpm_header_init(struct rpm_header *header, struct region package, struct error *err)
{
	struct extent extent;

	*header = (struct rpm_header){ 0 };
	return measure_main_header(package, &extent, err) &&
	       load_header(header, package, extent, err);
}

bool rpm_signatures_init(struct rpm_header *header, struct region package, struct error *err)
{
	struct extent extent;

	*header = (struct rpm_header){ 0 };
	return measure_header(package, LEAD_SIZE, &extent, err) &&
	       load_header(header, package, extent, err);
}

void rpm_header_fini(struct rpm_header *header)
{
	buffer_fini(&header->storage);
}

struct rpm_values rpm_header_values(const struct rpm_header *header, enum rpm_tag tag)
{
	struct rpm_values values = { .cursor = cursor_over("rpm header", header->data, true) };
	struct cursor index = cursor_over("rpm header", header->index, true);

	while (cursor_remaining(&index)) {
		uint32_t found = cursor_u32(&index), type = cursor_u32(&index);
		uint32_t offset = cursor_u32(&index), count = cursor_u32(&index);

		if (found != tag)
			continue;
		cursor_seek(&values.cursor, offset);
		if (type >= TYPE_INT8 && type <= TYPE_INT64)
			values.width = 1U << (type - TYPE_INT8);
		else if (type == TYPE_BINARY)
			values.width = 1;
		else if (type != TYPE_STRING && type != TYPE_STRING_ARRAY)
			values.cursor.failed = true;
		/* Every value takes a byte at least, so a caller may trust the count that far. */
		values.cursor.failed |= count > cursor_remaining(&values.cursor);
		values.count = values.cursor.failed ? 0 : count;
		break;
	}
	return values;
}

struct bytes rpm_header_blob(const struct rpm_header *header, enum rpm_tag tag)
{
	struct rpm_values values = rpm_header_values(header, tag);

	return values.width == 1 ? BYTES(cursor_bytes(&values.cursor, values.count), values.count)
				 : NO_BYTES;
}

static bool take_value(struct rpm_values *values, bool is_right_kind)
{
	values->cursor.failed |= !values->count || !is_right_kind;
	values->count = values->cursor.failed ? 0 : values->count - 1;
	return !values->cursor.failed;
}

uint64_t rpm_next_number(struct rpm_values *values)
{
	return take_value(values, values->width) ? cursor_uint(&values->cursor, values->width) : 0;
}

const char *rpm_next_string(struct rpm_values *values)
{
	const char *text =
		take_value(values, !values->width) ? cursor_string(&values->cursor) : NULL;

	return text ? text : "";
}
