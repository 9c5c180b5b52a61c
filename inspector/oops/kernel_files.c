#include "inspector/oops/kernel_files.h"

#include "base/text.h"
#include "inspector/file_index.h"
#include "inspector/oops/kernel_contents.h"

enum {
	FILES_MAX = 1024,
	WITNESSES_TRIED = 64,
};

/* All the entries that name a file in one way. */
struct named_file {
	const char *module; /* empty for vmlinux */
	struct build_id module_id;
	const struct logged_kernel *kernel; /* for its release and build id */
	size_t vmlinux;                     /* the same kernel's, among the named files */
	bool is_searched;
	struct build_list list;

	/* The modules of this name that came with the kernel which was last asked about. */
	struct build_id packaged_with;
	struct identity_array packaged;
};

static bool read_kernel_parameter(struct kernel_files *files, const struct query *query,
				  struct error *err)
{
	struct file_filter *given = &files->given;
	struct debug_file *kernel;
	struct build_id id;

	if (!query_build_id(query, "kernel", &id, err) ||
	    !catalog_open_indexed(query->catalog, &id, INDEX_ADDRESSES, &kernel, err))
		return err->kind == ERR_NOT_FOUND ? fail_within(err, "kernel") : false;

	const struct identity *identity = &kernel->identity;
	if (identity->relocatable)
		return fail(err, ERR_BAD_REQUEST,
			    "kernel: that is the build id of %s, not of a vmlinux", identity->name);
	if (*given->release && *identity->release && !text_equal(given->release, identity->release))
		return fail(err, ERR_BAD_REQUEST, "kernel: its release is %s, not %s",
			    identity->release, given->release);
	given->near = identity->build_id;
	TEXT_SET(given->arch, identity->arch.text);
	if (*identity->release)
		file_filter_set_release(given, identity->release);
	return true;
}

/* People often paste a trace without its heading; a module's build id still tells the kernel. */
static void find_witness(struct kernel_files *files, const struct kernel_log *log)
{
	const struct log_entry *all = log->entries.items;
	size_t count = log->entries.count, tried = 0;
	struct debug_file *module;
	struct error ignored;

	for (size_t i = 0; i < count && !files->witness && tried < WITNESSES_TRIED; i++) {
		if (!all[i].mention.module_id.size)
			continue;
		tried++;
		if (catalog_open_indexed(files->catalog, &all[i].mention.module_id, INDEX_ADDRESSES,
					 &module, &ignored) &&
		    *module->identity.release)
			files->witness = &module->identity;
	}
}

const char *kernel_files_release(const struct kernel_files *files,
				 const struct logged_kernel *kernel)
{
	return *files->given.release ? files->given.release
	       : *kernel->release    ? kernel->release
	       : files->witness      ? files->witness->release
				     : "";
}

static bool is_overridden(const struct kernel_files *files, const struct logged_kernel *kernel)
{
	return *kernel->release &&
	       !text_equal(kernel_files_release(files, kernel), kernel->release);
}

/* The build id of the vmlinux, if the parameters or the log give it; else it is empty. */
static struct build_id kernel_id(const struct kernel_files *files,
				 const struct logged_kernel *kernel)
{
	return files->given.near.size || is_overridden(files, kernel) ? files->given.near
								      : kernel->build_id;
}

static struct file_filter filter_for(const struct kernel_files *files,
				     const struct named_file *file)
{
	struct file_filter filter = files->given;

	filter.kinds = 1U << (*file->module ? KIND_MODULE : KIND_KERNEL);
	filter.near = kernel_id(files, file->kernel);
	TEXT_SET(filter.name, *file->module ? file->module : "vmlinux");
	file_filter_set_release(&filter, kernel_files_release(files, file->kernel));
	if (files->witness && text_equal(filter.release, files->witness->release)) {
		if (!filter.near.size)
			filter.near = files->witness->build_id;
		if (!*filter.arch)
			TEXT_SET(filter.arch, files->witness->arch.text);
	}
	return filter;
}

