#include "cli/dump/dump.h"

#include <inttypes.h>
#include <libkdumpfile/kdumpfile.h>
#include <stdio.h>
#include <sys/param.h>

#include "base/text.h"
#include "cli/dump/dump_file.h"

enum {
	CACHED_PAGES = 256
};

enum gap_kind {
	GAP_CUT_OFF,
	GAP_LEFT_OUT,
	GAP_DAMAGED,
	GAP_KINDS,
};

/* The reads that failed for one reason. */
struct gap {
	uint64_t reads, first_address;
};

struct dump {
	struct memory_reader reader;
	struct booted_kernel kernel;
	struct region file; /* its descriptor is owned */
	bool is_flattened, is_truncated;
	struct lost_range_array lost;
	struct gap gaps[GAP_KINDS];

	kdump_ctx_t *library;
	/* Both are NULL if the library cannot translate this kernel's addresses. */
	addrxlat_ctx_t *translator;
	addrxlat_sys_t *address_map;
	struct error untranslated; /* why not */
};

void dump_free(struct dump *dump)
{
	if (!dump)
		return;
	if (dump->address_map)
		addrxlat_sys_decref(dump->address_map);
	if (dump->translator)
		addrxlat_ctx_decref(dump->translator);
	if (dump->library)
		kdump_free(dump->library);
	array_fini(&dump->lost);
	fd_close(&dump->file.fd);
	free(dump);
}

struct booted_kernel *dump_kernel(struct dump *dump)
{
	return &dump->kernel;
}

bool dump_is_flattened(const struct dump *dump)
{
	return dump->is_flattened;
}

int dump_fd(const struct dump *dump)
{
	return dump->file.fd;
}

/* The library owns the text. */
static const char *info_line(struct dump *dump, const char *key)
{
	const char *text;
	char path[128];

	snprintf(path, sizeof path, "linux.vmcoreinfo.lines.%s", key);
	return kdump_get_string_attr(dump->library, path, &text) == KDUMP_OK ? text : NULL;
}

bool dump_info(struct dump *dump, const char *key, uint64_t *value)
{
	const char *text = info_line(dump, key);

	if (!text)
		return false;
	return text_starts_with(key, "SYMBOL(") || text_equal(key, "KERNELOFFSET")
		       ? text_parse_address(text, value)
		       : text_parse_decimal(text, value);
}

struct bytes dump_prstatus(struct dump *dump, size_t nth)
{
	kdump_attr_t note = { .type = KDUMP_BLOB };
	char path[64];

	snprintf(path, sizeof path, "cpu.%zu.PRSTATUS", nth);
	if (kdump_get_typed_attr(dump->library, path, &note) != KDUMP_OK)
		return NO_BYTES;

	/* Only setting the attribute would move its data. */
	const void *data = kdump_blob_pin(note.val.blob);
	kdump_blob_unpin(note.val.blob);
	return BYTES(data, kdump_blob_size(note.val.blob));
}

static bool note_gap(struct dump *dump, enum gap_kind kind, uint64_t address)
{
	if (!dump->gaps[kind].reads++)
		dump->gaps[kind].first_address = address;
	return false;
}

/* The library reads zeros past the end of the file. */
static bool is_lost(const struct dump *dump, addrxlat_fulladdr_t place, size_t length)
{
	ARRAY_FOREACH(range, &dump->lost) {
		uint64_t start = place.as == ADDRXLAT_KVADDR ? range->virtual : range->physical;

		if (place.addr - start < range->size || start - place.addr < length)
			return true;
	}
	return false;
}

static bool read_in_page(struct dump *dump, uint64_t address, void *out, size_t length)
{
	addrxlat_fulladdr_t place = { address, ADDRXLAT_KVADDR };
	bool is_translated = dump->translator &&
			     addrxlat_fulladdr_conv(&place, ADDRXLAT_MACHPHYSADDR, dump->translator,
						    dump->address_map) == ADDRXLAT_OK;

	/* A segment may give the address. But QEMU's claim low ones, such as that of NULL. */
	if (!is_translated && !(address >> (8 * dump->kernel.pointer_size - 1)))
		return false;
	if (!is_translated)
		place = (addrxlat_fulladdr_t){ address, ADDRXLAT_KVADDR };
	if (is_lost(dump, place, length))
		return note_gap(dump, GAP_CUT_OFF, address);

	kdump_status status =
		kdump_read(dump->library, (kdump_addrspace_t)place.as, place.addr, out, &length);
	if (status == KDUMP_OK || !is_translated)
		return status == KDUMP_OK;
	return note_gap(dump, status == KDUMP_ERR_NODATA ? GAP_LEFT_OUT : GAP_DAMAGED, address);
}

static bool read_memory(struct memory_reader *self, uint64_t address, void *out, size_t length)
{
	for (size_t done = 0, part; done < length; done += part) {
		part = MIN(length - done, PAGE_SIZE_MIN - (address + done) % PAGE_SIZE_MIN);
		if (!read_in_page((struct dump *)self, address + done, (uint8_t *)out + done, part))
			return false;
	}
	return true;
}

