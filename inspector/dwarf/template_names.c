/* A type is written in two halves, those before and after where a declared name would stand. */
#include "inspector/dwarf/template_names.h"

#include <inttypes.h>

#include "base/text.h"
#include "inspector/dwarf/member.h"
#include "inspector/dwarf/peel.h"
#include "inspector/dwarf/units.h"

/* Arguments can share types, so the text could double with each level. */
enum {
	NAME_SIZE_MAX = 1 << 20,
	STEPS_MAX = 1 << 20,
};

enum {
	IS_CONST = 1,
	IS_VOLATILE = 2,
	IS_RESTRICT = 4,
};

struct printer {
	struct type_namer *namer;
	struct buffer *out;
	struct error *err;
	unsigned steps;
	size_t arguments;
	bool is_template;
	bool after_word;
};

static bool print_type(struct printer *printer, Dwarf_Die type, unsigned depth);

bool unit_may_simplify_names(Dwarf_Die *root)
{
	return strstr(unit_language(root) ?: "", "C++") &&
	       !text_starts_with(die_text(root, DW_AT_producer) ?: "", "GNU ");
}

static void print(struct printer *printer, const char *text)
{
	buffer_append_text(printer->out, text);
}

static bool take_step(struct printer *printer, Dwarf_Die *die, unsigned depth)
{
	if (depth > DIE_DEPTH_MAX)
		return fail_too_deep(die, printer->err);
	return (++printer->steps <= STEPS_MAX && printer->out->size <= NAME_SIZE_MAX) ||
	       fail_at_die(die, printer->err, "a name would be absurdly long");
}

/* Moves *type past its qualifiers, and adds them to *qualifiers. */
static bool take_qualifiers(struct printer *printer, Dwarf_Die *type, unsigned *qualifiers)
{
	for (unsigned depth = 0;; depth++) {
		int tag = die_tag(type);
		unsigned qualifier = tag == DW_TAG_const_type      ? IS_CONST
				     : tag == DW_TAG_volatile_type ? IS_VOLATILE
				     : tag == DW_TAG_restrict_type ? IS_RESTRICT
								   : 0;

		if (!qualifier)
			return true;
		*qualifiers |= qualifier;
		if (!take_step(printer, type, depth) || !die_type(type, type, printer->err))
			return false;
	}
}

static void print_qualifiers(struct printer *printer, unsigned qualifiers)
{
	static const char *const words[] = { "const", "volatile", "__restrict" };

	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (qualifiers & 1U << i) {
			buffer_printf(printer->out, "%s%s", printer->after_word ? " " : "",
				      words[i]);
			printer->after_word = true;
		}
}

static void end_word(struct printer *printer)
{
	print(printer, printer->after_word ? " " : "");
	printer->after_word = false;
}

/* Sets *inner to what a pointer points to, and *bound to whether that takes parentheses. */
static bool find_target(struct printer *printer, Dwarf_Die *pointer, Dwarf_Die *inner, bool *bound)
{
	if (!die_type(pointer, inner, printer->err))
		return false;

	Dwarf_Die bare = *inner;
	if (!take_qualifiers(printer, &bare, &(unsigned){ 0 }))
		return false;
	*bound = die_tag(&bare) == DW_TAG_array_type || die_tag(&bare) == DW_TAG_subroutine_type;
	return true;
}

static bool print_name(struct printer *printer, Dwarf_Die *type, unsigned depth)
{
	printer->after_word = true;
	if (die_is_void(type))
		print(printer, "void");
	else if (text_equal(die_name(type) ?: "", "decltype(nullptr)"))
		print(printer, "std::nullptr_t");
	else
		return printer->namer->append(printer->namer, type, depth, printer->out,
					      printer->err);
	return true;
}

