#include "cli/dump/dump_file.h"

#include <gelf.h>
#include <inttypes.h>
#include <sys/param.h>

#include "base/text.h"

enum {
	FLAT_HEADER_SIZE = 4096,
	KDUMP_MACHINE_AT = 12 + 4 * 65,
	/* Of block_size, sub_hdr_size and bitmap_blocks, which follow a struct timeval. */
	KDUMP_SIZES_AT_32 = 416,
	KDUMP_SIZES_AT_64 = 428,
	DESCRIPTOR_SIZE = 24,
	DESCRIPTORS_AT_ONCE = 1024,
	NOTES_MAX = 16 << 20,
};

DEFINE_AUTO_FREE(Elf, elf_end)

enum dump_form dump_file_form(struct region file)
{
	uint8_t head[EI_NIDENT + 2];
	struct error ignored;

	if (!region_read(file, 0, head, sizeof head, &ignored))
		return DUMP_NONE;
	if (elf_has_magic(BYTES_OF(head)))
		return load_uint(head + EI_NIDENT, 2, head[EI_DATA] == ELFDATA2MSB) == ET_CORE
			       ? DUMP_ELF
			       : DUMP_NONE;
	if (bytes_start_with(BYTES_OF(head), BYTES_LITERAL("KDUMP   ")))
		return DUMP_KDUMP;
	return bytes_start_with(BYTES_OF(head), BYTES_LITERAL("makedumpfile\0")) ? DUMP_FLATTENED
										 : DUMP_NONE;
}

static Elf *open_elf(struct region file, size_t *segments)
{
	elf_version(EV_CURRENT);

	AUTO(elf_end) Elf *elf = elf_begin(file.fd, ELF_C_READ, NULL);
	return elf && elf_getphdrnum(elf, segments) == 0 ? TAKE(elf) : NULL;
}

static bool has_vmcoreinfo(struct region file)
{
	size_t count;
	AUTO(elf_end) Elf *elf = open_elf(file, &count);
	GElf_Phdr segment;

	for (size_t i = 0; elf && i < count && gelf_getphdr(elf, (int)i, &segment); i++) {
		if (segment.p_type != PT_NOTE)
			continue;

		Elf_Data *notes =
			elf_getdata_rawchunk(elf, (int64_t)segment.p_offset,
					     MIN(segment.p_filesz, NOTES_MAX), ELF_T_BYTE);
		return notes && notes->d_buf &&
		       memmem(notes->d_buf, notes->d_size, "VMCOREINFO", sizeof "VMCOREINFO");
	}
	return false;
}

bool dump_file_is_at(const char *path)
{
	AUTO_CLOSE int fd = -1;
	struct error ignored;
	struct stat status;

	/* Opening a FIFO would take its writer away. */
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
	    !file_open(path, &fd, &status, &ignored))
		return false;

	struct region file = { fd, 0, (uint64_t)status.st_size };
	enum dump_form form = dump_file_form(file);
	return form == DUMP_ELF ? has_vmcoreinfo(file) : form != DUMP_NONE;
}

/* After the header come records of an offset, a size and that many bytes. An offset of -1 ends. */
bool dump_file_rearrange(struct region flattened, int out, bool *is_whole, struct error *err)
{
	struct fd_writer writer = fd_writer_to(out);
	uint8_t record[16];

	*is_whole = false;
	for (uint64_t at = FLAT_HEADER_SIZE; range_fits(at, sizeof record, flattened.size);) {
		if (!region_read(flattened, at, record, sizeof record, err))
			return false;

		uint64_t offset = load_uint(record, 8, true), size = load_uint(record + 8, 8, true);
		if (offset == UINT64_MAX) {
			*is_whole = true;
			break;
		}
		if (!size || !range_fits(offset, size, INT64_MAX) ||
		    lseek(out, (off_t)offset, SEEK_SET) < 0)
			return fail(err, ERR_BAD_INPUT,
				    "the flattened record at offset %" PRIu64 " is malformed", at);
		at += sizeof record;
		size = MIN(size, flattened.size - at);

		struct region_reader in =
			region_reader_over((struct region){ flattened.fd, at, size });
		if (!reader_copy(&in.reader, size, &writer.writer, err))
			return fail_within(err, "cannot rearrange it in TMPDIR");
		at += size;
	}
	return true;
}

