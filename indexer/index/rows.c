#include "indexer/index/rows.h"

#include "base/text.h"
#include "indexer/store/key.h"

void row_read_member(struct sql *row, struct member *member)
{
	member->number = (uint32_t)sql_int(row);
	member->parent = (uint32_t)sql_int(row);
	member->position = (uint32_t)sql_int(row);
	member->form = (uint32_t)sql_int(row);
	member->offset = sql_int(row);
	member->packed_size = (uint64_t)sql_int(row);
	member->mtime = sql_int(row);
	member->content.digest = (uint64_t)sql_int(row);
	member->content.size = (uint64_t)sql_int(row);
}

void row_read_elf(struct sql *row, struct elf_facts *elf)
{
	struct identity *identity = &elf->identity;

	memset(elf, 0, sizeof *elf);
	build_id_from_bytes(sql_blob(row), &identity->build_id);
	identity->kind = (uint8_t)sql_int(row);
	identity->debug_grade = (uint8_t)sql_int(row);
	identity->code_grade = (uint8_t)sql_int(row);
	identity->bits = (uint8_t)sql_int(row);
	identity->big_endian = (uint8_t)sql_int(row);
	identity->relocatable = (uint8_t)sql_int(row);
	identity->portable_differs = (uint8_t)sql_int(row);
	identity->machine = (uint16_t)sql_int(row);
	TEXT_SET(identity->arch.text, sql_text(row));
	TEXT_SET(identity->name, sql_text(row));
	TEXT_SET(identity->release, sql_text(row));
	identity_sanitize(identity);
	elf->relocations.resolved = (uint64_t)sql_int(row);
	elf->relocations.kept = (uint64_t)sql_int(row);
	elf->relocations.unsupported = (uint64_t)sql_int(row);
}

void row_read_origin(struct sql *row, struct origin *origin)
{
	origin->row = sql_int(row);
	origin->stamp.size = (uint64_t)sql_int(row);
	origin->stamp.mtime_ns = sql_int(row);
	origin->loose = sql_int(row);
	origin->kind = sql_int(row) ? ORIGIN_UPLOAD : ORIGIN_LOCAL;
	TEXT_SET(origin->path.text, sql_text(row));
	if (*origin->path.text != '/')
		origin->kind = ORIGIN_REPOSITORY;
}

void row_read_file(struct sql *row, struct located_file *file)
{
	row_read_origin(row, &file->origin);
	TEXT_SET(file->name.text, sql_text(row));
	row_read_member(row, &file->member);
	file->member.key_namespace = origin_key_namespace(&file->origin);
	row_read_elf(row, &file->elf);
	file->package_has_problems = sql_int(row);
}

/* An upload never stands in for what was there before it. */
static bool is_as_good(const struct located_file *file, const struct located_file *best,
		       enum role role)
{
	return identity_grade(&file->elf.identity, role) >=
		       identity_grade(&best->elf.identity, role) &&
	       (file->origin.kind != ORIGIN_UPLOAD || best->origin.kind == ORIGIN_UPLOAD);
}

bool rows_best_for_role(struct sql *query, enum role role, origin_filter *accepts,
			struct located_file *file, struct error *err)
{
	struct located_file other;

	if (!sql_next(query))
		return sql_check(query, err) && fail(err, ERR_NOT_FOUND, "not in the index");
	row_read_file(query, file);
	if (!accepts || accepts(&file->origin))
		return true;
	while (sql_next(query)) {
		row_read_file(query, &other);
		if (is_as_good(&other, file, role) && accepts(&other.origin)) {
			*file = other;
			break;
		}
	}
	return sql_check(query, err);
}
