#include "inspector/btf/ids.h"

#include <inttypes.h>

#include "base/text.h"
#include "elf/symbols.h"

#define ID_PREFIX "__BTF_ID__"
#define SET_PREFIX ID_PREFIX "set__"
#define SET8_PREFIX ID_PREFIX "set8__"

/* A symbol that starts a group. */
struct mark {
	const char *name;
	enum btf_group_kind kind;
	size_t start, size; /* in words; the size may be unknown, and 0 */
	size_t order;
};
DEFINE_ARRAY(mark);

static bool damaged(struct error *err, uint64_t offset, const char *name, const char *what)
{
	return fail(err, ERR_BAD_INPUT, BTF_IDS_SECTION ": %.200s %s at offset 0x%" PRIx64, name,
		    what, offset);
}

/* Leaves out what assemblers add: local labels, and the $d that marks data on Arm and RISC-V. */
static bool is_label(const struct elf_symbol *symbol, const char *name)
{
	return symbol->type != STT_SECTION && *name && !strchr("$.", *name);
}

static bool note_symbol(struct btf_ids *ids, const char *name, uint64_t offset, uint64_t size,
			struct mark_array *marks, struct error *err)
{
	struct mark mark = { name, BTF_GROUP_LIST, offset / 4, size / 4, marks->count };

	if (offset % 4 || !range_fits(offset, 4, ids->words.size))
		return !text_starts_with(name, ID_PREFIX) ||
		       damaged(err, offset, name, "is not on one of the section's words");
	if (text_starts_with(name, SET_PREFIX)) {
		mark.kind = BTF_GROUP_SET;
		mark.name += strlen(SET_PREFIX);
	} else if (text_starts_with(name, SET8_PREFIX)) {
		mark.kind = BTF_GROUP_SET8;
		mark.name += strlen(SET8_PREFIX);
	} else if (text_starts_with(name, ID_PREFIX)) {
		ids->wanted[mark.start] = name + strlen(ID_PREFIX);
		return true;
	}
	array_push(marks, mark);
	return true;
}

static bool read_symbols(struct btf_ids *ids, const struct elf_image *image,
			 struct mark_array *marks, struct error *err)
{
	const struct elf_section *section = elf_find_section(image, BTF_IDS_SECTION);
	struct elf_symbols symbols;

	if (!section)
		return true;
	if (!elf_symbols_find(image, SHT_SYMTAB, &symbols, err))
		return false;
	for (size_t i = 1; i < symbols.count; i++) {
		struct elf_symbol symbol = elf_symbol_at(&symbols, i);

		if (symbol.section != section - image->sections)
			continue;

		const char *name = elf_symbol_name(&symbols, &symbol);
		uint64_t offset = symbol.value - (image->type == ET_REL ? 0 : section->address);
		if (is_label(&symbol, name) &&
		    !note_symbol(ids, name, offset, symbol.size, marks, err))
			return false;
	}
	return array_check(marks, err);
}

/* At one place a set comes first, so that its own label falls inside it. */
static int compare_marks(const void *left, const void *right)
{
	const struct mark *a = left, *b = right;

	return COMPARE(a->start, b->start)
		       ?: COMPARE(b->kind, a->kind)
		       ?: COMPARE(a->order, b->order);
}

static void add_list(struct btf_ids *ids, const char *name, size_t start, size_t end)
{
	struct btf_group list = { name, BTF_GROUP_LIST, start, start, 1, end - start };
	bool padding = !name;

	for (size_t i = start; i < end && padding; i++)
		padding = !ids->wanted[i] && !btf_ids_word(ids, i, false);
	if (!padding)
		array_push(&ids->groups, list);
}

static bool add_set(struct btf_ids *ids, const struct mark *mark, size_t size, struct error *err)
{
	size_t stride = mark->kind == BTF_GROUP_SET8 ? 2 : 1;

	if (size % stride || !range_fits(mark->start, size, ids->words.size / 4))
		return damaged(err, 4 * mark->start, mark->name, "is a set that is cut short");

	struct btf_group set = { mark->name,           mark->kind, mark->start,
				 mark->start + stride, stride,     size / stride - 1 };
	array_push(&ids->groups, set);
	return true;
}

static bool divide(struct btf_ids *ids, const struct mark *marks, size_t count, struct error *err)
{
	size_t total = ids->words.size / 4, done = 0;
	const char *label = NULL;

	for (size_t i = 0; i < count; i++) {
		const struct mark *mark = &marks[i];

		if (mark->start < done) {
			if (mark->kind != BTF_GROUP_LIST)
				return damaged(err, 4 * mark->start, mark->name,
					       "is a set within another");
			continue;
		}
		add_list(ids, label, done, mark->start);
		done = mark->start;
		label = mark->kind == BTF_GROUP_LIST ? mark->name : NULL;
		if (label)
			continue;

		size_t next = i + 1;
		while (next < count && marks[next].start == mark->start)
			next++;
		size_t room = (next < count ? marks[next].start : total) - mark->start;
		size_t size = mark->size ? mark->size : room;
		if (!add_set(ids, mark, size, err))
			return false;
		done += size;
	}
	add_list(ids, label, done, total);
	return array_check(&ids->groups, err);
}

bool btf_ids_init(struct btf_ids *ids, const struct elf_image *contents,
		  const struct elf_image *symbols, struct error *err)
{
	const struct elf_section *section = elf_find_section(contents, BTF_IDS_SECTION);
	AUTO_ARRAY struct mark_array marks = { 0 };

	*ids = (struct btf_ids){ section ? elf_section_bytes(section) : NO_BYTES,
				 contents->big_endian };
	if (ids->words.size % 4)
		return damaged(err, ids->words.size / 4 * 4, "the last word", "is cut short");
	ids->wanted = (const char **)calloc(ids->words.size / 4 + 1, sizeof *ids->wanted);
	if (!ids->wanted)
		return fail_no_memory(err);
	if (symbols && !read_symbols(ids, symbols, &marks, err))
		return false;
	array_sort(&marks, compare_marks);
	return divide(ids, marks.items, marks.count, err);
}

void btf_ids_fini(struct btf_ids *ids)
{
	array_fini(&ids->groups);
	free((void *)ids->wanted);
}

struct btf_label btf_ids_wanted(const struct btf_ids *ids, size_t place)
{
	struct btf_label label = { "" };

	if (!ids->wanted[place])
		return label;
	text_copy(label.text, sizeof label.text, ids->wanted[place], sizeof label.text);

	/* The name may itself hold "__"; the kind and the number do not. */
	char *kind_end = strstr(label.text, "__"), *number = strrchr(label.text, '_');
	if (!kind_end || number < kind_end + 4 || number[-1] != '_')
		return (struct btf_label){ "" };
	number[-1] = 0;
	*kind_end = ' ';
	memmove(kind_end + 1, kind_end + 2, strlen(kind_end + 2) + 1);
	return label;
}
