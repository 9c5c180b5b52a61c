#include "indexer/package/scan.h"

#include <inttypes.h>

#include "elf/boot_image.h"
#include "elf/module_file.h"
#include "elf/relocations.h"
#include "indexer/archive_names.h"
#include "indexer/digest.h"
#include "indexer/package/dwo_ids.h"
#include "indexer/package/left_out.h"
#include "indexer/package/provenance.h"
#include "indexer/package/walk.h"
#include "indexer/scan_records.h"
#include "inspector/split/contents.h"

/* How many of the files that it leaves out one package may list by name. */
enum {
	LEFT_OUT_LISTED_MAX = 20
};

struct scan {
	struct preparer *preparer;
	struct scan_output *output;
	struct walk_budget budget;
	uint64_t key_namespace;
	uint64_t plain_budget;
	uint32_t last_number;
	uint64_t left_out;
	bool loose;
};

/* An archive in the package, or the package itself. */
struct container {
	uint32_t number;
	unsigned depth;
};

static bool scan_archive(struct scan *scan, struct region archive, struct container container,
			 struct error *err);

static bool report_problem(struct scan *scan, enum scan_record_type type, const char *name,
			   const char *reason, struct error *err)
{
	struct scan_record problem = { .type = type,
				       .name = scan->loose ? "" : name,
				       .detail = reason };

	return scan_record_write(&problem, scan->output->records, err);
}

/* With no `reason`, the file is an ordinary one. */
static bool report_left_out(struct scan *scan, const char *name, const char *reason,
			    struct error *err)
{
	return !reason || ++scan->left_out > LEFT_OUT_LISTED_MAX ||
	       report_problem(scan, RECORD_WARNING, name, reason, err);
}

static bool report_unlisted(struct scan *scan, struct error *err)
{
	struct error rest;

	if (scan->left_out <= LEFT_OUT_LISTED_MAX)
		return true;
	error_set(&rest, ERR_LIMIT,
		  "files that look like debuginfo and are left out: %" PRIu64
		  ", of which the first %d are listed",
		  scan->left_out, LEFT_OUT_LISTED_MAX);
	return report_problem(scan, RECORD_WARNING, "", rest.message, err);
}

static uint64_t count_debug_relocations(const struct elf_image *image)
{
	struct elf_relocations table;
	struct error ignored;
	uint64_t count = 0;

	for (uint32_t i = 1; i < image->section_count; i++)
		if (elf_relocates_debug(image, &image->sections[i]) &&
		    elf_relocations_open(image, &image->sections[i], &table, &ignored))
			count += table.count;
	return count;
}

static enum encoding choose_encoding(struct scan *scan, uint64_t size)
{
	if (size > scan->plain_budget)
		return ENCODING_ZSTD;
	scan->plain_budget -= size;
	return ENCODING_PLAIN;
}

/* Stores the view that clients are likely to ask for, if it is wanted, and fills `report`. */
static bool relocate_and_store(struct scan *scan, struct elf_image *image,
			       const struct scan_record *found, struct relocation_report *report,
			       struct error *err)
{
	const struct identity *identity = &found->elf.identity;
	struct preparer *preparer = scan->preparer;
	struct variant likely = { .view = view_likely(identity) };
	struct store_key key = store_key_of(&found->member, &likely);
	bool wanted = false;

	/* A loose executable costs nothing to unpack, so storing it now would save nothing. */
	if ((identity->debug_grade || !scan->loose || found->member.form == MEMBER_PACKED) &&
	    !preparer->port->wants(preparer->port, &key, &wanted, err))
		return false;
	if (wanted && !prepare_view(preparer, likely.view, NULL, &key,
				    choose_encoding(scan, image->size), report, err))
		return false;
	if (!identity->debug_grade || (wanted && likely.view == VIEW_PORTABLE))
		return true;
	return view_write(image, VIEW_PORTABLE, NULL, preparer->workspace, NULL, report, err);
}

/* A file with a build id gets its own record later, and is served whatever becomes of this. */
static bool examine_split(struct scan *scan, const struct scan_record *found, struct error *err)
{
	struct writer *records = scan->output->records;
	bool has_id = found->elf.identity.build_id.size;

	if (dwo_ids_report(scan->preparer, &found->member, !has_id && !scan->loose, records, err))
		return has_id || scan_record_write(found, records, err);
	return has_id && !error_is_transient(err) &&
	       report_problem(scan, RECORD_WARNING, found->name, err->message, err);
}

/* Completes `found` for the ELF file in the preparer's spool. */
static bool examine_elf(struct scan *scan, enum file_format format, struct scan_record *found,
			struct error *err)
{
	SCOPED(elf_image_fini) struct elf_image image = { 0 };
	struct identity *identity = &found->elf.identity;
	struct relocation_report report = { 0 };
	struct spool *file = &scan->preparer->file;

