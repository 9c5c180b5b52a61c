#include "inspector/oops/kernel_files.h"

#include "base/text.h"

enum {
	FILES_MAX = 1024,
	WITNESSES_TRIED = 64,
};

static bool read_kernel_parameter(struct kernel_files *files, const struct query *query,
				  struct error *err)
{
	struct file_filter *given = &files->given;
	struct debug_file *kernel;

	if (!query_open(query, "kernel", ROLE_DEBUGINFO, &kernel, err))
		return err->kind == ERR_NOT_FOUND ? fail_within(err, "kernel") : false;

	const struct identity *identity = &kernel->identity;
	if (identity->relocatable)
		return fail(err, ERR_BAD_REQUEST,
			    "kernel: that is the build id of %s, not of a vmlinux", identity->name);
	if (*given->release && *identity->release && !text_equal(given->release, identity->release))
		return fail(err, ERR_BAD_REQUEST, "kernel: its release is %s, not %s",
			    identity->release, given->release);
	given->near = identity->build_id;
	text_copy(given->arch, sizeof given->arch, identity->arch.text, SIZE_MAX);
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
		if (catalog_open_either(files->catalog, &all[i].mention.module_id, ROLE_DEBUGINFO,
					&module, &ignored) &&
		    *module->identity.release)
			files->witness = &module->identity;
	}
}

bool kernel_files_init(struct kernel_files *files, const struct query *query,
		       const struct kernel_log *log, struct error *err)
{
	*files = (struct kernel_files){ query->catalog };
	file_filter_set_release(&files->given, query_parameter(query, "release") ?: "");
	text_copy(files->given.arch, sizeof files->given.arch, query_parameter(query, "arch") ?: "",
		  SIZE_MAX);
	find_witness(files, log);
	return !query_parameter(query, "kernel") || read_kernel_parameter(files, query, err);
}

void kernel_files_fini(struct kernel_files *files)
{
	array_fini(&files->known);
}

const char *kernel_files_release(const struct kernel_files *files,
				 const struct logged_kernel *kernel)
{
	return *files->given.release ? files->given.release
	       : *kernel->release    ? kernel->release
	       : files->witness      ? files->witness->release
				     : "";
}

/* The build id of the vmlinux, if the parameters or the log give it; else it is empty. */
static struct build_id kernel_id(const struct kernel_files *files,
				 const struct logged_kernel *kernel)
{
	bool overridden = !text_equal(kernel_files_release(files, kernel), kernel->release);

	return files->given.near.size || overridden ? files->given.near : kernel->build_id;
}

static const char *name_of(const struct kernel_file *file)
{
	return *file->module ? file->module : "vmlinux";
}

static bool find_by_name(const struct kernel_files *files, struct kernel_file *file,
			 struct identity *found, struct error *err)
{
	struct file_filter filter = files->given;
	struct error ignored;

	filter.kinds = 1U << (*file->module ? KIND_MODULE : KIND_KERNEL);
	filter.near = kernel_id(files, &file->kernel);
	text_copy(filter.name, sizeof filter.name, name_of(file), SIZE_MAX);
	file_filter_set_release(&filter, kernel_files_release(files, &file->kernel));
	if (files->witness && text_equal(filter.release, files->witness->release)) {
		if (!filter.near.size)
			filter.near = files->witness->build_id;
		if (!*filter.arch)
			text_copy(filter.arch, sizeof filter.arch, files->witness->arch.text,
				  SIZE_MAX);
	}
	file->assumed = !*filter.release;
	if (catalog_find_one(files->catalog, &filter, found, err))
		return true;
	if (err->kind == ERR_CONFLICT)
		return fail_within(err, "%s",
				   file->assumed ? "give `release`, as the log has none"
						 : "give `kernel`");

	/* A debug file that was split from its code may not know its own release. */
	*filter.release = 0;
	file->assumed = true;
	return err->kind == ERR_NOT_FOUND &&
	       catalog_find_one(files->catalog, &filter, found, &ignored) && !*found->release;
}

static void open_file(const struct kernel_files *files, struct kernel_file *file)
{
	struct identity found = { *file->module ? file->module_id
						: kernel_id(files, &file->kernel) };
	struct debug_file *opened;

	if (!found.build_id.size && !find_by_name(files, file, &found, &file->missing))
		return;
	if (catalog_open_either(files->catalog, &found.build_id, ROLE_DEBUGINFO, &opened,
				&file->missing)) {
		file->resolver = (struct resolver){ opened, files->catalog };
		return;
	}
	error_prefix(&file->missing, "%s", name_of(file));

	/* A server that knows the kernel only by its release fetches it now, and has us run again.
	 */
	struct kernel_file by_name = *file;
	find_by_name(files, &by_name, &found, &by_name.missing);
}

static bool is_file_of(const struct kernel_file *file, const struct log_entry *entry)
{
	return text_equal(file->module, entry->mention.module) &&
	       build_id_equal(&file->module_id, &entry->mention.module_id) &&
	       text_equal(file->kernel.release, entry->kernel.release) &&
	       build_id_equal(&file->kernel.build_id, &entry->kernel.build_id);
}

bool kernel_files_find(struct kernel_files *files, const struct log_entry *entry,
		       struct kernel_file **file, struct error *err)
{
	size_t count = files->known.count;

	for (size_t i = 0; i < count; i++) {
		*file = &files->known.items[i];
		if (is_file_of(*file, entry))
			return true;
	}
	if (count == FILES_MAX)
		return fail(err, ERR_TOO_LARGE, "the log names more files than the limit of %d",
			    FILES_MAX);
	*file = array_extend(&files->known, 1);
	if (!*file)
		return fail_no_memory(err);
	**file = (struct kernel_file){ .module_id = entry->mention.module_id,
				       .kernel = entry->kernel };
	text_copy((*file)->module, sizeof(*file)->module, entry->mention.module, SIZE_MAX);
	open_file(files, *file);
	return true;
}
