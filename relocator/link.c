#include "relocator/link.h"

#include <sys/param.h>

#include "elf/symbols.h"
#include "elf/writer.h"
#include "relocator/engine.h"

/* Sections closer than this share a PT_LOAD, so that 70,000 functions do not need as many. */
enum {
	SEGMENT_GAP_MAX = 4096
};

static bool make_symbols_absolute(const struct elf_image *image, struct error *err)
{
	uint64_t tls_start = engine_tls_start(image);
	struct elf_symbols symbols;

	if (!elf_symbols_find_unchecked(image, SHT_SYMTAB, &symbols, err))
		return false;
	for (size_t i = 1; i < symbols.count; i++) {
		struct elf_symbol symbol = elf_symbol_at(&symbols, i);

		if (symbol.section != SHN_UNDEF && symbol.section < image->section_count)
			elf_symbol_set_value(&symbols, i,
					     symbol.value +
						     image->sections[symbol.section].address -
						     (symbol.type == STT_TLS ? tls_start : 0));
	}
	return true;
}

/* Code and data were not relocated, so they go. Notes stay whole: the build id is one. */
static void reduce_to_debug_file(struct elf_image *image)
{
	for (uint32_t i = 1; i < image->section_count; i++) {
		struct elf_section *section = &image->sections[i];

		section->flags &= ~(uint64_t)SHF_GROUP;
		if (elf_section_is_relocations(section) || section->type == SHT_GROUP) {
			*section = (struct elf_section){ .name = "" };
		} else if (section->flags & SHF_ALLOC && section->type != SHT_NOTE &&
			   i != image->names_index) {
			section->type = SHT_NOBITS;
			section->data = NULL;
		}
	}
}

static int compare_addresses(const void *left, const void *right, void *sections)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const struct elf_section *all = sections;

	return COMPARE(all[a].address, all[b].address) ?: COMPARE(a, b);
}

static struct planned_segment segment_for(const struct elf_image *image, uint32_t index,
					  uint32_t type)
{
	const struct elf_section *section = &image->sections[index];

	return (struct planned_segment){
		.segment = {
			.type = type,
			.flags = PF_R | (section->flags & SHF_WRITE ? PF_W : 0) | (section->flags & SHF_EXECINSTR ? PF_X : 0),
			.address = section->address,
			.memory_size = section->size,
			.alignment = type == PT_NOTE ? MIN(section->alignment, 8) : 1,
		},
		.section = index,
	};
}

/* Extends `last` over `next`, which starts no lower, if they are alike and close. */
static bool absorb(struct elf_segment *last, const struct elf_segment *next, uint64_t gap_max)
{
	uint64_t distance = next->address - last->address;

	if (last->type != next->type || last->flags != next->flags ||
	    (distance > last->memory_size && distance - last->memory_size > gap_max))
		return false;
	last->memory_size = MAX(last->memory_size, distance + next->memory_size);
	return true;
}

/* Appends the segments of one type for `sections`, which are in address order. */
static void plan_segments(const struct elf_image *image, const struct uint32_array *sections,
			  uint32_t type, struct planned_segment_array *plan)
{
	for (size_t i = 0; i < sections->count; i++) {
		uint32_t index = sections->items[i];
		const struct elf_section *section = &image->sections[index];
		struct planned_segment next = segment_for(image, index, type);
		size_t count = plan->count;

		if ((type == PT_NOTE && section->type != SHT_NOTE) ||
		    (type == PT_TLS && !(section->flags & SHF_TLS)))
			continue;
		/* A segment's file bytes come first, so a section with any starts a new one. */
		if (section->data || !i || !count ||
		    !absorb(&plan->items[count - 1].segment, &next.segment,
			    type == PT_TLS ? UINT64_MAX : SEGMENT_GAP_MAX))
			array_push(plan, next);
	}
}

/*
 * libdwfl moves a separate file's DWARF so that its first PT_LOAD ends where the main file's does,
 * which for an ET_REL means at 0. Only with an empty one do a stripped module's lines stay right.
 */
static void plan_empty_segment(uint64_t address, struct planned_segment_array *plan)
{
	struct planned_segment empty = {
		.segment = { .type = PT_LOAD, .flags = PF_R, .address = address, .alignment = 1 },
	};

	array_push(plan, empty);
}

bool link_and_write(struct elf_image *image, struct writer *out, struct error *err)
{
	AUTO_ARRAY struct uint32_array allocated = { 0 };
	AUTO_ARRAY struct planned_segment_array plan = { 0 };

	if (!make_symbols_absolute(image, err))
		return false;
	reduce_to_debug_file(image);
	image->type = ET_EXEC;

	for (uint32_t i = 1; i < image->section_count; i++)
		if (image->sections[i].flags & SHF_ALLOC && image->sections[i].size)
			array_push(&allocated, i);
	if (allocated.count) {
		qsort_r(allocated.items, allocated.count, sizeof(uint32_t), compare_addresses,
			image->sections);
		plan_empty_segment(image->sections[*allocated.items].address, &plan);
	}
	plan_segments(image, &allocated, PT_LOAD, &plan);
	plan_segments(image, &allocated, PT_NOTE, &plan);
	plan_segments(image, &allocated, PT_TLS, &plan);

	return array_check(&allocated, err) && array_check(&plan, err) &&
	       elf_write(image, plan.items, (uint32_t)plan.count, out, err);
}