	if (!elf_image_init(&image, file->data, file->size, err))
		return false;
	identity_read(&image, found->name, identity);
	if (split_contents_detect(&image) && !examine_split(scan, found, err))
		return false;
	if (!identity->build_id.size)
		return report_left_out(scan, found->name,
				       left_out_elf_reason(found->name, identity), err);
	if (!identity->debug_grade && !identity->code_grade)
		return true;
	if (format == FORMAT_BOOT_IMAGE && identity->code_grade)
		identity->code_grade = CODE_BOOT_IMAGE;
	found->type = RECORD_ELF;

	uint64_t relocations = count_debug_relocations(&image);
	if (relocate_and_store(scan, &image, found, &report, err)) {
		found->elf.relocations = report.counts;
		return !*report.first_unsupported ||
		       report_problem(scan, RECORD_WARNING, found->name, report.first_unsupported,
				      err);
	}
	if (error_is_transient(err))
		return false;
	/* A file that cannot be relocated is served as it is, unless a limit was the cause. */
	found->elf.relocations.unsupported = relocations;
	identity->portable_differs = err->kind == ERR_LIMIT;
	error_prefix(err, "cannot relocate");
	return report_problem(scan, RECORD_PROBLEM, found->name, err->message, err);
}

/* Its members follow its own record, so that a parent is always known first. */
static bool examine_nested(struct scan *scan, struct reader *in, struct scan_record *found,
			   unsigned depth, struct error *err)
{
	const struct workspace *workspace = scan->preparer->workspace;
	SCOPED(spool_fini) struct spool archive = spool_in(&workspace->scratch);
	struct region region;

	if (depth > workspace->limits.archive_depth)
		return fail(err, ERR_LIMIT, "is nested deeper than --max-archive-depth");
	if (!module_file_load(in, found->member.packed_size, false, &workspace->limits, &archive,
			      err))
		return false;
	found->member.form = MEMBER_ARCHIVE;
	found->member.content = content_of_bytes(spool_bytes(&archive));
	if (!spool_take_file(&archive, &region, err))
		return false;

	AUTO_CLOSE int fd = region.fd;
	return scan_record_write(found, scan->output->records, err) &&
	       scan_archive(scan, (struct region){ fd, 0, region.size },
			    (struct container){ found->member.number, depth }, err);
}

/* Its build id leads to the debug package, where a repository has one. */
static bool report_raw_kernel(struct scan *scan, const char *name, struct error *err)
{
	struct scan_record found = { RECORD_RAW_KERNEL, name, .elf.identity.kind = KIND_KERNEL };
	struct bytes raw = spool_bytes(&scan->preparer->file);
	struct identity *identity = &found.elf.identity;

	if (!boot_image_find_build_id(raw, &identity->build_id))
		return true;
	boot_image_find_release(raw, identity->release, sizeof identity->release);
	return scan_record_write(&found, scan->output->records, err);
}

static bool load_and_examine_elf(struct scan *scan, struct reader *in, enum file_format format,
				 struct scan_record *found, struct error *err)
{
	struct member *member = &found->member;
	struct spool *file = &scan->preparer->file;
	bool is_packed = member->form == MEMBER_PACKED;
	bool is_loaded = module_file_load(in, member->packed_size, is_packed,
					  &scan->preparer->workspace->limits, file, err);

	if (is_packed && !scan->loose && !walk_budget_spend(&scan->budget, file->size, err))
		return false;
	if (!is_loaded)
		return err->kind == ERR_UNSUPPORTED &&
		       report_left_out(scan, found->name, err->message, err) &&
		       report_raw_kernel(scan, found->name, err);
	if (format == FORMAT_BOOT_IMAGE && !elf_has_magic(spool_bytes(file)))
		return report_left_out(scan, found->name, RAW_KERNEL_REASON, err);
	member->content = content_of_bytes(spool_bytes(file));
	return examine_elf(scan, format, found, err) &&
	       (found->type != RECORD_ELF || scan_record_write(found, scan->output->records, err));
}

/* Trying to read a damaged file is what finds the reason to report. */
static bool may_be_archive(enum file_format format)
{
	return format == FORMAT_ARCHIVE || format == FORMAT_DAMAGED;
}

static bool may_be_packed_elf(enum file_format format, const char *name)
{
	/* A manual's tutor.ko.gz is in Korean. */
	return format == FORMAT_ELF || format == FORMAT_BOOT_IMAGE ||
	       (format == FORMAT_DAMAGED && name_promises_elf(name)) ||
	       (module_file_is_named_compressed(name) && !strstr(name, "/usr/share/"));
}

static bool examine(struct scan *scan, struct reader *in, struct scan_record *found, unsigned depth,
		    struct error *err)
{
	SCOPED(format_probe_fini) struct format_probe probe = { 0 };
	struct member *member = &found->member;
	const char *name = found->name;
	struct peeking_reader peeked;