bool dump_file_check_elf(struct region file, struct arch_name *arch, struct lost_range_array *lost,
			 struct error *err)
{
	size_t count;
	AUTO(elf_end) Elf *elf = open_elf(file, &count);
	GElf_Ehdr header;
	GElf_Phdr segment;

	if (!elf || !gelf_getehdr(elf, &header))
		return fail(err, ERR_BAD_INPUT, "its ELF header is cut off or malformed");
	*arch = arch_name_of(&(struct elf_image){
		.machine = header.e_machine,
		.is64 = header.e_ident[EI_CLASS] == ELFCLASS64,
		.big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB,
	});
	for (size_t i = 0; i < count; i++) {
		if (!gelf_getphdr(elf, (int)i, &segment))
			return fail(err, ERR_BAD_INPUT, "its program headers are cut off");
		if (range_fits(segment.p_offset, segment.p_filesz, file.size))
			continue;
		if (segment.p_type == PT_NOTE)
			return fail(err, ERR_BAD_INPUT, "it is truncated within its notes");

		uint64_t kept = file.size - MIN(file.size, segment.p_offset);
		if (segment.p_type == PT_LOAD)
			array_push(lost, (struct lost_range){ segment.p_paddr + kept,
							      segment.p_vaddr + kept,
							      segment.p_filesz - kept });
	}
	return array_check(lost, err);
}

struct arch_name dump_file_kdump_arch(struct region file)
{
	struct arch_name name = { 0 };
	struct error ignored;

	return region_read(file, KDUMP_MACHINE_AT, name.text, sizeof name.text - 1, &ignored)
		       ? arch_name_from(name.text)
		       : (struct arch_name){ 0 };
}

/* They follow the header, the subheader and the bitmaps. */
static uint64_t find_descriptors(struct region file, uint64_t page_size, bool big_endian)
{
	static const unsigned places[] = { KDUMP_SIZES_AT_32, KDUMP_SIZES_AT_64 };
	struct error ignored;
	uint8_t sizes[12];

	for (size_t i = 0; i < COUNT_OF(places); i++)
		if (region_read(file, places[i], sizes, sizeof sizes, &ignored) &&
		    load_uint(sizes, 4, big_endian) == page_size)
			return page_size * (1 + load_uint(sizes + 4, 4, big_endian) +
					    load_uint(sizes + 8, 4, big_endian));
	return file.size;
}

/*
 * Pages are written in order, so this looks from the end for one that is there. All pages of zeros
 * share the first one's data, and prove nothing.
 */
uint64_t dump_file_kdump_pages(struct region file, uint64_t pages, uint64_t page_size,
			       bool big_endian)
{
	uint64_t start = find_descriptors(file, page_size, big_endian);
	uint64_t zeros = start + pages * DESCRIPTOR_SIZE, kept = pages;
	uint8_t chunk[DESCRIPTORS_AT_ONCE * DESCRIPTOR_SIZE];
	struct error ignored;

	if (start > file.size || zeros > file.size)
		return 0;
	for (uint64_t end = pages; end;) {
		uint64_t first = end - MIN(end, DESCRIPTORS_AT_ONCE);

		if (!region_read(file, start + first * DESCRIPTOR_SIZE, chunk,
				 (end - first) * DESCRIPTOR_SIZE, &ignored))
			return 0;
		for (; end > first; end--) {
			const uint8_t *descriptor = chunk + (end - 1 - first) * DESCRIPTOR_SIZE;
			uint64_t offset = load_uint(descriptor, 8, big_endian);
			uint64_t size = load_uint(descriptor + 8, 4, big_endian);

			if (!size || !range_fits(offset, size, file.size))
				kept = end - 1;
			else if (offset != zeros)
				return kept;
		}
	}
	return kept;
}
