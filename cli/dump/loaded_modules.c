#include "cli/dump/loaded_modules.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/text.h"

enum {
	MODULES_MAX = 4096,
	SECTIONS_MAX = 1 << 18, /* of all modules together */
	NOTE_HEAD_SIZE = 16,
	STATE_COMING = 1,
};

struct module_fields {
	struct kernel_field list, name, state, base, size, attributes;
	/* Of struct module_sect_attrs. Since Linux 6.14 it has no count, only a list of pointers.
	 */
	struct kernel_field count, first, pointers;
	/* Of one section. */
	struct kernel_field section, section_name, address;
};

static bool find_fields(struct kernel_data *data, struct module_fields *f, struct error *err)
{
	const struct wanted_field common[] = {
		{ "module.list", &f->list },
		{ "module.name", &f->name },
		{ "module.state", &f->state },
		/* Since Linux 6.4, since 4.5, and before. The first of `mem` is the code. */
		{ "module.mem.base module.core_layout.base module.module_core", &f->base },
		{ "module.mem.size module.core_layout.text_size module.core_text_size", &f->size },
		{ "module.sect_attrs", &f->attributes, true },
		{ "module_sect_attrs.nsections", &f->count, true },
	}, counted[] = {
		{ "module_sect_attrs.attrs", &f->first },
		{ "module_sect_attr", &f->section },
		{ "module_sect_attr.name module_sect_attr.battr.attr.name", &f->section_name },
		{ "module_sect_attr.address", &f->address },
	}, listed[] = {
		{ "module_sect_attrs.grp.bin_attrs", &f->pointers, true },
		{ "bin_attribute.attr.name", &f->section_name, true },
		{ "bin_attribute.private", &f->address, true },
	};

	return kernel_data_fields(data, common, COUNT_OF(common), err) &&
	       (f->count.size ? kernel_data_fields(data, counted, COUNT_OF(counted), err)
			      : kernel_data_fields(data, listed, COUNT_OF(listed), err));
}

/* Gives 0 after the last. */
static bool find_section(const struct booted_kernel *kernel, const struct module_fields *f,
			 uint64_t attributes, uint64_t nth, uint64_t *section)
{
	uint64_t value;

	if (!f->count.size)
		return kernel_read_field(kernel, attributes, f->pointers, &value) &&
		       kernel_read_pointer(kernel, value + nth * kernel->pointer_size, section);
	if (!kernel_read_field(kernel, attributes, f->count, &value))
		return false;
	*section = nth < value ? attributes + f->first.offset + nth * f->section.size : 0;
	return true;
}

static bool read_sections(const struct booted_kernel *kernel, const struct module_fields *f,
			  uint64_t at, struct loaded_section_array *sections, size_t *budget)
{
	uint64_t attributes, entry, name;

	if (!kernel_read_field(kernel, at, f->attributes, &attributes) || !attributes)
		return false;
	for (uint64_t i = 0; *budget && find_section(kernel, f, attributes, i, &entry); i++) {
		struct loaded_section section;

		if (!entry)
			return true;
		if (!kernel_read_field(kernel, entry, f->address, &section.address) ||
		    !kernel_read_field(kernel, entry, f->section_name, &name) ||
		    !kernel_read_text(kernel, name, section.name, sizeof section.name))
			return false;
		array_push(sections, section);
		--*budget;
	}
	return false;
}

static bool read_build_id(const struct booted_kernel *kernel, uint64_t note, struct build_id *id)
{
	uint8_t head[NOTE_HEAD_SIZE], bytes[BUILD_ID_MAX];

	if (!kernel->memory->read(kernel->memory, note, head, sizeof head))
		return false;

	uint64_t size = load_uint(head + 4, 4, kernel->big_endian);
	return load_uint(head + 8, 4, kernel->big_endian) == NT_GNU_BUILD_ID &&
	       memcmp(head + 12, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0 && size <= sizeof bytes &&
	       kernel->memory->read(kernel->memory, note + sizeof head, bytes, size) &&
	       build_id_from_bytes(BYTES(bytes, size), id);
}

static bool read_module(const struct booted_kernel *kernel, const struct module_fields *f,
			uint64_t at, struct loaded_modules *modules, size_t *budget,
			struct error *err)
{
	struct loaded_module module = { 0 };
	AUTO_BUFFER struct buffer name = { 0 };
	uint64_t state;

	if (!kernel_read_text(kernel, at + f->name.offset, module.name,
			      MIN(sizeof module.name, f->name.size + 1)) ||
	    !kernel_read_field(kernel, at, f->state, &state) ||
	    !kernel_read_field(kernel, at, f->base, &module.base) ||
	    !kernel_read_field(kernel, at, f->size, &module.size)) {
		buffer_printf(&modules->problems, "the module at 0x%" PRIx64 " cannot be read\n",
			      at);
		return true;
	}
	module.is_loading = state == STATE_COMING;
	text_append_printable(&name, module.name);

	bool has_all = read_sections(kernel, f, at, &module.sections, budget);
	ARRAY_FOREACH(section, &module.sections)
		if (text_equal(section->name, ".note.gnu.build-id"))
			read_build_id(kernel, section->address, &module.build_id);
	if (!has_all || !module.build_id.size)
		buffer_printf(&modules->problems, "the %s of module %s cannot be read\n",
			      has_all ? "build id" : "sections", buffer_text(&name));
	if (array_check(&module.sections, err) && array_add(&modules->list, err, module))
		return true;
	array_fini(&module.sections);
	return false;
}

bool loaded_modules_read(struct kernel_data *data, struct loaded_modules *modules,
			 struct error *err)
{
	AUTO_ARRAY struct kernel_addresses links = { 0 };
	struct module_fields fields = { 0 };
	size_t budget = SECTIONS_MAX;
	struct error fault;
	bool has_modules;
	uint64_t head;

	if (!kernel_data_optional_variable(data, "modules", &head, &has_modules, err) ||
	    (has_modules && !find_fields(data, &fields, err)))
		return false;
	if (has_modules && !kernel_read_list(data->kernel, head, &links, &fault))
		buffer_printf(&modules->problems,
			      "the list of modules is broken, so some may be missing: %s\n",
			      fault.message);
	if (links.count >= MODULES_MAX) {
		links.count = MODULES_MAX - 1;
		buffer_printf(&modules->problems, "only the newest %zu modules are read\n",
			      links.count);
	}
	ARRAY_FOREACH(link, &links)
		if (!read_module(data->kernel, &fields, *link - fields.list.offset, modules,
				 &budget, err))
			return false;
	return array_check(&links, err) && buffer_check(&modules->problems, err);
}

void loaded_modules_fini(struct loaded_modules *modules)
{
	ARRAY_FOREACH(module, &modules->list)
		array_fini(&module->sections);
	array_fini(&modules->list);
	buffer_fini(&modules->problems);
}

bool loaded_section_is_code(const struct loaded_module *module,
			    const struct loaded_section *section)
{
	/* What was freed may have been given to another module. */
	if (text_starts_with(section->name, ".init"))
		return module->is_loading && text_starts_with(section->name, ".init.text");
	return section->address - module->base < module->size;
}
