#include "indexer/scan_records.h"

static bool write_string(const char *text, struct writer *out, struct error *err)
{
	return writer_write(out, text ? BYTES(text, strlen(text) + 1) : BYTES("", 1), err);
}

static bool has_elf_facts(uint8_t type)
{
	return type == RECORD_ELF || type == RECORD_RAW_KERNEL;
}

bool scan_record_write(const struct scan_record *record, struct writer *out, struct error *err)
{
	uint8_t type = (uint8_t)record->type;

	return writer_write(out, BYTES_OF(type), err) && write_string(record->name, out, err) &&
	       write_string(record->detail, out, err) &&
	       writer_write(out, BYTES_OF(record->member), err) &&
	       (!has_elf_facts(type) || writer_write(out, BYTES_OF(record->elf), err));
}

static void read_struct(struct cursor *c, void *to, size_t size)
{
	const uint8_t *from = cursor_bytes(c, size);

	if (from)
		memcpy(to, from, size);
}

bool scan_record_read(struct cursor *records, struct scan_record *record)
{
	if (!cursor_remaining(records))
		return false;

	uint8_t type = cursor_u8(records);
	record->name = cursor_string(records);
	record->detail = cursor_string(records);
	read_struct(records, &record->member, sizeof record->member);
	if (has_elf_facts(type))
		read_struct(records, &record->elf, sizeof record->elf);

	bool is_member = type == RECORD_FILE || type == RECORD_ELF || type == RECORD_LINK;
	/* A parent comes before its members, so that following parents always ends. */
	records->failed = records->failed || type >= RECORD_TYPE_COUNT ||
			  (is_member && record->member.parent >= record->member.number);
	if (records->failed)
		return false;
	record->type = type;
	if (has_elf_facts(type))
		identity_sanitize(&record->elf.identity);
	return true;
}
