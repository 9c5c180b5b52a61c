/*
 * The writer follows where a compiler would put each member, and adds padding only where that falls
 * short of the real offset. A struct whose members overlap, as the variants of a Rust enum do, or a
 * C++ member in the tail of its base, is dealt into lanes that do not, and those share a union.
 */
#include "inspector/types/header/records.h"

#include <inttypes.h>
#include <sys/param.h>

#include "inspector/types/header/identifiers.h"

enum {
	COMMENT_COLUMN = 64
};

struct body {
	struct header *header;
	struct record record;
	size_t *lanes; /* of each field, from 1; 0 if it is left out */
	size_t lane_count;
	bool packed;
	uint64_t alignment; /* that the members so far give it */
	struct position at;
	struct buffer *out;
	struct error *err;
};

static void body_fini(struct body *body)
{
	record_fini(&body->record);
	free(body->lanes);
}

static void indent(struct body *body)
{
	for (unsigned i = 0; i < body->at.indent; i++)
		buffer_append_text(body->out, "\t");
}

static bool pad(struct body *body, uint64_t from, uint64_t to)
{
	while (from < to) {
		uint64_t bits = from % 8 || to - from < 8 ? MIN(8 - from % 8, to - from)
							  : (to - from) / 8 * 8;

		indent(body);
		buffer_append_text(body->out, "unsigned char ");
		if (bits >= 8 && !header_add_identifier(body->header, body->at.space, "__padding",
							body->out, body->err))
			return false;
		buffer_printf(body->out, bits < 8 ? ": %" PRIu64 ";\n" : "[%" PRIu64 "];\n",
			      bits < 8 ? bits : bits / 8);
		from += bits;
	}
	return true;
}

static void comment_on(struct body *body, const struct record_field *field)
{
	const char *text = buffer_text(body->out);
	size_t column = 0;

	for (size_t i = body->out->size; i > 0 && text[i - 1] != '\n'; i--)
		column += text[i - 1] == '\t' ? 8 : 1;
	buffer_printf(body->out, "%*s/* %5" PRIu64,
		      column < COMMENT_COLUMN ? (int)(COMMENT_COLUMN - column) : 1, "",
		      body->at.base + field->bit_offset / 8);
	if (field->bit_size)
		buffer_printf(body->out, ", bit %" PRIu64, field->bit_offset % 8);
	buffer_append_text(body->out, " */\n");
}

static bool declare_field(struct body *body, const struct record_field *field, bool may_be_flexible)
{
	struct position at = { body->at.space, body->at.base + field->offset, body->at.indent };
	AUTO_BUFFER struct buffer name = { 0 };
	Dwarf_Die inner;

	if (!field_inner_record(field, &inner, body->err))
		return false;
	if (!field->name && !die_is_void(&inner))
		return header_write_record(body->header, &inner, NULL, at, body->out, body->err);
	return header_add_identifier(body->header, at.space,
				     field->name
					     ?: field_is_base(field) ? "__base"
								     : "__unnamed",
				     &name, body->err) &&
	       body->header->declare(body->header, field->type, buffer_text(&name), may_be_flexible,
				     at, body->out, body->err);
}

/* Writes a field that follows `bit`. */
static bool write_field(struct body *body, const struct record_field *field, uint64_t bit,
			bool may_be_flexible)
{
	struct type_index *index = body->header->unfolding.index;
	uint64_t stated = field_stated_alignment(field, &body->record), size;
	struct alignment own = { 1 };

	if (!type_size(index, field->type, &size, body->err) ||
	    (!body->packed && !type_alignment(index, field->type, &own, body->err)))
		return false;
	if (stated <= own.bytes || field->bit_size)
		stated = 0;

	uint64_t alignment = stated ?: own.bytes;
	uint64_t natural = body->packed && field->bit_size
				   ? bit
				   : field_natural_start(field, size, alignment, bit);
	body->alignment = MAX(body->alignment, alignment);
	if (natural != field->bit_offset && !pad(body, bit, field->bit_offset))
		return false;
	indent(body);
	if (!declare_field(body, field, may_be_flexible))
		return false;
	if (field->bit_size)
		buffer_printf(body->out, " : %" PRIu64, field->bit_size);
	if (stated)
		buffer_printf(body->out, " __attribute__((aligned(%" PRIu64 ")))", stated);
	buffer_append_text(body->out, ";");
	comment_on(body, field);
	return true;
}

