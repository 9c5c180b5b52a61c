#include "cli/debug/module_placement.h"

#include <inttypes.h>

#include "base/text.h"
#include "cli/debug/tool_files.h"
#include "cli/input_file.h"

/* 0 if it is not in memory. The addresses of freed .init sections may be another's by now. */
static uint64_t address_of(const struct loaded_module *module, const char *name)
{
	if (!module->is_loading && text_starts_with(name, ".init"))
		return 0;
	ARRAY_FOREACH(section, &module->sections)
		if (text_equal(section->name, name))
			return section->address;
	return 0;
}

/* Code comes first, then variables, and then as many constants as there is room for. */
void module_placement_append(const struct workspace *workspace, const struct placed_module *module,
			     size_t most, uint64_t *nowhere, struct buffer *script)
{
	static const uint64_t kinds[] = { SHF_EXECINSTR, SHF_WRITE, 0 };
	SCOPED(input_file_fini) struct input_file file = input_file_in(workspace);
	bool is_read = input_file_load(&file, module->file.text, &(struct error){ 0 });

	buffer_printf(script, "add-symbol-file %s", module->file.text);
	for (size_t kind = 0; is_read && kind < COUNT_OF(kinds); kind++)
		for (uint32_t i = 0; most && i < file.image.section_count; i++) {
			const struct elf_section *own = &file.image.sections[i];
			uint64_t flags = own->flags & SHF_EXECINSTR ?: own->flags & SHF_WRITE;

			if (flags != kinds[kind] || !(own->flags & SHF_ALLOC) ||
			    !tool_word_is_plain(own->name))
				continue;

			uint64_t address = address_of(module->loaded, own->name);
			if (!address && nowhere) {
				address = *nowhere;
				*nowhere += own->size;
			}
			if (address) {
				buffer_printf(script, " -s %s 0x%" PRIx64, own->name, address);
				most--;
			}
		}
}
