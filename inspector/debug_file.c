#include "inspector/debug_file.h"

#include <gelf.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "elf/inflate.h"
#include "elf/supplement.h"
#include "elf/writer.h"
#include "inspector/dwarf/encoding.h"
#include "inspector/dwarf/sharing.h"
#include "inspector/split/join.h"
#include "relocator/comp_dir.h"
#include "relocator/view.h"

struct attachment {
	const struct attachment_type *type;
	void *value;
};

static const struct layout default_layout = { .base = DEBUG_FILE_BASE };

struct debug_file *debug_file_allocate(const struct identity *identity,
				       const struct workspace *workspace)
{
	struct debug_file *file = malloc(sizeof *file);

	if (file)
		*file = (struct debug_file){
			.identity = *identity,
			.holders = 1,
			.workspace = workspace,
			.readable = spool_in(&workspace->scratch),
			.fd = -1,
		};
	return file;
}

bool debug_file_new(int fd, uint64_t size, const struct identity *identity,
		    const struct workspace *workspace, struct debug_file **out, struct error *err)
{
	AUTO(debug_file_release) struct debug_file *file = debug_file_allocate(identity, workspace);

	if (!file) {
		close(fd);
		return fail_no_memory(err);
	}
	file->fd = fd;
	file->stamp = stamp_of_fd(fd);
	if (!mapping_init(&file->mapped, fd, size, false, err) ||
	    !elf_image_init(&file->image, file->mapped.data, file->mapped.size, err))
		return false;
	if (file->image.type == ET_REL && !layout_apply(&default_layout, &file->image, err))
		return fail(err, ERR_BAD_INPUT, "its sections do not fit in the address space");
	*out = TAKE(file);
	return true;
}

static bool is_unchanged(const struct debug_file *file)
{
	return file->fd < 0 || stamp_equal(file->stamp, stamp_of_fd(file->fd));
}

bool debug_file_is_intact(const struct debug_file *file)
{
	ARRAY_FOREACH(companion, &file->companions)
		if (!is_unchanged(companion->file))
			return false;
	return is_unchanged(file);
}

bool debug_file_keep(struct debug_file *file, struct debug_file *companion, enum role role,
		     struct error *err)
{
	array_push(&file->companions, (struct companion){ companion, role });
	companion->holders += !file->companions.failed;
	return array_check(&file->companions, err);
}

static void close_image(struct debug_file *file)
{
	dwarf_end(TAKE(file->dwarf));
	elf_end(TAKE(file->elf));
	elf_image_fini(&file->dwarf_image);
	mapping_fini(&file->writable);
	spool_fini(&file->readable);
	file->readable = spool_in(&file->workspace->scratch);
}

static void close_dwarf(struct debug_file *file)
{
	close_image(file);
	file->supplement = NULL;
	skeletons_fini(&file->skeletons);
}

static void attachment_fini(struct attachment *attachment)
{
	if (attachment->type->fini)
		attachment->type->fini(attachment->value);
	free(attachment->value);
}

void debug_file_drop_attachments(struct debug_file *file)
{
	/* Backwards, as a later one may use an earlier one. */
	for (size_t i = file->attachments.count; i-- > 0;)
		attachment_fini(&file->attachments.items[i]);
	array_fini(&file->attachments);
}

void debug_file_unload(struct debug_file *file)
{
	if (file->holders > 1)
		return;
	debug_file_drop_attachments(file);
	close_dwarf(file);
}

void debug_file_release(struct debug_file *file)
{
	if (!file || --file->holders)
		return;
	debug_file_drop_attachments(file);
	close_dwarf(file);
	ARRAY_FOREACH(companion, &file->companions)
		debug_file_release(companion->file);
	array_fini(&file->companions);
	elf_image_fini(&file->image);
	mapping_fini(&file->mapped);
	fd_close(&file->fd);
	free(file);
}