/* An array hands its `qualifiers` on to its element. */
static bool print_before(struct printer *printer, Dwarf_Die type, unsigned qualifiers,
			 unsigned depth)
{
	Dwarf_Attribute link;
	Dwarf_Die inner, owner;
	bool bound;

	if (!take_qualifiers(printer, &type, &qualifiers))
		return false;

	int tag = die_tag(&type);
	if (!tag_is_pointer(tag) && tag != DW_TAG_array_type && tag != DW_TAG_subroutine_type) {
		printer->after_word = false;
		print_qualifiers(printer, qualifiers);
		end_word(printer);
		return print_name(printer, &type, depth);
	}
	if (!take_step(printer, &type, depth) || !find_target(printer, &type, &inner, &bound) ||
	    !print_before(printer, inner, tag == DW_TAG_array_type ? qualifiers : 0, depth + 1))
		return false;
	if (tag != DW_TAG_array_type)
		end_word(printer);
	if (!tag_is_pointer(tag))
		return true;
	print(printer, bound ? "(" : "");
	if (die_follow(dwarf_attr(&type, DW_AT_containing_type, &link), &owner)) {
		if (!print_name(printer, &owner, depth))
			return false;
		print(printer, "::");
	}
	print(printer, tag == DW_TAG_reference_type          ? "&"
		       : tag == DW_TAG_rvalue_reference_type ? "&&"
							     : "*");
	printer->after_word = false;
	print_qualifiers(printer, qualifiers);
	return true;
}

/* A member function's qualifiers are those of what its hidden `this` points to. */
static bool print_parameters(struct printer *printer, Dwarf_Die *function, unsigned qualifiers,
			     unsigned depth)
{
	struct children each = children_of(function);
	const char *separator = "";
	Dwarf_Die type;

	print(printer, "(");
	while (children_next(&each)) {
		if (!take_step(printer, function, depth) ||
		    !die_type(&each.die, &type, printer->err))
			return false;
		if (die_flag(&each.die, DW_AT_artificial)) {
			if (!die_is_void(&type) && (!die_type(&type, &type, printer->err) ||
						    !take_qualifiers(printer, &type, &qualifiers)))
				return false;
			continue;
		}
		print(printer, separator);
		separator = ", ";
		if (each.tag == DW_TAG_unspecified_parameters)
			print(printer, "...");
		else if (!print_type(printer, type, depth + 1))
			return false;
	}
	print(printer, ")");
	printer->after_word = true;
	print_qualifiers(printer, qualifiers);
	print(printer, die_flag(function, DW_AT_reference)          ? " &"
		       : die_flag(function, DW_AT_rvalue_reference) ? " &&"
								    : "");
	return children_check(&each, printer->err);
}

static bool print_dimensions(struct printer *printer, Dwarf_Die *array, unsigned depth)
{
	struct children each = children_of(array);
	uint64_t count;

	while (children_next(&each)) {
		if (!take_step(printer, array, depth))
			return false;
		if (subrange_count(&each.die, &count))
			buffer_printf(printer->out, "[%" PRIu64 "]", count);
		else
			print(printer, "[]");
	}
	return children_check(&each, printer->err);
}

/* It follows the chain that print_before() has found to end. */
static bool print_after(struct printer *printer, Dwarf_Die type, unsigned depth)
{
	for (Dwarf_Die inner;; type = inner, depth++) {
		unsigned qualifiers = 0;
		bool bound;

		if (!take_qualifiers(printer, &type, &qualifiers))
			return false;

		int tag = die_tag(&type);
		if (!tag_is_pointer(tag) && tag != DW_TAG_array_type &&
		    tag != DW_TAG_subroutine_type)
			return true;
		if (!find_target(printer, &type, &inner, &bound) ||
		    (tag == DW_TAG_array_type && !print_dimensions(printer, &type, depth)) ||
		    (tag == DW_TAG_subroutine_type &&
		     !print_parameters(printer, &type, qualifiers, depth)))
			return false;
		print(printer, tag_is_pointer(tag) && bound ? ")" : "");
	}
}

static bool print_type(struct printer *printer, Dwarf_Die type, unsigned depth)
{
	return print_before(printer, type, 0, depth) && print_after(printer, type, depth);
}

static void print_character(struct printer *printer, uint32_t code)
{
	static const char escaped[] = "\\'\a\b\f\n\r\t\v", letters[] = "\\'abfnrtv";
	const char *known = code && code < 0x80 ? strchr(escaped, (int)code) : NULL;

	if (known)
		buffer_printf(printer->out, "'\\%c'", letters[known - escaped]);
	else if (code >= ' ' && code <= '~')
		buffer_printf(printer->out, "'%c'", (int)code);
	else
		buffer_printf(printer->out, "'\\%c%0*" PRIx32 "'",
			      code > 0xffff ? 'U'
			      : code > 0xff ? 'u'
					    : 'x',
			      code > 0xffff ? 8
			      : code > 0xff ? 4
					    : 2,
			      code);
}

