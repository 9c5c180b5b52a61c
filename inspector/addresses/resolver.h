/* Describes the addresses of one file, as items of `results`, for the length of one question. */
#pragma once

#include "inspector/addresses/demangler.h"
#include "inspector/addresses/index/frame_table.h"
#include "inspector/addresses/symbol_table.h"
#include "inspector/warning.h"

enum address_use {
	ADDRESS_PC,     /* the instruction itself */
	ADDRESS_RETURN, /* the call before it */
};

/* It owns nothing. Set the first two fields and zero the rest, which are filled on first use. */
struct resolver {
	struct debug_file *file;
	struct catalog *catalog;

	bool prepared, has_tried_source;
	struct symbol_table *symbols;
	struct source_map *source;  /* of a real file */
	struct frame_table *frames; /* of an index */
	struct error problem;       /* why there are no symbols, or neither of those two */
	struct build_id_text build_id;
	struct demangler demangler;
};

/* Fills `symbols`, or fails. The DWARF is opened only when an address is described. */
MUST_CHECK bool resolver_prepare(struct resolver *resolver, struct error *err);

/* An address within the instruction that `address` stands for. */
static inline uint64_t instruction_address(const struct elf_image *image, uint64_t address,
					   enum address_use use)
{
	return (arch_find(image->machine)->has_mode_bit ? address & ~UINT64_C(1) : address) -
	       (use == ADDRESS_RETURN);
}

/* What users call a file's address: for ET_REL, that of the default layout from 0. */
static inline uint64_t file_address_of(const struct debug_file *file, uint64_t address)
{
	return address - (file->image.type == ET_REL ? DEBUG_FILE_BASE : 0);
}

/*
 * Adds to `result` all but "address": "build_id", and "frames" or else "error". `address` is the
 * file's. It fails only for want of memory.
 */
MUST_CHECK bool resolver_describe(struct resolver *resolver, uint64_t address, enum address_use use,
				  cJSON *result, struct error *err);

/* The same, into an object that `out` has open. */
MUST_CHECK bool resolver_write(struct resolver *resolver, uint64_t address, enum address_use use,
			       struct json_writer *out, struct error *err);

/* Puts `cause` in `result` as its "error", unless it is one that ends the whole question. */
MUST_CHECK bool result_set_error(cJSON *result, const struct error *cause, struct error *err);
MUST_CHECK bool result_write_error(struct json_writer *out, const struct error *cause,
				   struct error *err);
