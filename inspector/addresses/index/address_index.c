#include "inspector/addresses/index/address_index.h"

#include "inspector/packed/part.h"

bool address_index_reject(struct debug_file *file, struct error *err)
{
	error_set(err, ERR_BAD_INPUT, "its addresses are malformed");
	return file_index_reject(file, err);
}

static bool index_init(void *attachment, struct debug_file *file, struct catalog *catalog,
		       struct error *err)
{
	struct address_index *index = attachment;
	struct cursor c = cursor_over("the address index", file->index, false);

	c.failed = cursor_uleb(&c) != ADDRESS_INDEX_FORMAT;
	for (size_t i = 0; i < PART_COUNT; i++)
		index->parts[i] = part_next(&c);
	if (c.failed)
		return address_index_reject(file, err);
	index->zstd = ZSTD_createDCtx();
	return index->zstd || fail_no_memory(err);
}

static void index_fini(void *attachment)
{
	struct address_index *index = attachment;

	ZSTD_freeDCtx(index->zstd);
}

bool address_index_of(struct debug_file *file, struct address_index **out, struct error *err)
{
	static const struct attachment_type type = { sizeof(struct address_index), index_init,
						     index_fini };

	*out = NULL;
	return !debug_file_is_index(file) ||
	       debug_file_attachment(file, &type, NULL, (void **)out, err);
}
