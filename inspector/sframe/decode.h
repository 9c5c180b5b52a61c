/* The bytes of an .sframe section, versions 1 to 3, in one form. */
#pragma once

#include "base/buffer.h"
#include "elf/arch.h"

enum sframe_flag {
	SFRAME_SORTED = 1,
	SFRAME_FRAME_POINTER = 2,
	SFRAME_PCREL = 4, /* a function's start counts from its own field */
};

struct sframe_abi {
	const char *name;
	const struct arch *arch;
	uint8_t cfa_scale;       /* of a stored CFA offset */
	bool saves_in_registers; /* in version 2, an odd offset stands for a register */
};

/* What a table's header says about all of its functions. */
struct sframe_header {
	const struct sframe_abi *abi;
	uint8_t version, flags;
	int8_t fixed_fp, fixed_ra; /* from the CFA; 0: none */
	bool big_endian;
};

struct sframe_function {
	struct sframe_header header;
	uint64_t field_offset; /* of `start`, in the section */
	int64_t start;         /* as stored */
	uint64_t rows_offset;  /* in the section */
	uint64_t frame_size;   /* the most that a row based on SP shows */
	uint32_t size, row_count;
	uint8_t offset_width;
	uint8_t repeat_size; /* the rows describe a block that repeats; 0: they do not */
	bool frame_size_exact, flexible, signal_frame, signs_ra, key_b;
};

enum sframe_base {
	SFRAME_NO_RULE,
	SFRAME_FROM_CFA,
	SFRAME_FROM_REGISTER,
};

/* A value is base + offset, or with `indirect` the word stored there. */
struct sframe_rule {
	enum sframe_base base;
	uint32_t number; /* of the register */
	int64_t offset;
	bool indirect;
};

/* Without a rule, FP or RA is unchanged. Without one for the CFA, the frame is the outermost. */
struct sframe_row {
	uint32_t offset; /* from the start of the function, or of its repeated block */
	struct sframe_rule cfa, fp, ra;
	bool ra_signed;
};

/* A zeroed struct is empty. */
struct sframe_section {
	struct bytes bytes;         /* borrowed */
	struct sframe_header first; /* no ABI if the section holds no table */
	uint64_t table_count, row_count;
	ARRAY(struct sframe_function) functions; /* in the section's order */
};

/*
 * Reads every table and checks every row, in time proportional to the size of `bytes`. Damage is
 * ERR_BAD_INPUT, with its offset. Call sframe_section_fini() whether or not this succeeds.
 */
MUST_CHECK bool sframe_section_init(struct sframe_section *section, struct bytes bytes,
				    struct error *err);
void sframe_section_fini(struct sframe_section *section);

struct sframe_rows {
	const struct sframe_function *function;
	struct cursor cursor;
	uint32_t remaining;
};

struct sframe_rows sframe_rows_of(const struct sframe_section *section,
				  const struct sframe_function *function);
/* False after the last row. */
bool sframe_rows_next(struct sframe_rows *rows, struct sframe_row *row);

/* The row in force `offset` bytes into the function. False if there is none. */
bool sframe_row_at(const struct sframe_section *section, const struct sframe_function *function,
		   uint64_t offset, struct sframe_row *row);