	member->key_namespace = scan->key_namespace;
	if (!peeking_reader_init(&peeked, in, err))
		return false;
	if (elf_has_magic(peeked.head))
		return load_and_examine_elf(scan, &peeked.reader, FORMAT_ELF, found, err);
	if (!scan->loose && name_is_archive(name))
		return examine_nested(scan, &peeked.reader, found, depth + 1, err);
	if (!format_probe_init(&probe, &peeked.reader, err))
		return false;
	if (!scan->loose && name_is_image_blob(name) && may_be_archive(probe.format))
		return examine_nested(scan, &probe.reader, found, depth + 1, err);
	if (probe.format == FORMAT_OTHER && name_promises_boot_image(name, member->packed_size))
		probe.format = FORMAT_BOOT_IMAGE;
	if (may_be_packed_elf(probe.format, name)) {
		member->form = MEMBER_PACKED;
		return load_and_examine_elf(scan, &probe.reader, probe.format, found, err);
	}
	if (!report_left_out(scan, name, left_out_file_reason(name, probe.format), err))
		return false;
	/* Any other member may be asked for as a source. */
	return scan->loose || (content_of_stream(&probe.reader, &member->content, err) &&
			       scan_record_write(found, scan->output->records, err));
}

/* tar keeps a linked file's bytes with its first name, and cpio with its last. */
static bool report_link(struct scan *scan, const struct walk_entry *entry, uint32_t parent,
			struct error *err)
{
	struct scan_record link = {
		.type = RECORD_LINK,
		.name = entry->size ? entry->link_target : entry->name,
		.detail = entry->size ? entry->name : entry->link_target,
		.member = { .number = ++scan->last_number, .parent = parent },
	};

	return scan_record_write(&link, scan->output->records, err);
}

static bool scan_entry(struct scan *scan, const struct walk *walk, const struct walk_entry *entry,
		       struct container container, struct error *err)
{
	if (entry->link_target && !report_link(scan, entry, container.number, err))
		return false;
	if (entry->bytes_elsewhere)
		return true;

	struct scan_record found = {
		.type = RECORD_FILE,
		.name = entry->name,
		.member = {
			.number = ++scan->last_number,
			.parent = container.number,
			.position = entry->position,
			.offset = entry->offset,
			.packed_size = entry->size,
			.mtime = entry->mtime,
		},
	};
	if (examine(scan, entry->contents, &found, container.depth, err))
		return true;
	if (walk_is_broken(walk) || error_is_transient(err) ||
	    !walk_budget_spend(&scan->budget, 0, err))
		return fail_within(err, "%s", entry->name);
	return report_problem(scan, RECORD_PROBLEM, entry->name, err->message, err);
}

static bool scan_archive(struct scan *scan, struct region archive, struct container container,
			 struct error *err)
{
	AUTO(walk_free) struct walk *walk = NULL;
	struct scan_output *output = scan->output;
	struct walk_entry entry;

	if (!walk_new(archive, scan->preparer->threads, &scan->budget, &walk, err))
		return false;
	while (walk_next(walk, &entry, err)) {
		if (!entry.name)
			return true;
		if (!scan_entry(scan, walk, &entry, container, err))
			return false;
		if (!container.depth && output->progress &&
		    !output->progress(output, walk_progress(walk), err))
			return false;
	}
	return false;
}

/* A package that cannot say is still worth its files, if it has any. */
static bool report_provenance(struct scan *scan, const struct scan_input *input, bool has_files,
			      struct error *err)
{
	struct provenance provenance;

	if (!provenance_read(input->region, input->path, &provenance, err))
		return has_files && !error_is_transient(err);

	struct scan_record found = {
		.type = provenance.holds_sources ? RECORD_SOURCES_OF : RECORD_BUILT_FROM,
		.name = provenance.name,
		.detail = provenance.version,
	};
	return !*provenance.name || scan_record_write(&found, scan->output->records, err);
}

bool scan_package(const struct scan_input *input, struct preparer *preparer,
		  struct scan_output *output, struct error *err)
{
	struct scan scan = {
		.preparer = preparer,
		.output = output,
		.budget.limits = &preparer->workspace->limits,
		.key_namespace = input->key_namespace,
		.plain_budget = input->plain_budget,
		.loose = input->loose,
	};
	enum file_format format = FORMAT_ARCHIVE;

	if (!input->loose && provenance_is_all_it_has(input->region, input->path))
		return report_provenance(&scan, input, false, err);
	if (!input->loose && input->may_be_loose && !file_format_of(input->region, &format, err))
		return false;
	scan.loose |= !may_be_archive(format);
	if (!scan.loose)
		return scan_archive(&scan, input->region, (struct container){ 0 }, err) &&
		       report_unlisted(&scan, err) && report_provenance(&scan, input, true, err);

	struct region_reader in = region_reader_over(input->region);
	struct scan_record found = {
		.type = RECORD_FILE,
		.name = input->path,
		.member = { .number = 1, .packed_size = input->region.size, .mtime = input->mtime },
	};
	return examine(&scan, &in.reader, &found, 0, err);
}