/* libdw applies no relocations, and that of Debian 12 silently drops zstd sections. */
static bool make_readable(struct debug_file *file, struct elf_image *copy, struct error *err)
{
	const struct workspace *workspace = file->workspace;
	SCOPED(spool_fini) struct spool inflated = spool_in(&workspace->scratch);
	struct writer *out = &file->readable.writer;
	struct relocation_report report;

	if (copy->type == ET_REL)
		return view_write(copy, VIEW_LINKED, &default_layout, workspace, out, &report, err);
	return elf_check_no_overlap(copy, err) &&
	       image_inflate(copy, &workspace->limits, &inflated, err) &&
	       elf_write(copy, NULL, 0, out, err);
}

/* A section of DIEs may end in any byte, so a string there is only known to end soon after it. */
static bool has_endless_string(const struct elf_image *image, const struct elf_section *section)
{
	if (!section->data || !section->size)
		return false;
	if (debug_section_holds_strings(section))
		return !elf_string(section, 0);
	if (!strstr(section->name, "debug_info") && !strstr(section->name, "debug_types"))
		return false;

	const uint8_t *last = section->data + section->size - 1;
	return !memchr(last, 0, MIN(image->data + image->size - last, DWARF_STRING_MAX));
}

/* libdw follows a string past the end of its section. */
static bool check_strings(const struct elf_image *image, struct error *err)
{
	for (uint32_t i = 1; i < image->section_count; i++)
		if (has_endless_string(image, &image->sections[i]))
			return fail(err, ERR_BAD_INPUT, "%s: its last string has no end",
				    image->sections[i].name);
	return true;
}

/*
 * dwz writes a supplement of nothing but strings if no DIE is worth sharing, and libdw refuses a
 * file without units, lines or frames. In our private copy, the build id's note poses as frames.
 */
static void admit_strings_alone(struct elf_image *copy)
{
	static const char pose[] = ".debug_frame";
	struct elf_section *note = elf_find_section(copy, ".note.gnu.build-id");

	if (note && elf_find_section(copy, ".debug_str") &&
	    !elf_find_section(copy, ".debug_info") && !elf_find_section(copy, pose))
		memcpy((char *)note->name, pose, sizeof pose);
}

static bool open_image(struct debug_file *file, struct error *err)
{
	struct elf_image *image = &file->dwarf_image;
	struct mapping *writable = &file->writable;
	struct spool *readable = &file->readable;

	if (!mapping_init(writable, file->fd, file->mapped.size, true, err) ||
	    !elf_image_init(image, writable->data, writable->size, err))
		return false;
	admit_strings_alone(image);
	if (image->type == ET_REL || image_needs_inflating(image)) {
		if (!make_readable(file, image, err) || !spool_seal(readable, err))
			return false;
		elf_image_fini(image);
		mapping_fini(writable);
		if (!elf_image_init(image, readable->data, readable->size, err))
			return false;
	}
	/* Answers are the same for every view of a file. */
	file->info_is_changed = comp_dirs_restore(image);
	return true;
}

static bool start_libdw(struct debug_file *file, struct error *err)
{
	const struct elf_image *image = &file->dwarf_image;

	if (!check_strings(image, err) || !sharing_bound(image, err))
		return false;
	elf_version(EV_CURRENT);
	file->elf = elf_memory((char *)image->data, image->size);
	if (!file->elf)
		return fail(err, ERR_BAD_INPUT, "libelf: %s", elf_errmsg(-1));
	file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	return file->dwarf || fail(err, ERR_BAD_INPUT, "%s", dwarf_errmsg(-1));
}