void dump_describe_gaps(const struct dump *dump, struct buffer *problems)
{
	static const char *const reasons[GAP_KINDS] = {
		[GAP_CUT_OFF] = "lie past the end of the file",
		[GAP_LEFT_OUT] = "were filtered out of the dump",
		[GAP_DAMAGED] = "are damaged in the file",
	};

	if (dump->is_truncated)
		buffer_printf(problems, "the dump is truncated: it ends after %s\n",
			      text_of_size(dump->file.size).text);
	if (!dump->translator)
		buffer_printf(problems, "the page tables cannot be followed: %s\n",
			      dump->untranslated.message);
	for (enum gap_kind kind = 0; kind < GAP_KINDS; kind++)
		if (dump->gaps[kind].reads)
			buffer_printf(problems,
				      "pages that are needed %s, the first at 0x%" PRIx64 "\n",
				      reasons[kind], dump->gaps[kind].first_address);
}

static bool open_file(struct dump *dump, const char *path, const struct workspace *workspace,
		      struct error *err)
{
	struct stat status;
	bool is_whole;

	if (!file_open(path, &dump->file.fd, &status, err))
		return false;
	dump->file.size = (uint64_t)status.st_size;
	dump->is_flattened = dump_file_form(dump->file) == DUMP_FLATTENED;
	if (!dump->is_flattened)
		return true;

	AUTO_CLOSE int flattened = TAKE_FD(dump->file.fd);
	if (!scratch_create(&workspace->scratch, &dump->file.fd, err) ||
	    !dump_file_rearrange((struct region){ flattened, 0, dump->file.size }, dump->file.fd,
				 &is_whole, err))
		return false;
	dump->file.size = (uint64_t)lseek(dump->file.fd, 0, SEEK_END);
	dump->is_truncated = !is_whole;
	return true;
}

static uint64_t number_attribute(struct dump *dump, const char *key)
{
	kdump_num_t number;

	return kdump_get_number_attr(dump->library, key, &number) == KDUMP_OK ? number : 0;
}

/* libkdumpfile 0.5.1 crashes in freeing a context that failed to open a kdump file. */
static void abandon_library(struct dump *dump)
{
	static kdump_ctx_t *volatile for_leak_checkers __attribute__((unused));

	for_leak_checkers = TAKE(dump->library);
}

/* `arch` is NULL, or what the library is to take the CPU for. */
static bool start_library(struct dump *dump, const char *arch, struct error *err)
{
	if (dump->library)
		kdump_free(dump->library);
	if (!(dump->library = kdump_new()))
		return fail_no_memory(err);
	/* A mapping would count as our memory, and faults where the file is cut off. */
	if (kdump_set_number_attr(dump->library, KDUMP_ATTR_FILE_MMAP_POLICY, KDUMP_MMAP_NEVER) ||
	    kdump_set_number_attr(dump->library, "cache.size", CACHED_PAGES) ||
	    (arch && kdump_set_string_attr(dump->library, KDUMP_ATTR_ARCH_NAME, arch)) ||
	    kdump_open_fd(dump->library, dump->file.fd)) {
		error_set(err, ERR_BAD_INPUT, "%s", kdump_get_err(dump->library));
		abandon_library(dump);
		return false;
	}
	if (!info_line(dump, "OSRELEASE"))
		return fail(
			err, ERR_BAD_INPUT,
			"it has no VMCOREINFO, so it is no kernel's dump, or is cut off, or was made by "
			"QEMU without -device vmcoreinfo and the guest's qemu_fw_cfg");

	uint64_t page_size = number_attribute(dump, KDUMP_ATTR_PAGE_SIZE);
	return (page_size >= PAGE_SIZE_MIN && page_size <= PAGE_SIZE_MAX) ||
	       fail(err, ERR_BAD_INPUT, "the PAGESIZE of its VMCOREINFO is missing or corrupt");
}

/* Counts the pages in the file, up to `most`. `next` gets the frame number after the last. */
static uint64_t count_pages(kdump_bmp_t *pages, uint64_t most, kdump_addr_t *next)
{
	uint64_t count = 0;
	kdump_addr_t end;

	for (*next = 0; count < most && kdump_bmp_find_set(pages, next) == KDUMP_OK;) {
		end = *next;
		if (kdump_bmp_find_clear(pages, &end) != KDUMP_OK || end <= *next)
			break;

		uint64_t run = MIN(end - *next, most - count);
		count += run;
		*next += run;
	}
	return count;
}

