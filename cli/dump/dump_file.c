#include "cli/dump/dump_file.h"

#include <gelf.h>
#include <inttypes.h>
#include <sys/param.h>

#include "base/text.h"

enum {
	FLAT_HEADER_SIZE = 4096,
	KDUMP_VERSION_AT = 8,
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

	if (!elf || !gelf_getehdr(elf, &header) ||
	    header.e_phentsize != gelf_fsize(elf, ELF_T_PHDR, 1, EV_CURRENT))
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

/* The descriptors follow the header, the subheader and the bitmaps. */
static bool read_sizes(const uint8_t *sizes, bool big_endian, struct kdump_header *header)
{
	uint64_t size = load_uint(sizes, 4, big_endian);
	uint64_t subheader = load_uint(sizes + 4, 4, big_endian);

	header->big_endian = big_endian;
	header->page_size = size;
	if (size < PAGE_SIZE_MIN || size > PAGE_SIZE_MAX || !powerof2(size) || !subheader)
		return false;
	header->descriptors = size * (1 + subheader + load_uint(sizes + 8, 4, big_endian));
	return true;
}

bool dump_file_kdump_header(struct region file, struct kdump_header *header, struct error *err)
{
	uint8_t head[KDUMP_SIZES_AT_64 + 12];
	char machine[sizeof header->arch.text];

	if (!region_read(file, 0, head, sizeof head, err))
		return fail(err, ERR_BAD_INPUT, "its header is cut off");
	text_copy(machine, sizeof machine, (const char *)head + KDUMP_MACHINE_AT, sizeof machine);
	header->arch = arch_name_from(machine);

	/* Its version is a small number. */
	bool big_endian = !head[KDUMP_VERSION_AT];
	if (!read_sizes(head + KDUMP_SIZES_AT_32, big_endian, header) &&
	    !read_sizes(head + KDUMP_SIZES_AT_64, big_endian, header))
		return fail(err, ERR_BAD_INPUT, "its header is malformed");
	return header->descriptors <= file.size ||
	       fail(err, ERR_BAD_INPUT, "it is truncated before its first page");
}

/* Pages are written in order. All pages of zeros share the first data, and so prove nothing. */
bool dump_file_check_kdump(struct region file, const struct kdump_header *header, uint64_t pages,
			   uint64_t *kept, struct error *err)
{
	uint8_t chunk[DESCRIPTORS_AT_ONCE * DESCRIPTOR_SIZE];
	uint64_t listed = MIN(pages, (file.size - header->descriptors) / DESCRIPTOR_SIZE);
	uint64_t zeros = header->descriptors + pages * DESCRIPTOR_SIZE, first_lost = listed;

	for (uint64_t i = 0; i < listed; i++) {
		const uint8_t *descriptor = chunk + i % DESCRIPTORS_AT_ONCE * DESCRIPTOR_SIZE;

		if (descriptor == chunk &&
		    !region_read(file, header->descriptors + i * DESCRIPTOR_SIZE, chunk,
				 MIN(listed - i, DESCRIPTORS_AT_ONCE) * DESCRIPTOR_SIZE, err))
			return false;

		uint64_t offset = load_uint(descriptor, 8, header->big_endian);
		uint64_t size = load_uint(descriptor + 8, 4, header->big_endian);
		if (size > header->page_size && size <= PAGE_SIZE_MAX)
			return fail(err, ERR_BAD_INPUT,
				    "page descriptor %" PRIu64 " is corrupt: it claims %" PRIu64
				    " bytes",
				    i, size);
		if (!size || !range_fits(offset, size, file.size))
			first_lost = MIN(first_lost, i);
		else if (offset != zeros)
			first_lost = listed;
	}
	*kept = first_lost;
	return true;
}
