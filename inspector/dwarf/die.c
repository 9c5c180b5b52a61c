#include "inspector/dwarf/die.h"

#include <inttypes.h>

enum {
	ORIGINS_MAX = 16
};

bool die_follow(const Dwarf_Attribute *reference, Dwarf_Die *to)
{
	if (!reference)
		return false;

	Dwarf_Attribute copy = *reference;
	if (copy.form != DW_FORM_ref_sup4 && copy.form != DW_FORM_ref_sup8)
		return dwarf_formref_die(&copy, to);

	/* libdw 0.188 would look for these in the file itself. */
	Dwarf *supplement = dwarf_getalt(dwarf_cu_getdwarf(copy.cu));
	Dwarf_Word offset;

	copy.form = copy.form == DW_FORM_ref_sup4 ? DW_FORM_data4 : DW_FORM_data8;
	return supplement && attribute_number(&copy, &offset) &&
	       dwarf_offdie(supplement, offset, to);
}

bool die_reference(Dwarf_Die *die, unsigned attribute, Dwarf_Die *to)
{
	Dwarf_Attribute link;
	struct error unused;

	if (!die_is_compact(die))
		return die_follow(dwarf_attr(die, attribute, &link), to);
	return entry_value(compact_entry_of(die), slot_of_attribute(attribute)) &&
	       compact_follow(die, slot_of_attribute(attribute), to, &unused);
}

Dwarf_Attribute *die_origin(Dwarf_Die *die, Dwarf_Attribute *link)
{
	if (dwarf_hasattr(die, DW_AT_abstract_origin))
		return dwarf_attr(die, DW_AT_abstract_origin, link);
	return dwarf_hasattr(die, DW_AT_specification) ? dwarf_attr(die, DW_AT_specification, link)
						       : NULL;
}

Dwarf_Attribute *die_attribute(Dwarf_Die *die, unsigned attribute, Dwarf_Attribute *found)
{
	Dwarf_Die origin;

	for (unsigned i = 0; i <= ORIGINS_MAX; i++, die = &origin) {
		if (dwarf_attr(die, attribute, found))
			return found;
		if (!die_follow(die_origin(die, found), &origin))
			break;
	}
	return NULL;
}

bool die_is_external(Dwarf_Die *die)
{
	return die_is_compact(die)
		       ? die_has(die, DW_AT_external)
		       : die_attribute(die, DW_AT_external, &(Dwarf_Attribute){ 0 }) != NULL;
}

bool attribute_number(const Dwarf_Attribute *attribute, uint64_t *value)
{
	Dwarf_Attribute copy = *attribute;

	/* Under some names, libdw takes data4 and data8 for offsets into a section. */
	copy.code = DW_AT_byte_size;
	return dwarf_formudata(&copy, value) == 0;
}

const char *die_text(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	const char *text = die_is_compact(die)
				   ? entry_text(compact_entry_of(die), slot_of_attribute(attribute))
				   : dwarf_formstring(die_attribute(die, attribute, &found));

	return text && *text ? text : NULL;
}

const char *die_name(Dwarf_Die *die)
{
	return die_is_void(die) ? NULL : die_text(die, DW_AT_name);
}

const char *die_linkage_name(Dwarf_Die *die)
{
	return die_text(die, DW_AT_linkage_name) ?: die_text(die, DW_AT_MIPS_linkage_name);
}

bool die_number(Dwarf_Die *die, unsigned attribute, uint64_t *value)
{
	Dwarf_Attribute found;
	Dwarf_Word number;

	if (die_is_compact(die)) {
		const union slot_value *kept =
			entry_value(compact_entry_of(die), slot_of_attribute(attribute));

		if (kept)
			*value = kept->number;
		return kept;
	}
	if (!dwarf_attr(die, attribute, &found) || dwarf_formudata(&found, &number) != 0)
		return false;
	*value = number;
	return true;
}

bool die_flag(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	bool value;

	if (die_is_compact(die))
		return die_has(die, attribute) &&
		       !entry_value(compact_entry_of(die), slot_of_attribute(attribute));
	return dwarf_hasattr(die, attribute) &&
	       dwarf_formflag(dwarf_attr(die, attribute, &found), &value) == 0 && value;
}

