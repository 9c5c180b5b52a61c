#include "indexer/findings.h"

static bool write_string(const char *text, struct writer *out, struct error *err)
{
	return writer_write(out, text ? BYTES(text, strlen(text) + 1) : BYTES("", 1), err);
}

bool finding_write(const struct finding *finding, struct writer *out, struct error *err)
{
	uint8_t type = (uint8_t)finding->type;

	return writer_write(out, BYTES_OF(type), err) && write_string(finding->name, out, err) &&
	       write_string(finding->detail, out, err) &&
	       writer_write(out, BYTES_OF(finding->member), err) &&
	       (type != FINDING_ELF || writer_write(out, BYTES_OF(finding->elf), err));
}

static void read_struct(struct cursor *c, void *to, size_t size)
{
	const uint8_t *from = cursor_bytes(c, size);

	if (from)
		memcpy(to, from, size);
}

bool finding_read(struct cursor *findings, struct finding *finding)
{
	if (!cursor_remaining(findings))
		return false;

	uint8_t type = cursor_u8(findings);
	finding->name = cursor_string(findings);
	finding->detail = cursor_string(findings);
	read_struct(findings, &finding->member, sizeof finding->member);
	if (type == FINDING_ELF)
		read_struct(findings, &finding->elf, sizeof finding->elf);

	bool is_member = type == FINDING_FILE || type == FINDING_ELF || type == FINDING_LINK;
	/* A parent comes before its members, so that following parents always ends. */
	findings->failed = findings->failed || type >= FINDING_TYPE_COUNT ||
			   (is_member && finding->member.parent >= finding->member.number);
	if (findings->failed)
		return false;
	finding->type = type;
	if (type == FINDING_ELF)
		identity_sanitize(&finding->elf.identity);
	return true;
}
