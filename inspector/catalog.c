#include "inspector/catalog.h"

#include <stdio.h>

#include "base/text.h"

void file_filter_set_release(struct file_filter *filter, const char *text)
{
	static const char banner[] = "Linux version ";
	const char *start = strstr(text, banner);

	start = start ? start + strlen(banner) : text;
	start += strspn(start, " \t\r\n");
	text_copy(filter->release, sizeof filter->release, start, strcspn(start, " \t\r\n"));
}

struct file_filter file_filter_of_kernel(const struct identity *module)
{
	struct file_filter filter = { .kinds = 1U << KIND_KERNEL, .near = module->build_id };

	TEXT_SET(filter.release, module->release);
	TEXT_SET(filter.arch, module->arch.text);
	return filter;
}

static bool names_match(const char *a, const char *b)
{
	for (; *a && *b; a++, b++)
		if ((*a == '-' ? '_' : *a) != (*b == '-' ? '_' : *b))
			return false;
	return *a == *b;
}

void file_filter_sanitize(struct file_filter *filter)
{
	filter->name[sizeof filter->name - 1] = 0;
	filter->release[sizeof filter->release - 1] = 0;
	filter->arch[sizeof filter->arch - 1] = 0;
	filter->near.size %= BUILD_ID_MAX + 1;
}

bool file_filter_matches(const struct file_filter *filter, const struct identity *identity)
{
	return (!*filter->name || names_match(filter->name, identity->name)) &&
	       (!*filter->release || text_equal(filter->release, identity->release)) &&
	       (!*filter->arch || arch_name_matches(identity->arch.text, filter->arch)) &&
	       (!filter->kinds || filter->kinds & 1U << identity->kind);
}

bool catalog_open_either(struct catalog *catalog, const struct build_id *id, enum role role,
			 struct debug_file **out, struct error *err)
{
	if (catalog->open(catalog, id, role, out, err))
		return true;
	if (err->kind == ERR_NOT_FOUND &&
	    catalog->open(catalog, id, role == ROLE_DEBUGINFO ? ROLE_EXECUTABLE : ROLE_DEBUGINFO,
			  out, err))
		return true;
	if (err->kind == ERR_NOT_FOUND)
		error_set(err, ERR_NOT_FOUND, "no file has build id %s", build_id_format(id).text);
	return false;
}

struct filter_text {
	char text[sizeof(struct file_filter) + 32];
};

/* Such as "module tun of release 6.1.0 for x86_64". */
static struct filter_text describe_filter(const struct file_filter *filter)
{
	bool kernel = filter->kinds == 1U << KIND_KERNEL;
	const char *kind = filter->kinds == 1U << KIND_MODULE ? "module" : "file";
	const char *name = kernel ? "" : filter->name;
	struct filter_text described;

	snprintf(described.text, sizeof described.text, "%s%s%s%s%s%s%s", kernel ? "vmlinux" : kind,
		 *name ? " " : "", name, *filter->release ? " of release " : "", filter->release,
		 *filter->arch ? " for " : "", filter->arch);
	return described;
}

void catalog_explain_matches(const struct file_filter *filter, const struct identity_array *matches,
			     struct error *err)
{
	const struct identity *all = matches->items;
	AUTO_BUFFER struct buffer list = { 0 };

	for (size_t i = 0; i < matches->count && list.size < sizeof err->message; i++)
		buffer_printf(&list, "%s%s (%s)", i ? ", " : "",
			      build_id_format(&all[i].build_id).text, all[i].arch.text);
	if (matches->count)
		error_set(err, ERR_CONFLICT, "%s is ambiguous: it fits %s",
			  describe_filter(filter).text, buffer_text(&list));
	else
		error_set(err, ERR_NOT_FOUND, "no %s is known", describe_filter(filter).text);
}

bool catalog_find_one(struct catalog *catalog, const struct file_filter *filter,
		      struct identity *found, struct error *err)
{
	AUTO_ARRAY struct identity_array matches = { 0 };

	if (!catalog->find(catalog, filter, &matches, err))
		return false;
	if (matches.count == 1)
		*found = matches.items[0];
	else
		catalog_explain_matches(filter, &matches, err);
	return matches.count == 1;
}

bool catalog_find_kernel(struct catalog *catalog, const struct identity *module,
			 struct identity *kernel, struct error *err)
{
	struct file_filter filter = file_filter_of_kernel(module);

	if (!*module->release)
		return fail(err, ERR_NOT_FOUND, "%s does not say which kernel release it is for",
			    module->name);
	return catalog_find_one(catalog, &filter, kernel, err);
}
