/*
 * An address index with its file's headers, as file_index_wrap() writes them. An input that is an
 * ELF file stands for its index, which the last bytes of the input then damage: four at a time,
 * they are a position of three bytes and what to add there. So the seeds follow the format.
 */
#include "tests/fuzz/both_ways.h"
#include "tests/fuzz/one_file.h"

#include "inspector/unwind/rule_index.h"

enum {
	CHANGES = 4,
	SECTIONS_TRIED = 4,
	BYTES_TRIED = 90,
	STRIDE = 9,
	NAMES_TRIED = 8,
};

static void make_damaged_index(const uint8_t *data, size_t size, struct buffer *out)
{
	SCOPED(one_file_fini) struct one_file file = one_file_of(data, size);
	AUTO_BUFFER struct buffer payload = { 0 };
	struct error err;

	if (!file.file || !address_index_write(file.file, &file.catalog, &payload, &err))
		return;
	file_index_wrap(file.file, buffer_bytes(&payload), out);
	for (size_t i = 1; out->size && i <= CHANGES; i++) {
		const uint8_t *change = data + size - 4 * i;

		out->data[load_uint(change, 3, false) % out->size] += change[3];
	}
}

static void try_names(const struct symbol_table *table)
{
	size_t count;
	const struct function_symbol *all = symbol_table_all(table, &count);

	for (size_t i = 0; i < count && i < NAMES_TRIED; i++)
		for (const struct function_symbol *each = NULL;
		     (each = symbol_table_named(table, all[i].name, each));)
			;
}

static void try_rules(struct debug_file *file, uint64_t address)
{
	struct rule_index *index;
	struct kernel_rule rule = { 0 };
	struct error err;

	if (rule_index_of(file, &index, &err) && index &&
	    packed_rules_find(&index->orc, address, &rule) &&
	    packed_rules_find(&index->debug_frame, address, &rule) &&
	    (rule.table >= TABLE_COUNT || rule.kind >= FRAME_KIND_COUNT))
		abort();
}

static void ask(struct debug_file *file)
{
	struct kernel_table *kernel = kernel_table_of(file);
	AUTO_BUFFER struct buffer text = { 0 };
	struct resolver resolver = { file };
	struct code_window window;
	struct symbol_table *data;
	unsigned tried = 0;
	struct error err;

	for (uint32_t i = 1; i < file->image.section_count; i++) {
		const struct elf_section *section = &file->image.sections[i];

		if (!(section->flags & SHF_EXECINSTR) || tried++ >= SECTIONS_TRIED)
			continue;
		for (unsigned offset = 0; offset < BYTES_TRIED; offset += STRIDE) {
			describe_as_text(&resolver, section->address + offset, &text, &err);
			try_rules(file, section->address + offset);
		}
		if (kernel && kernel_table_read(kernel, section, (uint64_t)-STRIDE, BYTES_TRIED,
						window.bytes, window.is_fixed))
			buffer_append_text(&text, kernel->banner ?: "");
	}
	if (resolver_prepare(&resolver, &err))
		try_names(resolver.symbols);
	if (symbol_table_of_data(file, &data, &err))
		try_names(data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED(mapping_fini) struct mapping mapped = { 0 };
	AUTO(debug_file_release) struct debug_file *file = NULL;
	AUTO_BUFFER struct buffer made = { 0 };
	struct bytes index = BYTES(data, size);
	struct error err;

	if (elf_has_magic(index)) {
		make_damaged_index(data, size, &made);
		index = buffer_bytes(&made);
	}
	if (!index.size)
		return 0;

	AUTO_CLOSE int fd = fuzz_file(index.data, index.size).fd;
	if (mapping_init(&mapped, fd, index.size, false, &err) &&
	    file_index_open(&mapped, 0, &(struct identity){ 0 }, &fuzz_workspace, &file, &err))
		ask(file);
	return 0;
}
