#include "inspector/addresses/index/index_writer.h"

#include "inspector/addresses/index/frame_writer.h"
#include "inspector/addresses/index/kernel_table.h"
#include "inspector/addresses/symbol_table.h"
#include "inspector/packed/part.h"
#include "inspector/unwind/rule_index.h"

DEFINE_AUTO_FREE(ZSTD_CCtx, ZSTD_freeCCtx)

static bool write_symbols(struct debug_file *file, enum symbol_kind kind, ZSTD_CCtx *zstd,
			  struct buffer *out, struct error *err)
{
	SCOPED(symbol_list_fini) struct symbol_list list;

	if (!symbol_list_init(&list, kind, file, NULL, err))
		return false;
	if (list.problem.kind != ERR_NONE)
		return fail(err, ERR_BAD_INPUT, "%s", list.problem.message);
	if (kind == SYMBOLS_OF_CODE && symbols_need_executable(file, list.symbols.count))
		return fail(err, ERR_BAD_INPUT, "the symbols of %s are in its executable",
			    file->identity.name);
	return symbol_table_write(&list, zstd, out, err);
}

static bool write_part(struct debug_file *file, struct catalog *catalog, struct source_map *map,
		       enum address_index_part part, ZSTD_CCtx *zstd, struct buffer *out,
		       struct error *err)
{
	switch (part) {
	case PART_FUNCTIONS:
		return write_symbols(file, SYMBOLS_OF_CODE, zstd, out, err);
	case PART_DATA:
		return write_symbols(file, SYMBOLS_OF_DATA, zstd, out, err);
	case PART_FRAMES:
		return frame_table_write(map, zstd, out, err);
	case PART_UNWIND:
		return rule_index_write(file, catalog, zstd, out, err);
	default:
		return kernel_table_write(file, zstd, out, err);
	}
}

bool address_index_write(struct debug_file *file, struct catalog *catalog, struct buffer *out,
			 struct error *err)
{
	AUTO(ZSTD_freeCCtx) ZSTD_CCtx *zstd = ZSTD_createCCtx();
	struct source_map *map;

	if (!zstd)
		return fail_no_memory(err);
	if (!source_map_of(file, catalog, &map, err))
		return false;
	buffer_append_uleb(out, ADDRESS_INDEX_FORMAT);
	for (enum address_index_part i = 0; i < PART_COUNT; i++) {
		AUTO_BUFFER struct buffer part = { 0 };

		if (!write_part(file, catalog, map, i, zstd, &part, err))
			return false;
		part_put(out, &part);
	}
	return buffer_check(out, err);
}
