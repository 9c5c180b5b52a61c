#include "inspector/addresses/space.h"

#include <inttypes.h>
#include <sys/param.h>

#include "inspector/file_index.h"
#include "relocator/layout.h"

/* Run-time addresses that belong to one module, and all differ from its file's by `bias`. */
struct area {
	uint64_t start, size, bias;
	struct space_module *module;
	/* For a file or a section that we lack, only the start is known. */
	bool unknown;
	const char *unknown_section;
};

static void add_area(struct address_space *space, struct space_module *module, uint64_t own_start,
		     uint64_t size, uint64_t bias)
{
	uint64_t start = own_start + bias;

	if (!module->resolver.file->image.is64)
		start &= UINT32_MAX;
	array_push(&space->areas, (struct area){ start, size, start - own_start, module });
}

static void add_unknown_area(struct address_space *space, struct space_module *module,
			     uint64_t start, const char *section)
{
	array_push(&space->areas, (struct area){ start, UINT64_MAX, 0, module, true, section });
}

/* The default layout from `base`, which need not be aligned as the file's own is. */
static bool place_in_order(struct address_space *space, struct space_module *module, uint64_t base,
			   struct error *err)
{
	const struct elf_image *image = &module->resolver.file->image;
	uint64_t start;

	for (uint32_t i = 1; i < image->section_count; i++) {
		const struct elf_section *section = &image->sections[i];

		if (!(section->flags & SHF_ALLOC))
			continue;
		if (!layout_place_next(image, section, &base, &start, err))
			return fail_within(err, "modules[%td].base", module - space->modules);
		add_area(space, module, section->address, section->size, start - section->address);
	}
	return true;
}

static void place_with_bias(struct address_space *space, struct space_module *module, uint64_t bias)
{
	const struct elf_image *image = &module->resolver.file->image;

	for (uint32_t i = 0; image->type != ET_REL && i < image->segment_count; i++) {
		struct elf_segment segment = elf_segment_at(image, i);

		if (segment.type == PT_LOAD)
			add_area(space, module, segment.address, segment.memory_size, bias);
	}
	/* Some tools leave the segments of a debug file empty. */
	for (uint32_t i = 1; i < image->section_count; i++)
		if (section_is_mapped(&image->sections[i]))
			add_area(space, module, image->sections[i].address, image->sections[i].size,
				 bias);
}

static uint64_t bias_from_base(const struct debug_file *file, uint64_t base)
{
	if (file->image.type != ET_DYN && file->identity.kind != KIND_KERNEL)
		return 0;
	for (uint32_t i = 0; i < file->image.segment_count; i++) {
		struct elf_segment first = elf_segment_at(&file->image, i);

		if (first.type == PT_LOAD)
			return base - first.address +
			       (first.alignment ? first.address % first.alignment : 0);
	}
	return base;
}

static bool place_sections(struct address_space *space, struct space_module *module,
			   struct error *err)
{
	const struct debug_file *file = module->resolver.file;
	const struct placed_section_array *list = &module->placement.sections;
	const struct placed_section *all = list->items;
	size_t count = list->count;
	AUTO_FREE bool *seen = calloc(count, sizeof *seen);

	if (!seen)
		return fail_no_memory(err);
	for (uint32_t i = 1; file && i < file->image.section_count; i++) {
		const struct elf_section *section = &file->image.sections[i];
		const struct placed_section *given =
			placement_section(&module->placement, section->name);

		if (!given || seen[given - all])
			continue;
		seen[given - all] = true;
		/* /sys/module/NAME/sections also lists .symtab and .strtab. */
		if (section_is_mapped(section))
			add_area(space, module, section->address, section->size,
				 given->address - section->address);
	}
	for (size_t i = 0; i < count; i++)
		if (!seen[i])
			add_unknown_area(space, module, all[i].address, file ? all[i].name : NULL);
	return true;
}

static bool place(struct address_space *space, struct space_module *module, struct error *err)
{
	const struct placement *placement = &module->placement;
	const struct debug_file *file = module->resolver.file;

	if (placement->form == PLACED_BY_SECTIONS)
		return place_sections(space, module, err);
	if (!file)
		add_unknown_area(space, module,
				 placement->form == PLACED_BY_BIAS &&
						 (int64_t)placement->address < 0
					 ? 0
					 : placement->address,
				 NULL);
	else if (placement->form != PLACED_BY_BASE)
		place_with_bias(space, module, placement->address + file_address_of(file, 0));
	else if (file->image.type == ET_REL)
		return place_in_order(space, module, placement->address, err);
	else
		place_with_bias(space, module, bias_from_base(file, placement->address));
	return true;
}

/* Sorts the area that should win an overlap last. */
static int compare_areas(const void *left, const void *right)
{
	const struct area *a = left, *b = right;

	return COMPARE(b->unknown, a->unknown)
		       ?: COMPARE(a->start, b->start)
		       ?: COMPARE(b->module, a->module);
}

