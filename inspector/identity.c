#include "inspector/identity.h"

#include <sys/param.h>

#include "base/text.h"
#include "elf/boot_image.h"
#include "elf/kernel_banner.h"
#include "elf/linux.h"
#include "elf/module_file.h"
#include "elf/notes.h"
#include "elf/supplement.h"
#include "relocator/view.h"

static bool is_signed(const struct elf_image *image)
{
	struct bytes mark = BYTES_LITERAL("~Module signature appended~\n");

	return image->size > mark.size &&
	       memcmp(image->data + image->size - mark.size, mark.data, mark.size) == 0;
}

static void grade_contents(const struct elf_image *image, struct identity *identity)
{
	bool code = !image->section_count && image->segment_count;
	bool symbols = false, dwarf = false, units = false;

	for (uint32_t i = 1; i < image->section_count; i++) {
		const struct elf_section *section = &image->sections[i];

		code |= section->type == SHT_PROGBITS && section->flags & SHF_ALLOC;
		symbols |= section->type == SHT_SYMTAB;
		if (section->data && elf_section_is_debug(section)) {
			/* These two survive stripping in some builds, and describe no source. */
			dwarf |= !text_lists_word(".debug_frame .debug_gdb_scripts", section->name);
			units |= text_ends_with(section->name, "debug_info");
		}
	}
	identity->debug_grade = units                         ? DEBUG_FULL
				: dwarf || (symbols && !code) ? DEBUG_SYMBOLS
							      : DEBUG_NONE;
	if (code)
		identity->code_grade = is_signed(image) ? CODE_SIGNED
				       : dwarf          ? CODE_WITH_DWARF
							: CODE_STRIPPED;
}

static bool has_interpreter(const struct elf_image *image)
{
	for (uint32_t i = 0; i < image->segment_count; i++)
		if (elf_segment_at(image, i).type == PT_INTERP)
			return true;
	return false;
}

static enum file_kind classify(const struct elf_image *image, const char *name)
{
	if (image->type == ET_REL)
		return text_ends_with(name, ".ko") || elf_is_module(image) ? KIND_MODULE
									   : KIND_OBJECT;
	if (elf_is_kernel(image) ||
	    (elf_find_section(image, ".init.text") && text_starts_with(name, "vmlinu")))
		return KIND_KERNEL;
	if (image->type == ET_DYN)
		return has_interpreter(image) && !strstr(name, ".so") ? KIND_EXECUTABLE
								      : KIND_LIBRARY;
	return image->type == ET_EXEC ? KIND_EXECUTABLE : KIND_OBJECT;
}

/* Copies the word after `prefix`, if `text` starts with that. */
static void take_word_after(const char *text, const char *prefix, const char *stops, char *to,
			    size_t capacity)
{
	if (text && text_starts_with(text, prefix))
		text_copy(to, capacity, text + strlen(prefix),
			  strcspn(text + strlen(prefix), stops));
}

static void read_modinfo(const struct elf_image *image, struct identity *identity)
{
	const struct elf_section *modinfo = elf_find_section(image, ".modinfo");

	if (!modinfo)
		return;
	for (struct cursor c = elf_section_cursor(image, modinfo); cursor_remaining(&c);) {
		const char *entry = cursor_string(&c);

		take_word_after(entry, "name=", " ", identity->name, sizeof identity->name);
		take_word_after(entry, "vermagic=", " ", identity->release,
				sizeof identity->release);
	}
}

static void read_banner(const struct elf_image *image, struct identity *identity)
{
	const struct elf_section *constants = elf_find_section(image, ".rodata");

	if (constants && !elf_find_section(image, ".symtab"))
		boot_image_find_release(elf_section_bytes(constants), identity->release,
					sizeof identity->release);
	take_word_after(elf_kernel_banner(image, image), "Linux version ", " \n", identity->release,
			sizeof identity->release);
}

static void remove_suffix(char *name, const char *suffix)
{
	if (text_ends_with(name, suffix) && !text_equal(name, suffix))
		name[strlen(name) - strlen(suffix)] = 0;
}

static bool is_rpm_arch(const char *word)
{
	return text_lists_word(
		       "x86_64 x86_64_v2 x86_64_v3 x86_64_v4 i386 i486 i586 i686 aarch64 ppc "
		       "ppc64 ppc64le s390 s390x riscv64 loongarch64 mips mipsel mips64 "
		       "mips64el sparc sparcv9 sparc64 alpha ia64 m68k sh4",
		       word) ||
	       text_starts_with(word, "armv");
}

