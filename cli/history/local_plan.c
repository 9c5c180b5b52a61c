#include "cli/history/local_plan.h"

#include "base/log.h"
#include "base/text.h"
#include "inspector/history/candidates.h"

struct planner {
	struct local_files *local;
	const struct history_request *request;
	struct history_kernel *kernel; /* the one in hand */
};

static bool holds_text(const struct elf_image *image, const char *text)
{
	return memmem(image->data, image->size, text, strlen(text) + 1) != NULL;
}

/* Far quicker than to read the DWARF. A name may be compressed, qualified, or in another file. */
static bool may_have_name(const struct elf_image *image, const char *name)
{
	for (uint32_t i = 0; i < image->section_count; i++) {
		const struct elf_section *section = &image->sections[i];

		if (section->flags & SHF_COMPRESSED || text_starts_with(section->name, ".zdebug") ||
		    text_lists_word(".gnu_debugaltlink .debug_sup", section->name))
			return true;
	}
	return strchr(name, ':') || holds_text(image, name) || holds_text(image, ".dwo");
}

static bool has_name(struct planner *planner, struct debug_file *file, bool *has, struct error *err)
{
	SCOPED(candidates_fini) struct candidate_array found = { 0 };

	*has = false;
	if (may_have_name(&file->image, planner->request->name) &&
	    !candidates_find(planner->request, &planner->local->catalog, file, file, &found, err))
		return false;
	*has = found.count;
	return true;
}

static bool take_module(void *context, struct debug_file *file)
{
	struct planner *planner = context;
	uint8_t count = planner->kernel->module_count;
	struct error err;
	bool has;

	if (!has_name(planner, file, &has, &err)) {
		log_line(LOG_WARNING, "%s: %s", file->identity.name, err.message);
		planner->kernel->has_unread_modules = true;
	}
	planner->kernel->has_unread_modules |= file->skeletons.unread != 0;
	if (has)
		history_kernel_add_module(planner->kernel, &file->identity.build_id);
	return planner->kernel->module_count > count;
}

static bool add_modules(struct planner *planner, struct error *err)
{
	struct history_kernel *kernel = planner->kernel;
	struct file_filter filter =
		history_request_modules(planner->request, kernel->release, kernel->arch.text);
	struct catalog *catalog = &planner->local->catalog;
	AUTO_ARRAY struct identity_array modules = { 0 };
	struct debug_file *vmlinux;
	bool is_in_vmlinux = false;

	/* The query reports a vmlinux that cannot be read. */
	if (!planner->request->module && kernel->has_dwarf &&
	    (!catalog->open(catalog, &kernel->build_id, ROLE_DEBUGINFO, &vmlinux, err) ||
	     !has_name(planner, vmlinux, &is_in_vmlinux, err) || is_in_vmlinux)) {
		kernel->module_omission = OMISSION_NEEDLESS;
		return true;
	}
	if (!local_files_find_all(planner->local, &filter, &modules, err))
		return false;
	ARRAY_FOREACH(each, &modules)
		if (each->debug_grade != DEBUG_FULL && planner->request->module)
			kernel->module_omission = OMISSION_NO_DWARF;
	return local_files_sift(planner->local, &filter, take_module, planner, err);
}

static bool has_kernel_of(const struct history_kernel_array *kernels, const struct identity *module)
{
	ARRAY_FOREACH(each, kernels)
		if (text_equal(each->release, module->release) &&
		    text_equal(each->arch.text, module->arch.text))
			return true;
	return false;
}

/* One for each vmlinux. If there is none, one for each release and CPU of the modules. */
static bool list_kernels(struct local_files *local, struct history_kernel_array *kernels,
			 struct error *err)
{
	AUTO_ARRAY struct identity_array files = { 0 };

	if (!local_files_find_all(local, &(struct file_filter){ .kinds = 1U << KIND_KERNEL },
				  &files, err) ||
	    (!files.count &&
	     !local_files_find_all(local, &(struct file_filter){ .kinds = 1U << KIND_MODULE },
				   &files, err)))
		return false;
	ARRAY_FOREACH(file, &files) {
		struct history_kernel kernel = { .arch = file->arch };

		memcpy(kernel.release, file->release, sizeof kernel.release);
		if (file->kind == KIND_KERNEL) {
			kernel.build_id = file->build_id;
			kernel.has_dwarf = file->debug_grade == DEBUG_FULL;
		}
		if (!*file->release)
			log_line(LOG_WARNING, "%s is left out: it does not say its release",
				 file->name);
		else if (file->kind == KIND_KERNEL || !has_kernel_of(kernels, file))
			array_push(kernels, kernel);
	}
	return array_check(kernels, err) &&
	       (kernels->count ||
		fail(err, ERR_NOT_FOUND, "the files hold no kernel and no module"));
}

bool local_plan_write(struct local_files *local, const struct history_request *request,
		      struct buffer *body, struct error *err)
{
	AUTO_ARRAY struct history_kernel_array kernels = { 0 };
	struct history_plan plan = { .dwarf_budget = UINT64_MAX };

	if (!list_kernels(local, &kernels, err))
		return false;
	buffer_append(body, &plan, sizeof plan);
	ARRAY_FOREACH(each, &kernels) {
		if (!history_request_covers(request, each->release, each->arch.text))
			continue;
		if (history_request_wants_modules(request) &&
		    !add_modules(&(struct planner){ local, request, each }, err))
			return false;
		buffer_append(body, each, sizeof *each);
	}
	return buffer_check(body, err);
}
