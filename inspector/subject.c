#include "inspector/subject.h"

#include <gelf.h>

#include "base/text.h"
#include "inspector/catalog.h"
#include "inspector/dwarf/supplement.h"
#include "relocator/elf_writer.h"
#include "relocator/inflate.h"
#include "relocator/view.h"

struct attachment {
	const struct attachment_type *type;
	void *value;
};

static const struct layout subject_layout = { .base = SUBJECT_BASE };

bool subject_new(int fd, uint64_t size, const struct identity *identity,
		 const struct workspace *workspace, struct subject **out, struct error *err)
{
	AUTO(subject_release) struct subject *subject = malloc(sizeof *subject);

	if (!subject) {
		close(fd);
		return fail_no_memory(err);
	}
	*subject = (struct subject){
		.identity = *identity,
		.holders = 1,
		.workspace = workspace,
		.readable = spool_in(&workspace->scratch),
		.fd = fd,
	};
	if (!mapping_init(&subject->file, fd, size, false, err) ||
	    !elf_image_init(&subject->image, subject->file.data, subject->file.size, err))
		return false;
	if (subject->image.type == ET_REL && !layout_apply(&subject_layout, &subject->image, err))
		return fail(err, ERR_BAD_INPUT, "its sections do not fit in the address space");
	*out = TAKE(subject);
	return true;
}

struct subject *subject_hold(struct subject *subject)
{
	subject->holders++;
	return subject;
}

static void close_dwarf(struct subject *subject)
{
	dwarf_end(TAKE(subject->dwarf));
	elf_end(TAKE(subject->elf));
	subject_release(TAKE(subject->supplement));
	elf_image_fini(&subject->dwarf_image);
	mapping_fini(&subject->writable);
	spool_reset(&subject->readable);
}

void subject_release(struct subject *subject)
{
	if (!subject || --subject->holders)
		return;
	/* Backwards, as a later one may use an earlier one. */
	for (size_t i = BUFFER_COUNT(&subject->attachments, struct attachment); i-- > 0;) {
		const struct attachment *attachment =
			&BUFFER_ITEMS(&subject->attachments, struct attachment)[i];

		attachment->type->destroy(attachment->value);
	}
	buffer_fini(&subject->attachments);
	close_dwarf(subject);
	spool_fini(&subject->readable);
	elf_image_fini(&subject->image);
	mapping_fini(&subject->file);
	fd_close(&subject->fd);
	free(subject);
}

/* libdw applies no relocations, and that of Debian 12 silently drops zstd sections. */
static bool make_readable(struct subject *subject, struct elf_image *copy, struct error *err)
{
	const struct workspace *workspace = subject->workspace;
	SCOPED(spool_fini) struct spool inflated = spool_in(&workspace->scratch);
	struct writer *out = &subject->readable.writer;
	struct relocation_report report;

	if (copy->type == ET_REL)
		return view_write(copy, VIEW_LINKED, &subject_layout, workspace, out, &report, err);
	return elf_check_no_overlap(copy, err) &&
	       image_inflate(copy, &workspace->limits, &inflated, err) &&
	       elf_write(copy, NULL, 0, out, err);
}

/* libdw 0.188 follows a string past the end of its section. */
static bool check_strings(const struct elf_image *image, struct error *err)
{
	for (uint32_t i = 1; i < image->section_count; i++) {
		const struct elf_section *section = &image->sections[i];
		bool holds_strings = strstr(section->name, "debug_line_str") ||
				     (strstr(section->name, "debug_str") &&
				      !strstr(section->name, "debug_str_offsets"));

		if (holds_strings && section->data && section->size && !elf_string(section, 0))
			return fail(err, ERR_BAD_INPUT, "%s: its last string has no end",
				    section->name);
	}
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

static bool open_elf(struct subject *subject, struct error *err)
{
	struct elf_image *image = &subject->dwarf_image;
	struct mapping *writable = &subject->writable;
	struct spool *readable = &subject->readable;

	if (!mapping_init(writable, subject->fd, subject->file.size, true, err) ||
	    !elf_image_init(image, writable->data, writable->size, err))
		return false;
	admit_strings_alone(image);
	if (image->type == ET_REL || image_needs_inflating(image)) {
		if (!make_readable(subject, image, err) || !spool_seal(readable, err))
			return false;
		elf_image_fini(image);
		mapping_fini(writable);
		if (!elf_image_init(image, readable->data, readable->size, err))
			return false;
	}
	if (!check_strings(image, err))
		return false;
	elf_version(EV_CURRENT);
	subject->elf = elf_memory((char *)image->data, image->size);
	return subject->elf || fail(err, ERR_BAD_INPUT, "libelf: %s", elf_errmsg(-1));
}

/* Done before any DIE is read, as libdw would otherwise open whatever path the file names. */
static bool join_supplement(struct subject *subject, struct catalog *catalog, struct error *err)
{
	struct supplement_link link;
	struct subject *supplement;
	Dwarf *dwarf;

	if (!supplement_is_needed(&subject->dwarf_image))
		return true;
	if (!supplement_link_read(&subject->dwarf_image, &link, err))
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
	if (!subject_dwarf(supplement, catalog, &dwarf, err))
		return fail_within(err, "its supplementary file %.400s", link.path);
	subject->supplement = subject_hold(supplement);
	dwarf_setalt(subject->dwarf, dwarf);
	return true;
}

static bool open_dwarf(struct subject *subject, struct catalog *catalog, struct error *err)
{
	if (!open_elf(subject, err))
		return false;
	subject->dwarf = dwarf_begin_elf(subject->elf, DWARF_C_READ, NULL);
	if (!subject->dwarf)
		return fail(err, ERR_BAD_INPUT, "%s", dwarf_errmsg(-1));
	return join_supplement(subject, catalog, err);
}

bool subject_dwarf(struct subject *subject, struct catalog *catalog, Dwarf **dwarf,
		   struct error *err)
{
	if (!subject->dwarf && !open_dwarf(subject, catalog, err)) {
		close_dwarf(subject);
		return fail_within(err, "%s has no usable DWARF", subject->identity.name);
	}
	*dwarf = subject->dwarf;
	return true;
}

bool subject_attachment(struct subject *subject, const struct attachment_type *type,
			struct catalog *catalog, void **out, struct error *err)
{
	for (size_t i = 0; i < BUFFER_COUNT(&subject->attachments, struct attachment); i++)
		if (BUFFER_ITEMS(&subject->attachments, struct attachment)[i].type == type) {
			*out = BUFFER_ITEMS(&subject->attachments, struct attachment)[i].value;
			return true;
		}
	if (!type->build(subject, catalog, out, err))
		return false;
	buffer_append(&subject->attachments, &(struct attachment){ type, *out },
		      sizeof(struct attachment));
	if (!subject->attachments.failed)
		return true;
	type->destroy(*out);
	return fail_no_memory(err);
}