static bool find_lost_pages(struct dump *dump, const struct kdump_header *header, struct error *err)
{
	kdump_attr_t pages = { .type = KDUMP_BITMAP };
	kdump_addr_t next;
	uint64_t kept;

	if (kdump_get_typed_attr(dump->library, KDUMP_ATTR_FILE_PAGEMAP, &pages) != KDUMP_OK)
		return fail(err, ERR_BAD_INPUT, "%s", kdump_get_err(dump->library));

	uint64_t count = count_pages(pages.val.bitmap, UINT64_MAX, &next);
	if (!dump_file_check_kdump(dump->file, header, count, &kept, err))
		return false;
	if (kept == count)
		return true;
	count_pages(pages.val.bitmap, kept, &next);
	next *= header->page_size;
	return array_add(&dump->lost, err, (struct lost_range){ next, 0, INT64_MAX - next });
}

/* The library takes the kernel's page size for the file's, but QEMU writes arm64 in 64 KiB. */
static bool separate_page_sizes(struct dump *dump, const struct kdump_header *header,
				struct error *err)
{
	return !(kdump_set_number_attr(dump->library, KDUMP_ATTR_XLAT_FORCE ".page_shift",
				       number_attribute(dump, KDUMP_ATTR_PAGE_SHIFT)) ||
		 kdump_set_number_attr(dump->library, KDUMP_ATTR_PAGE_SIZE, header->page_size)) ||
	       fail(err, ERR_BAD_INPUT, "%s", kdump_get_err(dump->library));
}

/* The library believes a header only if it has a whole utsname. QEMU's has at most a machine. */
static bool open_kdump(struct dump *dump, struct error *err)
{
	struct kdump_header header;
	const char *known;

	if (!dump_file_kdump_header(dump->file, &header, err) || !start_library(dump, NULL, err))
		return false;
	dump->kernel.arch =
		info_line(dump, "NUMBER(kimage_voffset)") ? arch_name_from("arm64") : header.arch;
	if (kdump_get_string_attr(dump->library, KDUMP_ATTR_ARCH_NAME, &known) != KDUMP_OK &&
	    !start_library(dump, dump->kernel.arch.text, err))
		return false;
	return separate_page_sizes(dump, &header, err) && find_lost_pages(dump, &header, err);
}

static bool open_contents(struct dump *dump, struct error *err)
{
	enum dump_form form = dump_file_form(dump->file);

	if (form == DUMP_KDUMP)
		return open_kdump(dump, err);
	if (form == DUMP_ELF)
		return dump_file_check_elf(dump->file, &dump->kernel.arch, &dump->lost, err) &&
		       start_library(dump, NULL, err);
	return fail(err, ERR_BAD_INPUT,
		    "it is neither an ELF core nor a kdump file; name the dump before other files, "
		    "and unpack it if it is compressed as a whole");
}

static void start_translating(struct dump *dump)
{
	/* This also reads the kernel's utsname, which may be lost. What follows needs none. */
	kdump_set_string_attr(dump->library, KDUMP_ATTR_OSTYPE, "linux");
	if (kdump_get_addrxlat(dump->library, &dump->translator, &dump->address_map) != KDUMP_OK) {
		error_set(&dump->untranslated, ERR_UNSUPPORTED, "%s", kdump_get_err(dump->library));
	} else if (!addrxlat_sys_get_map(dump->address_map, ADDRXLAT_SYS_MAP_KV_PHYS)) {
		error_set(&dump->untranslated, ERR_UNSUPPORTED, "libkdumpfile does not know %s",
			  dump->kernel.arch.text);
		addrxlat_sys_decref(TAKE(dump->address_map));
		addrxlat_ctx_decref(TAKE(dump->translator));
	}
}

static void identify_kernel(struct dump *dump)
{
	struct booted_kernel *kernel = &dump->kernel;
	const char *id = info_line(dump, "BUILD-ID") ?: "";
	struct error ignored;
	uint64_t list_size = 0;

	TEXT_SET(kernel->release, info_line(dump, "OSRELEASE"));
	/* A kernel that was linked without an id gives zeros. */
	if (!id[strspn(id, "0")] || !build_id_parse(id, &kernel->build_id, &ignored))
		kernel->build_id = (struct build_id){ 0 };
	if (!dump_info(dump, "KERNELOFFSET", &kernel->offset))
		kernel->offset = 0;
	dump_info(dump, "SIZE(list_head)", &list_size);
	kernel->pointer_size =
		(list_size / 2 ?: number_attribute(dump, KDUMP_ATTR_PTR_SIZE)) == 4 ? 4 : 8;
	kernel->big_endian = number_attribute(dump, KDUMP_ATTR_BYTE_ORDER) == KDUMP_BIG_ENDIAN;
	kernel->memory = &dump->reader;
}

bool dump_open(const char *path, const struct workspace *workspace, struct dump **out,
	       struct error *err)
{
	AUTO(dump_free) struct dump *dump = malloc(sizeof *dump);

	if (!dump)
		return fail_no_memory(err);
	*dump = (struct dump){ { read_memory }, .file.fd = -1 };
	if (!open_file(dump, path, workspace, err) || !open_contents(dump, err))
		return fail_within(err, "%s", path);
	dump->is_truncated |= dump->lost.count > 0;
	identify_kernel(dump);
	start_translating(dump);
	*out = TAKE(dump);
	return true;
}