static bool is_same_name(const struct named_file *a, const struct named_file *b)
{
	return text_equal(a->module, b->module) && build_id_equal(&a->module_id, &b->module_id) &&
	       text_equal(a->kernel->release, b->kernel->release) &&
	       build_id_equal(&a->kernel->build_id, &b->kernel->build_id);
}

static bool find_named(struct kernel_files *files, struct named_file *file, size_t *index,
		       struct error *err)
{
	for (*index = 0; *index < files->named.count; ++*index)
		if (is_same_name(&files->named.items[*index], file))
			return true;
	if (files->named.count > FILES_MAX)
		return fail(err, ERR_TOO_LARGE, "the log names more files than the limit of %d",
			    FILES_MAX);
	file->list = (struct build_list){ files->catalog, files->log,
					  .filter = filter_for(files, file) };
	return array_add(&files->named, err, *file);
}

static bool add_entry(struct kernel_files *files, const struct log_entry *entry, struct error *err)
{
	struct named_file file = { "", .kernel = &entry->kernel };
	size_t index;

	if (!find_named(files, &file, &index, err))
		return false;
	file.vmlinux = index;
	file.module = entry->mention.module;
	file.module_id = entry->mention.module_id;
	return (!*file.module || find_named(files, &file, &index, err)) &&
	       array_add(&files->named.items[index].list.entries, err, entry) &&
	       array_add(&files->file_of_entry, err, (uint32_t)index);
}

bool kernel_files_init(struct kernel_files *files, const struct query *query,
		       const struct kernel_log *log, struct error *err)
{
	*files = (struct kernel_files){ query->catalog, log };
	file_filter_set_release(&files->given, query_parameter(query, "release") ?: "");
	TEXT_SET(files->given.arch, query_parameter(query, "arch") ?: "");
	find_witness(files, log);
	if (query_parameter(query, "kernel") && !read_kernel_parameter(files, query, err))
		return false;
	ARRAY_FOREACH(entry, &log->entries)
		if (!add_entry(files, entry, err))
			return false;
	return true;
}

void kernel_files_fini(struct kernel_files *files)
{
	ARRAY_FOREACH(file, &files->named) {
		build_list_fini(&file->list);
		array_fini(&file->packaged);
	}
	array_fini(&files->named);
	array_fini(&files->file_of_entry);
}

static bool search(const struct kernel_files *files, struct named_file *file, struct error *err)
{
	struct build_id id = *file->module ? file->module_id : kernel_id(files, file->kernel);
	bool is_logged = *file->module || build_id_equal(&id, &file->kernel->build_id);

	if (file->is_searched)
		return true;
	file->is_searched = true;
	return id.size ? build_list_add_id(&file->list, &id,
					   is_logged ? TIE_LOGGED_ID : TIE_GIVEN_ID, err)
		       : build_list_search(&file->list, err);
}

static struct named_file *named_by(const struct kernel_files *files, const struct log_entry *entry)
{
	return &files->named.items[files->file_of_entry.items[entry - files->log->entries.items]];
}

/* The vmlinux under a module's entry, or NULL unless there is just one. */
static bool find_vmlinux(struct kernel_files *files, const struct log_entry *entry,
			 const struct build **vmlinux, struct error *err)
{
	struct named_file *file = &files->named.items[named_by(files, entry)->vmlinux];

	if (!search(files, file, err))
		return false;

	struct build_choice choice = build_choice_for(&file->list, entry);
	*vmlinux = choice.count == 1 ? choice.builds[0] : NULL;
	return true;
}

/* Of a module's builds that fit, prefers one that came with the vmlinux which the log chose. */
static bool prefer_packaged(struct kernel_files *files, const struct log_entry *entry,
			    struct build_choice *choice, struct error *err)
{
	struct named_file *file = named_by(files, entry);
	struct file_filter filter = file->list.filter;
	const struct build *vmlinux;
	struct error ignored;

