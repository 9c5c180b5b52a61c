#include "inspector/types/header/scalars.h"

#include <inttypes.h>

#include "base/text.h"
#include "inspector/dwarf/enumerators.h"
#include "inspector/types/header/identifiers.h"

/* Other languages use C's words for other sizes: Go's `int` has eight bytes, Rust's `char` four. */
static bool has_c_size(const char *name, uint64_t size, unsigned word_size)
{
	/* The first that the name holds counts. A size of 0 is whatever the ABI says. */
	const struct {
		const char *words;
		unsigned size;
	} sizes[] = {
		{ "long double", 0 }, { "long long", 8 }, { "long", word_size }, { "char", 1 },
		{ "_Bool", 1 },       { "short", 2 },     { "double", 8 },       { "__int128", 16 },
	};

	for (size_t i = 0; i < COUNT_OF(sizes); i++)
		if (strstr(name, sizes[i].words))
			return !sizes[i].size || size == sizes[i].size;
	return size == 4;
}

static bool is_c_type(const char *name)
{
	static const char words[] =
		"char short int long signed unsigned float double _Bool __int128";
	char word[16];

	for (size_t length; *name; name += length + (name[length] == ' ')) {
		length = strcspn(name, " ");
		text_copy(word, sizeof word, name, length);
		if (!length || !text_lists_word(words, word))
			return false;
	}
	return true;
}

static const char *c_type_like(uint64_t encoding, uint64_t size, bool is64)
{
	static const char *const integers[][2] = {
		[1] = { "unsigned char", "signed char" },
		[2] = { "unsigned short", "short" },
		[4] = { "unsigned int", "int" },
		[8] = { "unsigned long long", "long long" },
		[16] = { "unsigned __int128", "__int128" },
	};

	if (encoding == DW_ATE_boolean && size == 1)
		return "_Bool";
	if (encoding == DW_ATE_float)
		return size == 4 ? "float" : size == 8 ? "double" : NULL;
	if (encoding == DW_ATE_complex_float)
		return size == 8 ? "_Complex float" : size == 16 ? "_Complex double" : NULL;
	if (!encoding || size > (is64 ? 16 : 8))
		return NULL;
	return integers[size][encoding == DW_ATE_signed || encoding == DW_ATE_signed_char];
}

bool header_write_scalar(struct header *header, Dwarf_Die *type, struct buffer *out,
			 struct error *err)
{
	struct type_index *index = header->unfolding.index;
	struct alignment alignment;
	uint64_t size, encoding = 0;

	if (!type_size(index, *type, &size, err) || !type_alignment(index, *type, &alignment, err))
		return false;
	die_number(type, DW_AT_encoding, &encoding);

	const char *name = die_name(type);
	if (!name || !is_c_type(name) ||
	    !has_c_size(name, size, elf_word_size(&index->file->image)))
		name = c_type_like(encoding, size, index->file->image.is64);
	if (name)
		buffer_append_text(out, name);
	else
		buffer_printf(out,
			      "struct { unsigned char bytes[%" PRIu64
			      "]; } __attribute__((aligned(%" PRIu64 ")))",
			      size == SIZE_UNKNOWN ? 0 : size, alignment.bytes);
	return true;
}

static void append_value(const struct enumerator *enumerator, struct buffer *out)
{
	/* C has no literal for the lowest number: its magnitude does not fit. */
	if (enumerator->negative && enumerator->bits == (uint64_t)INT64_MIN)
		buffer_printf(out, " = -%" PRId64 " - 1,\n", INT64_MAX);
	else
		buffer_printf(out, " = %s%s,\n", enumerator_format(enumerator).text,
			      !enumerator->negative && enumerator->bits > INT64_MAX ? "U" : "");
}

bool header_write_enum(struct header *header, Dwarf_Die *type, const char *tag, struct buffer *out,
		       struct error *err)
{
	static const char *const modes[] = {
		[1] = "QI", [2] = "HI", [4] = "SI", [8] = "DI", [16] = "TI"
	};
	struct type_index *index = header->unfolding.index;
	AUTO_ARRAY struct enumerator_array all = { 0 };
	uint64_t size;

	if (!enumerators_read(type, &all, err) || !type_size(index, *type, &size, err))
		return false;
	if (!all.count)
		array_push(&all, (struct enumerator){ "__no_enumerators" });
	buffer_printf(out, "enum %s {\n", tag);
	ARRAY_FOREACH(enumerator, &all) {
		buffer_append_text(out, "\t");
		if (!header_add_identifier(header, SPACE_ORDINARY, enumerator->name, out, err))
			return false;
		append_value(enumerator, out);
	}
	buffer_append_text(out, "}");
	if (size < COUNT_OF(modes) && modes[size] &&
	    (size != 4 || arch_data_abi(&index->file->image).short_enums))
		buffer_printf(out, " __attribute__((mode(%s)))", modes[size]);
	return array_check(&all, err);
}
