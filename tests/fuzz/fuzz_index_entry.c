/*
 * The envelope of an index, as the store holds it. An input that is an ELF file stands for an entry
 * made of it. Whatever opens must be written and opened again with the same headers and payload.
 */
#include "tests/fuzz/one_file.h"

#include "worker/jobs/index_entry.h"

static bool same_section(const struct elf_section *a, const struct elf_section *b)
{
	return strcmp(a->name, b->name) == 0 && a->type == b->type && a->flags == b->flags &&
	       a->address == b->address && a->size == b->size && a->alignment == b->alignment &&
	       a->entry_size == b->entry_size && a->link == b->link && a->info == b->info;
}

static bool same_headers(const struct elf_image *a, const struct elf_image *b)
{
	bool same = a->is64 == b->is64 && a->big_endian == b->big_endian && a->type == b->type &&
		    a->machine == b->machine && a->flags == b->flags && a->entry == b->entry &&
		    a->segment_count == b->segment_count && a->section_count == b->section_count;

	for (uint32_t i = 0; same && i < a->segment_count; i++) {
		struct elf_segment ours = elf_segment_at(a, i), theirs = elf_segment_at(b, i);

		same = memcmp(&ours, &theirs, sizeof ours) == 0;
	}
	for (uint32_t i = 0; same && i < a->section_count; i++)
		same = same_section(&a->sections[i], &b->sections[i]);
	return same;
}

/* NULL if it has no index. Else the inputs of `entry` point into the result. */
static struct debug_file *open_entry(struct bytes bytes, struct index_entry *entry)
{
	AUTO_CLOSE int fd = fuzz_file(bytes.data, bytes.size).fd;
	SCOPED(mapping_fini) struct mapping mapped = { 0 };
	struct debug_file *file = NULL;
	struct error err;

	if (!mapping_init(&mapped, fd, bytes.size, false, &err) ||
	    !index_entry_read(BYTES(mapped.data, mapped.size), entry, &err) ||
	    !entry->index_offset ||
	    !file_index_open(&mapped, entry->index_offset, &(struct identity){ 0 }, &fuzz_workspace,
			     &file, &err))
		return NULL;
	return file;
}

static void write_and_compare(const struct debug_file *file, const struct index_input *inputs,
			      size_t count, struct bytes payload)
{
	struct index_input_array listed = { (struct index_input *)inputs, count };
	AUTO_BUFFER struct buffer written = { 0 };
	struct index_entry entry;

	index_entry_write(file, &listed, payload, &written);

	AUTO(debug_file_release)
	struct debug_file *again = open_entry(buffer_bytes(&written), &entry);
	if (!again || !same_headers(&file->image, &again->image) ||
	    again->index.size != payload.size || !bytes_start_with(again->index, payload) ||
	    (uintptr_t)again->index.data % 8 || entry.input_count != count ||
	    memcmp(entry.inputs, inputs, count * sizeof *inputs) != 0)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	SCOPED(one_file_fini) struct one_file real = one_file_of(data, size);
	struct index_entry entry;
	AUTO(debug_file_release) struct debug_file *file = open_entry(BYTES(data, size), &entry);

	if (real.file)
		write_and_compare(real.file, &(struct index_input){ .version = size }, size % 2,
				  BYTES(data, size));
	if (file)
		write_and_compare(file, entry.inputs, entry.input_count, file->index);
	return 0;
}