static bool follow(Dwarf_Die *from, Dwarf_Attribute *reference, Dwarf_Die *to, struct error *err)
{
	if (die_follow(reference, to) && dwarf_tag(to) != DW_TAG_invalid)
		return true;
	return fail_at_die(from, err,
			   reference->form == DW_FORM_ref_sig8 ? "its type unit is missing"
							       : "its type is not a valid DIE");
}

bool die_type(Dwarf_Die *die, Dwarf_Die *type, struct error *err)
{
	Dwarf_Die from = *die;
	Dwarf_Attribute reference;

	if (die_is_compact(die))
		return compact_follow(&from, SLOT_TYPE, type, err);
	if (!die_attribute(&from, DW_AT_type, &reference)) {
		*type = (Dwarf_Die){ 0 };
		return true;
	}
	if (!follow(&from, &reference, type, err))
		return false;
	return !dwarf_hasattr(type, DW_AT_signature) ||
	       !dwarf_attr(type, DW_AT_signature, &reference) ||
	       follow(&from, &reference, type, err);
}

/* Not dwarf_decl_file(), which in 0.188 rejects file 0, the unit's own in DWARF 5. */
const char *die_source(Dwarf_Die *die, uint64_t *line)
{
	Dwarf_Attribute found;
	Dwarf_Word number;
	Dwarf_Files *files;
	Dwarf_Half version;
	Dwarf_Die root;
	size_t count;

	*line = 0;
	if (die_is_compact(die)) {
		die_number(die, DW_AT_decl_line, line);
		return entry_text(compact_entry_of(die), SLOT_FILE);
	}
	if (dwarf_formudata(die_attribute(die, DW_AT_decl_line, &found), &number) == 0)
		*line = number;
	if (dwarf_formudata(die_attribute(die, DW_AT_decl_file, &found), &number) != 0 ||
	    !dwarf_cu_die(found.cu, &root, &version, NULL, NULL, NULL, NULL, NULL) ||
	    (!number && version < 5) || dwarf_getsrcfiles(&root, &files, &count) != 0 ||
	    number >= count)
		return NULL;
	return dwarf_filesrc(files, number, NULL, NULL);
}

bool die_is_big_endian(Dwarf_Die *die)
{
	if (die_is_compact(die))
		return compact_unit_of(die)->dwarf->big_endian;

	const char *ident = elf_getident(dwarf_getelf(dwarf_cu_getdwarf(die->cu)), NULL);

	return ident && ident[EI_DATA] == ELFDATA2MSB;
}

uint8_t die_address_size(Dwarf_Die *die)
{
	uint8_t size = 0;

	if (die_is_compact(die))
		return (uint8_t)compact_unit_fact(die, UNIT_ADDRESS_SIZE);
	dwarf_diecu(die, &(Dwarf_Die){ 0 }, &size, NULL);
	return size;
}

static bool next_compact_child(struct children *each)
{
	const struct compact_entry *at = compact_entry_of(&each->die);
	const struct compact_entry *next = each->started ? at->sibling : at->child;

	each->started = true;
	if (!next)
		return false;
	each->die.addr = (void *)next;
	each->tag = next->tag;
	return true;
}

bool children_next(struct children *each)
{
	if (die_is_compact(&each->die))
		return next_compact_child(each);

	Dwarf_Die next;
	int result =
		each->started ? dwarf_siblingof(&each->die, &next) : dwarf_child(&each->die, &next);

	each->started = true;
	each->failed = result < 0;
	if (result != 0)
		return false;
	each->failed = (const char *)next.addr <= (const char *)each->die.addr;
	if (each->furthest) {
		each->failed |= (uintptr_t)next.addr <= *each->furthest;
		*each->furthest = (uintptr_t)next.addr;
	}
	each->die = next;
	each->tag = dwarf_tag(&each->die);
	each->failed |= each->tag == DW_TAG_invalid;
	return !each->failed;
}

bool children_check(struct children *each, struct error *err)
{
	return !each->failed || fail_at_die(&each->die, err, "it is malformed or cut short");
}

void die_set_error(Dwarf_Die *die, struct error *err, const char *what)
{
	error_set(err, ERR_BAD_INPUT, "DWARF entry at 0x%" PRIx64 ": %s", die_offset(die), what);
}