static bool index_areas(struct address_space *space, struct error *err)
{
	array_sort(&space->areas, compare_areas);
	for (size_t i = 0; i < space->areas.count; i++) {
		const struct area *area = &space->areas.items[i];
		bool fits = range_fits(area->start, area->size, UINT64_MAX);

		range_map_add(&space->by_address, area->start,
			      fits ? area->start + area->size : UINT64_MAX, i);

		uint64_t own = area->start - area->bias;
		if (!area->unknown)
			range_map_add(&area->module->areas, own,
				      own + MIN(area->size, UINT64_MAX - own),
				      space->areas.count - i);
	}
	for (size_t i = 0; i < space->module_count; i++)
		if (!range_map_seal(&space->modules[i].areas, err))
			return false;
	return array_check(&space->areas, err) && range_map_seal(&space->by_address, err);
}

/* In bytes of files. Their copies have room to spare, and libdw adds its tables. */
static void set_dwarf_budget(struct address_space *space)
{
	uint64_t total = 0;

	for (size_t i = 0; i < space->module_count; i++) {
		const struct debug_file *file = space->modules[i].resolver.file;

		if (!file || debug_file_is_index(file))
			continue;
		total += file->image.size;
		if (total > file->workspace->memory / 8)
			space->dwarf_budget = file->workspace->memory / 8;
	}
}

void address_space_make_room(struct address_space *space)
{
	const struct debug_file *largest = NULL;
	uint64_t total = 0;

	for (size_t i = 0; space->dwarf_budget && i < space->module_count; i++) {
		const struct resolver *resolver = &space->modules[i].resolver;

		if (!resolver->source)
			continue;
		total += resolver->file->image.size;
		if (!largest || resolver->file->image.size > largest->image.size)
			largest = resolver->file;
	}
	if (!largest || total - largest->image.size <= space->dwarf_budget)
		return;
	/* All of them, as several may share a file. */
	for (size_t i = 0; i < space->module_count; i++) {
		struct resolver *resolver = &space->modules[i].resolver;

		if (!resolver->file || resolver->file == largest ||
		    debug_file_is_index(resolver->file))
			continue;
		debug_file_unload(resolver->file);
		*resolver = (struct resolver){ resolver->file, resolver->catalog,
					       .demangler = resolver->demangler };
	}
}

bool address_space_init(struct address_space *space, struct catalog *catalog, const cJSON *modules,
			struct error *err)
{
	size_t count = (size_t)cJSON_GetArraySize(modules);
	const cJSON *item;

	*space = (struct address_space){ 0 };
	if (!cJSON_IsArray(modules))
		return fail(err, ERR_BAD_REQUEST, "modules: expected an array of placements");
	if (count > SPACE_MODULES_MAX)
		return fail(err, ERR_TOO_LARGE, "modules: %zu are more than the limit of %d", count,
			    SPACE_MODULES_MAX);
	space->modules = calloc(count + 1, sizeof *space->modules);
	if (!space->modules)
		return fail_no_memory(err);
	cJSON_ArrayForEach(item, modules) {
		size_t index = space->module_count++;

		if (!placement_init(&space->modules[index].placement, item, index, err))
			return false;
	}
	for (size_t i = 0; i < count; i++) {
		struct space_module *module = &space->modules[i];
		struct debug_file *file;

		if (catalog_open_indexed(catalog, &module->placement.build_id, INDEX_ADDRESSES,
					 &file, &module->missing))
			module->resolver = (struct resolver){ file, catalog };
		if (!place(space, module, err))
			return false;
	}
	set_dwarf_budget(space);
	return index_areas(space, err);
}

void address_space_fini(struct address_space *space)
{
	for (size_t i = 0; i < space->module_count; i++) {
		placement_fini(&space->modules[i].placement);
		range_map_fini(&space->modules[i].areas);
	}
	free(space->modules);
	array_fini(&space->areas);
	range_map_fini(&space->by_address);
}

bool address_space_locate(const struct address_space *space, uint64_t address, enum address_use use,
			  struct module_address *found, struct error *err)
{
	size_t index;

	*found = (struct module_address){ 0 };
	/* A call that never returns may be the last instruction of its section. */
	if (!range_map_find(&space->by_address, address - (use == ADDRESS_RETURN), &index))
		return fail(err, ERR_NOT_FOUND, "0x%" PRIx64 " is in none of the modules", address);

	const struct area *area = &space->areas.items[index];
	*found = (struct module_address){ area->module, address - area->bias };
	if (area->unknown_section)
		return fail(err, ERR_NOT_FOUND, "%s has no section %.200s",
			    area->module->resolver.file->identity.name, area->unknown_section);
	if (area->unknown)
		*err = area->module->missing;
	return !area->unknown;
}

bool address_space_place(const struct address_space *space, const struct space_module *module,
			 uint64_t own, enum address_use use, uint64_t *address)
{
	size_t from_end;

	if (!range_map_find(&module->areas, own - (use == ADDRESS_RETURN), &from_end))
		return false;
	*address = own + space->areas.items[space->areas.count - from_end].bias;
	return true;
}

bool address_space_describe(const struct address_space *space, uint64_t address,
			    enum address_use use, struct json_writer *out, struct error *err)
{
	struct module_address found;
	struct error cause;

	json_write_address(out, "address", address);
	if (address_space_locate(space, address, use, &found, &cause))
		return resolver_write(&found.module->resolver, found.address, use, out, err);
	json_write_text(out, "build_id",
			found.module ? build_id_format(&found.module->placement.build_id).text
				     : NULL);
	return result_write_error(out, &cause, err);
}