/* rpm names a debug file NAME-VERSION-RELEASE.ARCH.debug; VERSION and RELEASE have no dash. */
static void remove_debug_suffix(char *name)
{
	if (!text_ends_with(name, ".debug"))
		return;
	remove_suffix(name, ".debug");

	char *arch = strrchr(name, '.'), *release = strrchr(name, '-');
	char *version = release ? memrchr(name, '-', (size_t)(release - name)) : NULL;
	if (!version || version == name || !arch || arch < release)
		return;

	size_t kept = (size_t)(version - name);
	bool is_module = kept > 3 && text_starts_with(version - 3, ".ko-");
	/* A kernel's release may look the same, but does not say its version twice. */
	bool is_release = text_starts_with(name, "vmlinu") &&
			  !memmem(name, kept, version, (size_t)(release - version));
	if (is_module || (is_rpm_arch(arch + 1) && !is_release))
		*version = 0;
}

/* A split debug file has no banner or .modinfo left, but its place in the package tells. */
static void read_release_from_path(const char *path, struct identity *identity)
{
	const char *folder = strstr(path, "lib/modules/");

	take_word_after(identity->name, "vmlinux-", "", identity->release,
			sizeof identity->release);
	if (folder && strchr(folder + strlen("lib/modules/"), '/'))
		take_word_after(folder, "lib/modules/", "/", identity->release,
				sizeof identity->release);
}

void identity_read(const struct elf_image *image, const char *path, struct identity *identity)
{
	const char *name = text_base_name(path);

	memset(identity, 0, sizeof *identity);
	identity->bits = (uint8_t)(8 * elf_word_size(image));
	identity->big_endian = image->big_endian;
	identity->relocatable = image->type == ET_REL;
	identity->portable_differs = view_portable_differs(image);
	identity->machine = image->machine;
	identity->arch = arch_name_of(image);
	elf_read_build_id(image, &identity->build_id);
	if (!identity->build_id.size)
		supplement_checksum(image, &identity->build_id);
	grade_contents(image, identity);

	text_copy(identity->name, sizeof identity->name, name,
		  strlen(name) - module_file_suffix_length(name));
	remove_debug_suffix(identity->name);
	identity->kind = classify(image, identity->name);
	if (identity->kind == KIND_MODULE) {
		read_release_from_path(path, identity);
		remove_suffix(identity->name, ".ko");
		read_modinfo(image, identity);
	} else if (identity->kind == KIND_KERNEL) {
		read_release_from_path(path, identity);
		TEXT_SET(identity->name, "vmlinux");
		read_banner(image, identity);
		/* That is how a kernel is stripped for its boot image. */
		if (identity->code_grade == CODE_STRIPPED && !elf_find_section(image, ".symtab") &&
		    !elf_find_section(image, ".comment"))
			identity->code_grade = CODE_BOOT_IMAGE;
	}
}

void identity_sanitize(struct identity *identity)
{
	identity->build_id.size = MIN(identity->build_id.size, BUILD_ID_MAX);
	identity->kind %= KIND_COUNT;
	identity->arch.text[sizeof identity->arch.text - 1] = 0;
	identity->name[sizeof identity->name - 1] = 0;
	identity->release[sizeof identity->release - 1] = 0;
}

const char *file_kind_name(enum file_kind kind)
{
	static const char *const names[] = { "object", "module", "kernel", "executable",
					     "library" };

	return names[kind];
}

void identity_to_json(const struct identity *identity, const struct relocation_counts *relocations,
		      cJSON *summary)
{
	json_add_build_id(summary, "build_id", &identity->build_id);
	json_add_text(summary, "name", identity->name);
	json_add_text(summary, "kind", file_kind_name(identity->kind));
	json_add_text(summary, "arch", identity->arch.text);
	json_add_uint(summary, "bits", identity->bits);
	json_add_text(summary, "endian", identity->big_endian ? "big" : "little");
	json_add_text(summary, "release", identity->release);

	cJSON *counts = cJSON_AddObjectToObject(summary, "relocations");
	json_add_uint(counts, "resolved", relocations->resolved);
	json_add_uint(counts, "kept", relocations->kept);
	json_add_uint(counts, "unsupported", relocations->unsupported);
}
