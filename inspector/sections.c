#include "inspector/sections.h"

#include "base/text.h"
#include "elf/inflate.h"

struct named_value {
	uint64_t value;
	const char *name;
};

static const struct named_value types[] = {
	{ SHT_NULL, "NULL" },
	{ SHT_PROGBITS, "PROGBITS" },
	{ SHT_SYMTAB, "SYMTAB" },
	{ SHT_STRTAB, "STRTAB" },
	{ SHT_RELA, "RELA" },
	{ SHT_HASH, "HASH" },
	{ SHT_DYNAMIC, "DYNAMIC" },
	{ SHT_NOTE, "NOTE" },
	{ SHT_NOBITS, "NOBITS" },
	{ SHT_REL, "REL" },
	{ SHT_DYNSYM, "DYNSYM" },
	{ SHT_INIT_ARRAY, "INIT_ARRAY" },
	{ SHT_FINI_ARRAY, "FINI_ARRAY" },
	{ SHT_PREINIT_ARRAY, "PREINIT_ARRAY" },
	{ SHT_GROUP, "GROUP" },
	{ SHT_SYMTAB_SHNDX, "SYMTAB_SHNDX" },
	{ SHT_RELR, "RELR" },
	{ SHT_GNU_ATTRIBUTES, "GNU_ATTRIBUTES" },
	{ SHT_GNU_HASH, "GNU_HASH" },
	{ SHT_GNU_verdef, "VERDEF" },
	{ SHT_GNU_verneed, "VERNEED" },
	{ SHT_GNU_versym, "VERSYM" },
};

static const struct named_value flags[] = {
	{ SHF_WRITE, "write" },
	{ SHF_ALLOC, "alloc" },
	{ SHF_EXECINSTR, "execute" },
	{ SHF_MERGE, "merge" },
	{ SHF_STRINGS, "strings" },
	{ SHF_INFO_LINK, "info_link" },
	{ SHF_LINK_ORDER, "link_order" },
	{ SHF_GROUP, "group" },
	{ SHF_TLS, "tls" },
	{ SHF_COMPRESSED, "compressed" },
	{ SHF_GNU_RETAIN, "retain" },
	{ SHF_EXCLUDE, "exclude" },
};

static void add_type(const struct elf_section *section, cJSON *item)
{
	for (size_t i = 0; i < COUNT_OF(types); i++)
		if (types[i].value == section->type) {
			json_add_text(item, "type", types[i].name);
			return;
		}
	json_add_address(item, "type", section->type);
}

static void describe(const struct elf_image *image, uint32_t index, cJSON *item)
{
	const struct elf_section *section = &image->sections[index];
	uint64_t inflated;

	json_add_uint(item, "index", index);
	cJSON_AddStringToObject(item, "name", section->name);
	add_type(section, item);

	cJSON *names = cJSON_AddArrayToObject(item, "flags");
	for (size_t i = 0; i < COUNT_OF(flags); i++)
		if (section->flags & flags[i].value)
			json_append_text(names, flags[i].name);
	json_add_address_if(item, "address", section->flags & SHF_ALLOC && image->type != ET_REL,
			    section->address);
	json_add_uint(item, "offset", section->offset);
	json_add_uint(item, "size", section->size);
	if (section_is_compressed(section) && section_inflated_size(image, section, &inflated))
		json_add_uint(item, "uncompressed_size", inflated);
	json_add_uint(item, "alignment", section->alignment);
	cJSON_AddBoolToObject(item, "has_contents", section->type != SHT_NOBITS && section->size);
}

/* An index has the headers, which say all but how large a compressed section becomes. */
static bool open_headers(struct catalog *catalog, const struct build_id *id,
			 struct debug_file **file)
{
	if (!catalog->open_index || !catalog->open_index(catalog, id, INDEX_ADDRESSES, file))
		return false;
	for (uint32_t i = 1; i < (*file)->image.section_count; i++) {
		const struct elf_section *section = &(*file)->image.sections[i];

		if (section->flags & SHF_COMPRESSED || text_starts_with(section->name, ".zdebug"))
			return false;
	}
	return true;
}

static bool open_for_role(const struct query *query, enum role *role, struct debug_file **file,
			  struct error *err)
{
	const char *wanted = query_parameter(query, "role");
	struct build_id id;

	*role = wanted && text_equal(wanted, role_name(ROLE_EXECUTABLE)) ? ROLE_EXECUTABLE
									 : ROLE_DEBUGINFO;
	if (wanted && !text_equal(wanted, role_name(*role)))
		return fail(err, ERR_BAD_REQUEST,
			    "role: '%.100s' is neither debuginfo nor executable", wanted);
	if (!query_build_id(query, "build_id", &id, err))
		return false;
	if (*role == ROLE_DEBUGINFO && open_headers(query->catalog, &id, file))
		return true;
	if (wanted)
		return query->catalog->open(query->catalog, &id, *role, file, err);
	if (!catalog_open_either(query->catalog, &id, *role, file, err))
		return false;
	if (!(*file)->identity.debug_grade)
		*role = ROLE_EXECUTABLE;
	return true;
}

bool query_sections(struct query *query, struct error *err)
{
	struct debug_file *file;
	struct page page;
	enum role role;

	if (!query_page(query, &page, err) || !open_for_role(query, &role, &file, err))
		return false;
	json_add_text(query->answer, "role", role_name(role));
	for (uint32_t i = 1; i < file->image.section_count && !page.full; i++) {
		cJSON *item = page_add(&page, i);

		if (item)
			describe(&file->image, i, item);
	}
	return true;
}