	if (!find_vmlinux(files, entry, &vmlinux, err))
		return false;
	if (!vmlinux || !build_evidence_check_banner(&vmlinux->evidence, entry, &ignored))
		return true;
	filter.near = vmlinux->identity.build_id;
	if (!build_id_equal(&file->packaged_with, &filter.near)) {
		file->packaged_with = filter.near;
		file->packaged.count = 0;
		if (!files->catalog->find(files->catalog, &filter, &file->packaged, &ignored))
			file->packaged.count = 0;
	}
	build_choice_narrow(choice, &file->packaged);
	return true;
}

static void explain_absence(const struct kernel_files *files, const struct named_file *file,
			    const struct build_choice *choice, struct error *missing)
{
	bool has_one_kernel = files->named.items[file->vmlinux].list.builds.count < 2;
	struct identity tied[BUILDS_MAX];

	*missing = file->list.missing;
	for (size_t i = 0; i < choice->count; i++)
		tied[i] = choice->builds[i]->identity;
	if (choice->count)
		catalog_explain_matches(&file->list.filter,
					&(struct identity_array){ tied, choice->count }, missing);
	if (missing->kind == ERR_CONFLICT)
		error_prefix(missing, "%s",
			     !*file->list.filter.release ? "give `release`, as the log has none"
			     : *file->module && has_one_kernel
				     ? "nothing in the log tells the builds apart"
				     : "give `kernel`");
}

bool kernel_files_find(struct kernel_files *files, const struct log_entry *entry,
		       struct kernel_file *file, struct error *err)
{
	struct named_file *named = named_by(files, entry);
	struct build_choice *choice = &file->choice;

	if (!search(files, named, err))
		return false;
	file->sought = &named->list.filter;
	*choice = build_choice_for(&named->list, entry);
	if (choice->count > 1 && *named->module && !prefer_packaged(files, entry, choice, err))
		return false;
	file->build =
		choice->count == 1 && choice->builds[0]->resolver.file ? choice->builds[0] : NULL;
	if (choice->count != 1)
		explain_absence(files, named, choice, &file->missing);
	else if (!file->build)
		file->missing = choice->builds[0]->problem;
	return true;
}

static void warn_of_parameters(const struct kernel_files *files, const struct logged_kernel *kernel,
			       cJSON *result)
{
	const struct build_id *given = &files->given.near;
	const struct build_id *logged = &kernel->build_id;

	if (is_overridden(files, kernel))
		result_warn(result, "the log is of the release %s, but `%s` asks for %s",
			    kernel->release, given->size ? "kernel" : "release",
			    files->given.release);
	else if (given->size && logged->size && !printed_id_matches(logged, given))
		result_warn(result, "the log is of the build %s, but `kernel` asks for %s",
			    build_id_format(logged).text, build_id_format(given).text);
}

bool kernel_files_warn(struct kernel_files *files, const struct log_entry *entry,
		       const struct build *build, cJSON *result, struct error *err)
{
	const struct named_file *file = named_by(files, entry);
	const struct build *vmlinux = NULL;
	struct error cause;

	if (build->tie == TIE_LOGGED_ID)
		return true;
	warn_of_parameters(files, &entry->kernel, result);
	build_choice_warn(&file->list, build, entry, result);

	/* A module has no banner, but one that was built with its kernel shares that one's fault.
	 */
	if (*file->module && files->named.items[file->vmlinux].list.entries.count &&
	    !is_overridden(files, &entry->kernel) && !find_vmlinux(files, entry, &vmlinux, err))
		return false;
	if (vmlinux && !build_evidence_check_banner(&vmlinux->evidence, entry, &cause) &&
	    kernel_contents_in_tree(&build->resolver))
		result_warn(result, "%s", cause.message);
	return true;
}