/* How a constant of a base type is written. Any other type's has a cast. */
static const struct literal {
	const char *type, *prefix, *suffix;
	uint32_t character_mask; /* 0 for a number */
} literals[] = {
	{ "int", "", "" },
	{ "long", "", "L" },
	{ "long long", "", "LL" },
	{ "unsigned int", "", "U" },
	{ "unsigned long", "", "UL" },
	{ "unsigned long long", "", "ULL" },
	{ "char", "", "", UINT8_MAX },
	{ "signed char", "(signed char)", "", UINT8_MAX },
	{ "unsigned char", "(unsigned char)", "", UINT8_MAX },
	{ "wchar_t", "L", "", UINT32_MAX },
	{ "char8_t", "u8", "", UINT8_MAX },
	{ "char16_t", "u", "", UINT16_MAX },
	{ "char32_t", "U", "", UINT32_MAX },
};

static bool print_value(struct printer *printer, Dwarf_Die *parameter, Dwarf_Die type,
			unsigned depth)
{
	const struct literal *literal = NULL;
	Dwarf_Attribute constant;
	uint64_t value;

	if (!dwarf_attr(parameter, DW_AT_const_value, &constant) ||
	    !attribute_number(&constant, &value)) {
		print(printer, "?"); /* clang keeps the whole name if an argument is such */
		return true;
	}
	if (!type_peel(&type, PEEL_TYPEDEFS, printer->err))
		return false;

	const char *name = die_tag(&type) == DW_TAG_base_type ? die_name(&type) ?: "" : "";
	if (text_equal(name, "bool")) {
		print(printer, value ? "true" : "false");
		return true;
	}
	for (size_t i = 0; i < COUNT_OF(literals); i++)
		if (text_equal(name, literals[i].type))
			literal = &literals[i];
	print(printer, literal ? literal->prefix : "(");
	if (!literal && !print_type(printer, type, depth))
		return false;
	print(printer, literal ? "" : ")");
	if (literal && literal->character_mask)
		print_character(printer, (uint32_t)value & literal->character_mask);
	else if (constant.form == DW_FORM_sdata)
		buffer_printf(printer->out, "%" PRId64, (int64_t)value);
	else
		buffer_printf(printer->out, "%" PRIu64, value);
	print(printer, literal ? literal->suffix : "");
	return true;
}

static bool print_argument(struct printer *printer, Dwarf_Die *parameter, int tag, unsigned depth)
{
	Dwarf_Die type;

	print(printer, printer->arguments++ ? ", " : "<");
	if (tag == DW_TAG_GNU_template_template_param) {
		print(printer, die_text(parameter, DW_AT_GNU_template_name) ?: "?");
		return true;
	}
	return die_type(parameter, &type, printer->err) &&
	       (tag == DW_TAG_template_type_parameter
			? print_type(printer, type, depth)
			: print_value(printer, parameter, type, depth));
}

static bool print_arguments(struct printer *printer, Dwarf_Die *parent, unsigned depth)
{
	struct children each = children_of(parent);

	while (children_next(&each)) {
		bool is_pack = each.tag == DW_TAG_GNU_template_parameter_pack;

		if (!is_pack && each.tag != DW_TAG_template_type_parameter &&
		    each.tag != DW_TAG_template_value_parameter &&
		    each.tag != DW_TAG_GNU_template_template_param)
			continue;
		printer->is_template = true;
		if (!take_step(printer, parent, depth) ||
		    !(is_pack ? print_arguments(printer, &each.die, depth + 1)
			      : print_argument(printer, &each.die, each.tag, depth + 1)))
			return false;
	}
	return children_check(&each, printer->err);
}

bool template_arguments_append(Dwarf_Die die, struct type_namer *namer, unsigned depth,
			       struct buffer *out, struct error *err)
{
	struct printer printer = { namer, out, err };
	Dwarf_Attribute link;

	/* The arguments may be with its origin, its declaration or its type unit. */
	do {
		if (!take_step(&printer, &die, depth++) || !print_arguments(&printer, &die, depth))
			return false;
	} while (!printer.is_template &&
		 die_follow(die_origin(&die, &link) ?: dwarf_attr(&die, DW_AT_signature, &link),
			    &die));
	if (printer.is_template)
		print(&printer, !printer.arguments                      ? "<>"
				: text_ends_with(buffer_text(out), ">") ? " >"
									: ">");
	return take_step(&printer, &die, depth) && buffer_check(out, err);
}
