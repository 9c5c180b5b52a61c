/* Compares what a file and its address index answer. */
#pragma once

#include <inttypes.h>

#include "inspector/addresses/index/index_writer.h"
#include "inspector/addresses/index/kernel_table.h"
#include "inspector/addresses/resolver.h"
#include "inspector/oops/kernel_contents.h"
#include "tests/fuzz/fuzz.h"

/* Opens `payload` as the index of `file`, in the way that a worker does. */
static inline bool index_open(const struct debug_file *file, struct bytes payload,
			      struct debug_file **out, struct error *err)
{
	SCOPED(mapping_fini) struct mapping mapped = { 0 };
	AUTO_BUFFER struct buffer wrapped = { 0 };

	file_index_wrap(file, payload, &wrapped);
	if (!buffer_check(&wrapped, err))
		return false;

	AUTO_CLOSE int fd = fuzz_file(wrapped.data, wrapped.size).fd;
	return mapping_init(&mapped, fd, wrapped.size, false, err) &&
	       file_index_open(&mapped, 0, &file->identity, file->workspace, out, err);
}

struct both_ways {
	struct resolver real, indexed;
	struct buffer real_text, indexed_text;
};

static inline void both_ways_fini(struct both_ways *both)
{
	debug_file_release(both->indexed.file);
	buffer_fini(&both->real_text);
	buffer_fini(&both->indexed_text);
}

static inline bool describe_as_text(struct resolver *resolver, uint64_t address,
				    struct buffer *text, struct error *err)
{
	buffer_truncate(text, 0);
	return resolver_write(resolver, address, ADDRESS_PC, &(struct json_writer){ text }, err) &&
	       buffer_check(text, err);
}

/* A difference is ERR_CONFLICT, here and below. */
static inline bool both_ways_compare(struct both_ways *both, uint64_t address, struct error *err)
{
	return describe_as_text(&both->real, address, &both->real_text, err) &&
	       describe_as_text(&both->indexed, address, &both->indexed_text, err) &&
	       (strcmp(buffer_text(&both->real_text), buffer_text(&both->indexed_text)) == 0 ||
		fail(err, ERR_CONFLICT,
		     "at 0x%" PRIx64 " the file has\n%.450s\nbut its index\n%.450s", address,
		     buffer_text(&both->real_text), buffer_text(&both->indexed_text)));
}

/* Each symbol of `real` must be in `indexed`, and be found there by its name. */
static inline bool compare_symbols(const struct symbol_table *real,
				   const struct symbol_table *indexed, struct error *err)
{
	size_t count, indexed_count;
	const struct function_symbol *a = symbol_table_all(real, &count);
	const struct function_symbol *b = symbol_table_all(indexed, &indexed_count);

	if (count != indexed_count)
		return fail(err, ERR_CONFLICT, "%zu symbols, not %zu", indexed_count, count);
	for (; count; count--, a++, b++) {
		const struct function_symbol *found = NULL;

		do
			found = symbol_table_of_stem(indexed, a->name, found);
		while (found && found != b);
		if (!found || strcmp(a->name, b->name) != 0 || a->address != b->address ||
		    a->size != b->size || a->span != b->span || a->section != b->section ||
		    a->binding != b->binding || a->ends_section != b->ends_section)
			return fail(err, ERR_CONFLICT, "the symbol %.200s differs", a->name);
	}
	return true;
}

static inline bool both_ways_compare_symbols(struct both_ways *both, struct error *err)
{
	struct symbol_table *real_data, *indexed_data;

	return resolver_prepare(&both->real, err) && resolver_prepare(&both->indexed, err) &&
	       compare_symbols(both->real.symbols, both->indexed.symbols, err) &&
	       symbol_table_of_data(both->real.file, &real_data, err) &&
	       symbol_table_of_data(both->indexed.file, &indexed_data, err) &&
	       compare_symbols(real_data, indexed_data, err);
}

/* If the index has a kernel's contents: they are the same, in a window at `address` of code. */
static inline bool both_ways_compare_contents(struct both_ways *both, uint32_t section,
					      uint64_t address, struct error *err)
{
	struct code_window real = { address, CODE_WINDOW_MAX }, indexed = real;
	struct resolver with_files = both->indexed;
	const struct resolver *a = &both->real, *b = &with_files;

	/* An index may leave a section to the file. */
	with_files.catalog = a->catalog;
	if (!kernel_table_of(b->file) ||
	    !kernel_contents_code(a, &a->file->image.sections[section], &real))
		return true;
	return (kernel_contents_code(b, &b->file->image.sections[section], &indexed) &&
		memcmp(&real, &indexed, sizeof real) == 0 &&
		kernel_contents_in_tree(a) == kernel_contents_in_tree(b) &&
		strcmp(kernel_contents_banner(a) ?: "", kernel_contents_banner(b) ?: "") == 0) ||
	       fail(err, ERR_CONFLICT, "the contents at 0x%" PRIx64 " differ", address);
}
