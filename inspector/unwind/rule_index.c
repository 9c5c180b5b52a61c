#include "inspector/unwind/rule_index.h"

#include <sys/param.h>

#include "inspector/addresses/index/address_index.h"
#include "inspector/addresses/symbol_table.h"
#include "inspector/unwind/converted_rule.h"
#include "inspector/unwind/orc.h"
#include "inspector/unwind/pt_regs.h"

enum {
	LANDING_PAD_MAX = 8 /* bytes of an assembly function that may come before its CFI */
};

static bool write_orc(const struct orc_table *orc, ZSTD_CCtx *zstd, struct buffer *out,
		      struct error *err)
{
	SCOPED(rule_packer_fini) struct rule_packer packer = { 0 };

	for (size_t i = 0; orc && i < orc->rows.count; i++) {
		struct kernel_rule rule = orc_row_rule(orc, &orc->rows.items[i]);

		if (!rule_packer_add(&packer, orc->rows.items[i].address, &rule, err))
			return false;
	}
	rule_packer_write(&packer, zstd, out);
	return true;
}

static bool add_function(struct rule_packer *packer, Dwarf_CFI *cfi, const struct frame_abi *cpu,
			 uint64_t start, uint64_t end, struct error *err)
{
	for (uint64_t at = start, next; at < end; at = next) {
		struct kernel_rule rule = rule_from_cfi(cfi, TABLE_DEBUG_FRAME, cpu, at, &next);

		if (next <= at)
			next = at - start < LANDING_PAD_MAX ? at + 4 : end;
		if (!rule_packer_add(packer, at, &rule, err))
			return false;
	}
	return rule_packer_add(packer, end, &(struct kernel_rule){ 0 }, err);
}

static bool write_debug_frame(struct debug_file *file, struct catalog *catalog,
			      const struct orc_table *orc, ZSTD_CCtx *zstd, struct buffer *out,
			      struct error *err)
{
	const struct frame_abi *cpu = &arch_find(file->image.machine)->frames;
	SCOPED(rule_packer_fini) struct rule_packer packer = { 0 };
	struct symbol_table *symbols;
	uint64_t done = 0;
	Dwarf *dwarf;
	size_t count;

	if (!symbol_table_of(file, catalog, &symbols, err) ||
	    !debug_file_dwarf(file, catalog, &dwarf, err))
		return false;

	const struct function_symbol *all = symbol_table_all(symbols, &count);
	Dwarf_CFI *cfi = dwarf_getcfi(dwarf);
	for (size_t i = 0; cfi && i < count; i++) {
		uint64_t start = MAX(all[i].address, done), end = all[i].address + all[i].size;

		if (end <= start || end > UINT64_MAX - 4 ||
		    (orc && orc_table_find(orc, all[i].address).kind != FRAME_UNKNOWN))
			continue;
		if (!add_function(&packer, cfi, cpu, start, end, err))
			return false;
		done = end;
	}
	rule_packer_write(&packer, zstd, out);
	return true;
}

bool rule_index_write(struct debug_file *file, struct catalog *catalog, ZSTD_CCtx *zstd,
		      struct buffer *out, struct error *err)
{
	const struct elf_image *image = &file->image;
	const struct elf_section *section = elf_find_section(image, ORC_SECTION);
	const struct orc_table *orc = NULL;

	if ((file->identity.kind != KIND_KERNEL && file->identity.kind != KIND_MODULE) ||
	    !pt_regs_are_known(&arch_find(image->machine)->frames) || (section && !section->data) ||
	    elf_find_section(image, SFRAME_SECTION) || elf_find_section(image, ".eh_frame"))
		return true;
	/* Then each question reads the file, and says what is wrong with it. */
	if (section && !orc_table_of(file, &orc, err))
		return err->kind != ERR_NO_MEMORY;
	buffer_append_uleb(out, orc != NULL);
	return write_orc(orc, zstd, out, err) &&
	       write_debug_frame(file, catalog, orc, zstd, out, err) && buffer_check(out, err);
}

static void index_fini(void *attachment)
{
	struct rule_index *index = attachment;

	packed_rules_fini(&index->orc);
	packed_rules_fini(&index->debug_frame);
}

static bool index_init(void *attachment, struct debug_file *file, struct catalog *catalog,
		       struct error *err)
{
	struct rule_index *index = attachment;
	struct address_index *whole;

	if (!address_index_of(file, &whole, err))
		return false;

	struct cursor c = cursor_over("the address index", whole->parts[PART_UNWIND], false);
	index->has_orc = cursor_uleb(&c) != 0;
	if (!packed_rules_open(&index->orc, &c, whole->zstd, err) ||
	    !packed_rules_open(&index->debug_frame, &c, whole->zstd, err))
		return false;
	return !c.failed || address_index_reject(file, err);
}

bool rule_index_of(struct debug_file *file, struct rule_index **out, struct error *err)
{
	static const struct attachment_type type = { sizeof(struct rule_index), index_init,
						     index_fini };
	struct address_index *whole;

	*out = NULL;
	return address_index_of(file, &whole, err) &&
	       (!whole || !whole->parts[PART_UNWIND].size ||
		debug_file_attachment(file, &type, NULL, (void **)out, err));
}
