#include "cli/file_name.h"

#include <ctype.h>

#include "base/text.h"
#include "cli/local/local_file.h"

enum {
	ID_DIGITS_MIN = 16
};

static bool starts_with_build_id(const char *text)
{
	return strspn(text, HEX_DIGITS) >= ID_DIGITS_MIN;
}

bool file_name_is_possible(const char *operand)
{
	const char *slash = strchr(operand, '/');
	struct stat status;

	if (lstat(operand, &status) == 0 || !isalnum((uint8_t)*operand))
		return false;
	return slash ? slash[1] && !strchr(slash + 1, '/')
		     : !strstr(operand, ".ko") && !text_starts_with(operand, "vmlinu");
}

bool file_name_is_evident(const char *operand)
{
	size_t major = strspn(operand, DIGITS);

	return file_name_is_possible(operand) &&
	       (starts_with_build_id(operand) ||
		(major && operand[major] == '.' && isdigit((uint8_t)operand[major + 1])));
}

struct file_filter file_name_filter(const char *name, const char *arch)
{
	const char *slash = strchr(name, '/');
	struct file_stem module = local_file_stem(slash ? slash + 1 : "vmlinux");
	struct file_filter filter = { .kinds = 1U << KIND_KERNEL };
	struct error ignored;

	text_copy(filter.release, sizeof filter.release, name, strcspn(name, "/"));
	if (starts_with_build_id(name) && build_id_parse(filter.release, &filter.near, &ignored))
		*filter.release = 0;
	TEXT_SET(filter.arch, arch ?: "");
	if (!text_equal(module.text, "vmlinux")) {
		filter.kinds = 1U << KIND_MODULE;
		TEXT_SET(filter.name, module.text);
	}
	return filter;
}
