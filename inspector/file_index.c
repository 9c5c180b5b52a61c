#include "inspector/file_index.h"

#include "elf/outline.h"

enum {
	PAYLOAD_ALIGNMENT = 8
};

void file_index_wrap(const struct debug_file *file, struct bytes payload, struct buffer *out)
{
	static const uint8_t zeros[PAYLOAD_ALIGNMENT];

	elf_outline_write(&file->image, out);
	buffer_append(out, zeros, -out->size % PAYLOAD_ALIGNMENT);
	buffer_append(out, payload.data, payload.size);
}

bool file_index_open(struct mapping *mapped, size_t offset, const struct identity *identity,
		     const struct workspace *workspace, struct debug_file **out, struct error *err)
{
	AUTO(debug_file_release) struct debug_file *file = debug_file_allocate(identity, workspace);
	struct cursor c = cursor_over("index", BYTES(mapped->data, mapped->size), false);

	if (!file)
		return fail_no_memory(err);
	file->mapped = *mapped;
	*mapped = (struct mapping){ 0 };
	cursor_seek(&c, offset);
	if (!elf_outline_read(&c, &file->image, err))
		return false;
	cursor_align(&c, PAYLOAD_ALIGNMENT);
	file->index.size = cursor_remaining(&c);
	file->index.data = cursor_bytes(&c, file->index.size);
	if (c.failed || !file->index.size)
		return cursor_error(&c, err, "truncated");
	*out = TAKE(file);
	return true;
}

bool catalog_open_indexed(struct catalog *catalog, const struct build_id *id, enum index_kind kind,
			  struct debug_file **out, struct error *err)
{
	return (catalog->open_index && catalog->open_index(catalog, id, kind, out)) ||
	       catalog_open_either(catalog, id, ROLE_DEBUGINFO, out, err);
}

bool file_index_reject(struct debug_file *file, struct error *err)
{
	if (err->kind == ERR_NO_MEMORY)
		return false;
	file->is_rejected = true;
	return fail_within(err, "the index of %s is damaged", file->identity.name);
}