static bool write_lane(struct body *body, size_t lane, bool is_union, uint64_t *end)
{
	const struct record *record = &body->record;
	bool named = false;

	*end = 0;
	for (size_t i = 0; i < record->count; i++) {
		const struct record_field *field = &record->fields[i];
		/* Padding might have to follow any other. */
		bool may_be_flexible = named && !is_union && body->lane_count == 1 &&
				       i + 1 == record->count &&
				       align_up(field->offset, body->alignment) >= record->size;

		if (body->lanes[i] != lane)
			continue;
		if (!write_field(body, field, is_union ? 0 : *end, may_be_flexible))
			return false;
		*end = MAX(*end, field_end_bit(field));
		named |= field->name != NULL;
	}
	return true;
}

static void open_block(struct body *body, const char *keyword)
{
	indent(body);
	buffer_printf(body->out, "%s {\n", keyword);
	body->at.indent++;
}

static void close_block(struct body *body, const char *ending)
{
	body->at.indent--;
	indent(body);
	buffer_printf(body->out, "}%s", ending);
}

static bool write_lanes(struct body *body, bool is_union)
{
	uint64_t end;

	if (!is_union)
		open_block(body, "union");
	for (size_t lane = 1; lane <= body->lane_count; lane++) {
		open_block(body, "struct");
		if (!write_lane(body, lane, false, &end))
			return false;
		close_block(body, " __attribute__((packed));\n");
	}
	if (!pad(body, 0, 8 * body->record.size))
		return false;
	if (!is_union)
		close_block(body, ";\n");
	return true;
}

/* C has nothing like an empty base, which takes no room though its size is 1. */
static bool is_left_out(struct body *body, const struct record_field *field, bool *left_out)
{
	SCOPED(record_fini) struct record base = { 0 };
	struct type_index *index = body->header->unfolding.index;
	Dwarf_Die type = field->type;

	*left_out = !field->placed || !field->sized;
	if (*left_out || field->role != FIELD_BASE || field->size != 1)
		return true;
	if (!type_resolve(index, &type, body->err) || !record_init(&base, index, &type, body->err))
		return false;
	*left_out = !base.count;
	return true;
}

/* A field joins the last lane if it fits there. A union of C's own is one lane. */
static bool deal_lanes(struct body *body, bool is_union)
{
	const struct record *record = &body->record;
	uint64_t end = 0;
	bool left_out;

	body->lanes = calloc(record->count + 1, sizeof *body->lanes);
	if (!body->lanes)
		return fail_no_memory(body->err);
	for (size_t i = 0; i < record->count; i++)
		is_union &= !record->fields[i].bit_offset;
	body->lane_count = 1;
	for (size_t i = 0; i < record->count; i++) {
		if (!is_left_out(body, &record->fields[i], &left_out))
			return false;
		if (left_out)
			continue;
		body->lane_count += !is_union && record->fields[i].bit_offset < end;
		body->lanes[i] = body->lane_count;
		end = field_end_bit(&record->fields[i]);
	}
	return true;
}

bool header_write_record(struct header *header, Dwarf_Die *type, const char *tag,
			 struct position at, struct buffer *out, struct error *err)
{
	SCOPED(body_fini) struct body body = { header, .alignment = 1, .at = at, out, err };
	bool is_union = type_kind_of(type) == TYPE_UNION;
	struct alignment whole;
	uint64_t end;

	if (!unfolding_enter(&header->unfolding, type, &body.record, err) ||
	    !type_alignment(header->unfolding.index, *type, &whole, err) ||
	    !deal_lanes(&body, is_union))
		return false;
	body.packed = whole.packed || body.lane_count > 1;
	buffer_printf(out, "%s %s%s{\n", record_keyword(type), tag ?: "", tag ? " " : "");
	body.at.indent++;
	if (body.lane_count > 1 ? !write_lanes(&body, is_union)
				: !write_lane(&body, 1, is_union, &end) ||
					  (align_up(end, 8 * whole.bytes) < 8 * body.record.size &&
					   !pad(&body, is_union ? 0 : end, 8 * body.record.size)))
		return false;
	close_block(&body, body.packed ? " __attribute__((packed))" : "");
	if (whole.bytes > body.alignment)
		buffer_printf(out, " __attribute__((aligned(%" PRIu64 ")))", whole.bytes);
	header->unfolding.depth--;
	return true;
}