/* Done before any DIE is read, as libdw would otherwise open whatever path the file names. */
static bool join_supplement(struct debug_file *file, struct catalog *catalog, struct error *err)
{
	struct supplement_link link;
	struct debug_file *supplement;
	Dwarf *dwarf;

	if (!supplement_is_needed(&file->dwarf_image))
		return true;
	if (!supplement_link_read(&file->dwarf_image, &link, err))
		return false;
	if (!catalog->open(catalog, &link.id, ROLE_DEBUGINFO, &supplement, err)) {
		if (err->kind == ERR_NOT_FOUND)
			error_set(err, ERR_BAD_INPUT,
				  "its dwz supplementary file %.400s, build id %s, is missing",
				  link.path, build_id_format(&link.id).text);
		return false;
	}
	if (supplement_is_needed(&supplement->image))
		return fail(err, ERR_BAD_INPUT, "its supplementary file %.400s has one of its own",
			    link.path);
	if (!debug_file_dwarf(supplement, catalog, &dwarf, err))
		return fail_within(err, "its supplementary file %.400s", link.path);
	if (!debug_file_keep(file, supplement, ROLE_DEBUGINFO, err))
		return false;
	file->supplement = supplement;
	dwarf_setalt(file->dwarf, dwarf);
	return true;
}

static void move_spool(struct spool *to, struct spool *from)
{
	spool_fini(to);
	*to = *from;
	*from = spool_in(to->scratch);
}

/* If any split unit can be read, libdw starts again, on an image that has it. */
static bool join_split_units(struct debug_file *file, struct catalog *catalog, struct error *err)
{
	SCOPED(spool_fini) struct spool joined = spool_in(&file->workspace->scratch);
	struct split_join join = { &file->identity, &file->dwarf_image,
				   file->dwarf,     &file->skeletons,
				   catalog,         file->workspace };

	if (!skeletons_init(&file->skeletons, file->dwarf, err) ||
	    (file->skeletons.count && !split_join_run(&join, &joined.writer, err)))
		return false;
	if (file->skeletons.unread == file->skeletons.count)
		return true;
	close_image(file);
	move_spool(&file->readable, &joined);
	if (!spool_seal(&file->readable, err) ||
	    !elf_image_init(&file->dwarf_image, file->readable.data, file->readable.size, err) ||
	    !start_libdw(file, err))
		return false;
	if (file->supplement)
		dwarf_setalt(file->dwarf, file->supplement->dwarf);
	return true;
}

static bool open_dwarf(struct debug_file *file, struct catalog *catalog, struct error *err)
{
	return open_image(file, err) && start_libdw(file, err) &&
	       join_supplement(file, catalog, err) && join_split_units(file, catalog, err);
}

bool debug_file_dwarf(struct debug_file *file, struct catalog *catalog, Dwarf **dwarf,
		      struct error *err)
{
	if (debug_file_is_index(file))
		return fail(err, ERR_UNSUPPORTED, "the index of %s holds no DWARF",
			    file->identity.name);
	if (!file->dwarf && !open_dwarf(file, catalog, err)) {
		close_dwarf(file);
		return fail_within(err, "%s has no usable DWARF", file->identity.name);
	}
	*dwarf = file->dwarf;
	return true;
}

void debug_file_drop_dwarf_pages(const struct debug_file *file)
{
	const struct elf_section *info = elf_find_section(&file->dwarf_image, ".debug_info");
	bool is_on_disk = file->writable.data ? !file->info_is_changed : file->readable.fd >= 0;
	uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);

	if (!is_on_disk || !info || !info->data || info->size < 2 * page)
		return;

	uint64_t skipped = align_up((uintptr_t)info->data, page) - (uintptr_t)info->data;
	madvise(info->data + skipped, (info->size - skipped) / page * page, MADV_DONTNEED);
}

bool debug_file_attachment(struct debug_file *file, const struct attachment_type *type,
			   struct catalog *catalog, void **out, struct error *err)
{
	ARRAY_FOREACH(each, &file->attachments)
		if (each->type == type) {
			*out = each->value;
			return true;
		}

	struct attachment made = { type, calloc(1, type->size) };
	if (!made.value)
		return fail_no_memory(err);
	if (!type->init(made.value, file, catalog, err) ||
	    !array_add(&file->attachments, err, made)) {
		attachment_fini(&made);
		return false;
	}
	*out = made.value;
	return true;
}
