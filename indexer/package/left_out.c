#include "indexer/package/left_out.h"

#include <fnmatch.h>

#include "base/text.h"
#include "base/workspace.h"
#include "elf/module_file.h"
#include "indexer/archive_names.h"

const char *left_out_elf_reason(const char *path, const struct identity *identity)
{
	/* The linker adds the build id, so its inputs have none. */
	if (identity->relocatable &&
	    (identity->kind != KIND_MODULE || text_ends_with(path, ".o")) &&
	    !text_ends_with(path, ".debug"))
		return NULL;
	if (identity->debug_grade == DEBUG_FULL)
		return "has DWARF but no build id, so no client can ask for it; link with --build-id";
	if (identity->kind == KIND_KERNEL)
		return "is a kernel with no build id, so no client can ask for it";
	return identity->debug_grade && !identity->code_grade
		       ? "is a debug file with no build id, so no client can ask for it"
		       : NULL;
}

static bool matches(const char *pattern, const char *text)
{
	return fnmatch(pattern, text, 0) == 0;
}

static struct path without_compression_suffix(const char *path)
{
	struct path stem;

	text_copy(stem.text, sizeof stem.text, path,
		  strlen(path) - module_file_suffix_length(path));
	return stem;
}

/* Signatures and checksums are named after the image, and are small. */
bool name_promises_boot_image(const char *path, uint64_t size)
{
	struct path stem = without_compression_suffix(path);
	const char *name = text_base_name(stem.text);

	return size >= MIB &&
	       (text_lists_word("vmlinuz vmlinuz.efi bzImage zImage uImage Image", name) ||
		matches("vmlinuz-*", name) || matches("Image-[0-9]*", name));
}

/* Elsewhere, Kconfig.debug and the Korean README.ko are text. */
bool name_promises_elf(const char *path)
{
	struct path stem = without_compression_suffix(path);
	const char *name = text_base_name(stem.text);

	return text_lists_word("vmlinux vmlinux.debug", name) ||
	       (module_file_suffix_length(path) && matches("vmlinu[xz]-[0-9]*", name) &&
		!matches("*.h", name) && !matches("*.btf", name)) ||
	       matches("*/lib/modules/*.ko", stem.text) || matches("*.ko.debug", name) ||
	       matches("*/lib/debug/*.debug", stem.text) ||
	       matches("*/.build-id/*.debug", stem.text);
}

/* A hidden file may be a download in progress. */
static bool is_named_like_debug_package(const char *name)
{
	return *name != '.' && (strstr(name, "dbg") || strcasestr(name, "debug"));
}

const char *left_out_file_reason(const char *path, enum file_format format)
{
	const char *name = text_base_name(path);

	if (format == FORMAT_PDB)
		return "is a PDB file; only ELF is served";
	if (strstr(path, ".dSYM/Contents/Resources/DWARF/"))
		return "is Mach-O debuginfo; only ELF is served";
	if (format == FORMAT_FOREIGN_ARCHIVE &&
	    (is_named_like_debug_package(name) || name_is_image_blob(path)))
		return "is an archive in a format that is not supported; -Z EXT=CMD can unpack it";
	if (format == FORMAT_ARCHIVE && is_named_like_debug_package(name) && !name_is_archive(path))
		return "is an archive, but is not named like one; rename it, or see -Z";
	return name_promises_elf(path) ? "is named like debuginfo, but is not an ELF file" : NULL;
}
