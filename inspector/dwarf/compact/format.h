/*
 * Compact DWARF, the format of a type index: the DIEs that questions about types read, with the
 * attributes that they read, and each repeated piece only once.
 *
 * A *node* is a DIE that has an id: a struct, union, class, enum, typedef or base type. Its *shape*
 * is a tree of entries: its own, its members', and those of the pointers, arrays and qualifiers
 * that lead from them to other nodes. A shape refers to those by *label*, a number that stands for
 * a tag and a name, and means the node with that label in the unit at hand. So the thousand copies
 * of task_struct in a kernel have one shape, and a unit is a list of offsets, labels and shapes.
 * Functions, variables and the first DIE of each unit are shapes too, but nothing refers to them.
 *
 * Numbers are ULEB128. The file is COMPACT_FORMAT; then 0, or the size of the rest once zstd has
 * inflated it; then how many shapes are in a group; then each section.
 */
#pragma once

#include <dwarf.h>
#include <stdbool.h>
#include <stdint.h>

enum {
	COMPACT_FORMAT = 3,
	COMPACT_DEPTH_MAX = 96, /* of a shape */
	COMPACT_GROUP_MAX = 64,
	COMPACT_COLUMNS = 9, /* of each table; those that it does not use take no room */
	PREFIX_MAX = 30,
	PREFIXED_NAME_MAX = 256, /* a longer one is written whole */
	/* A larger file is compressed in blocks, so that a question inflates only what it needs. */
	COMPACT_INFLATED_MAX = 3 << 20,
};

/* The first few are packed/blocks.h, and the others packed/table.h. */
enum compact_section {
	/*
	 * The shapes. An entry is the row of its form; then the values of its slots, in order;
	 * then, with SLOT_CHILDREN, an entry for each child, and a 0.
	 */
	SECTION_SHAPES,
	/*
	 * The names in the shapes, in the same order. A first byte of 1 + n, with n up to
	 * PREFIX_MAX, stands for the first n bytes of the last sibling's name.
	 */
	SECTION_TEXT,
	/*
	 * For each node of a unit, twice its distance from the last, plus 1 if its label and shape
	 * are each the next after the last one's. If they are not, their zigzag differences follow.
	 */
	SECTION_NODES,
	SECTION_STRINGS, /* texts that many shapes share */

	SECTION_GROUPS, /* where each group of shapes starts, and its names */
	SECTION_FORMS,
	SECTION_STRING_OFFSETS,
	SECTION_UNITS,
	SECTION_DEBUG_SECTIONS, /* the names and sizes of those that it stands for */

	/* The rest are for inspector/types/. */
	SECTION_NAMES,
	SECTION_VARIANTS,
	SECTION_FUNCTIONS,
	SECTION_VARIABLES,
	SECTION_INLINE_FUNCTIONS, /* those with an abstract instance; they have no address */
	SECTION_COUNT,
};

enum {
	SECTION_FIRST_TABLE = SECTION_GROUPS
};

/* clang-format off */
enum { GROUP_SHAPES, GROUP_TEXT };
/* The last two have a bit for each slot. Row 0 is not used. */
enum { FORM_TAG, FORM_PRESENT, FORM_VALUED };
/* Nodes are numbered through all units. */
enum { UNIT_OFFSET, UNIT_SIZE, UNIT_TYPE, UNIT_VERSION, UNIT_ADDRESS_SIZE, UNIT_ROOT_SHAPE,
       UNIT_FIRST_NODE, UNIT_NODE_COUNT, UNIT_NODE_LIST };

/*
 * SECTION_NAMES has a row for each name, in order, with its first variant, or with no copies and a
 * declaration. Its other variants are in SECTION_VARIANTS, from where those of the last name end.
 *
 * What follows from the shapes is left 0 in a file compressed whole: fingerprints, kinds, and each
 * ..._TEXT, which is 1 more than the offset of the name in SECTION_TEXT.
 */
enum { VARIANT_NODE, VARIANT_COPIES, VARIANT_FINGERPRINT, NAME_OTHERS_END, NAME_KIND, NAME_TEXT };
/* By name, as in struct definition. Addresses are zigzag, since a kernel's are negative. */
enum { SYMBOL_SHAPE, SYMBOL_UNIT, SYMBOL_ADDRESS, SYMBOL_SIZE, SYMBOL_PER_THREAD, SYMBOL_TEXT,
       SYMBOL_CODE, SYMBOL_SAME_AS };
enum { DEBUG_SECTION_STRING, DEBUG_SECTION_SIZE };
/* clang-format on */

/* The attributes that are kept. An entry has those of its DIE's origins too, as die.h reads them.
 */
enum slot {
	/* The next name in SECTION_TEXT. The last two only where they differ from the one before.
	 */
	SLOT_LINKAGE_NAME,
	SLOT_NAME,
	SLOT_SHORT_NAME,
	SLOT_QUALIFIED_NAME,

	/* A row of SECTION_STRING_OFFSETS. */
	SLOT_FILE,
	SLOT_COMP_DIR,
	SLOT_PRODUCER,

	/* The zigzag difference from the last of these among its siblings. */
	SLOT_MEMBER_LOCATION,
	SLOT_DATA_BIT_OFFSET,
	SLOT_CONST_VALUE,

	/* An enum reference_kind. */
	SLOT_TYPE,
	SLOT_CONTAINING_TYPE,

	/* A number. */
	SLOT_LINE,
	SLOT_BYTE_SIZE,
	SLOT_ENCODING,
	SLOT_ALIGNMENT,
	SLOT_BIT_SIZE,
	SLOT_BIT_OFFSET,
	SLOT_ELEMENT_COUNT,
	SLOT_LOWER_BOUND,
	SLOT_UPPER_BOUND,
	SLOT_LANGUAGE,

	/* A flag: it has a value only if that is false. */
	SLOT_DECLARATION,
	SLOT_ARTIFICIAL,
	SLOT_VECTOR,

	/* These have no value. */
	SLOT_DATA_LOCATION,
	SLOT_CALLING_CONVENTION,
	SLOT_EXTERNAL,
	SLOT_NEGATIVE, /* its constant is, whatever its type */
	SLOT_WIDE,     /* its constant was a block, of which the lowest 64 bits are kept */
	SLOT_CHILDREN,
	SLOT_NONE,
};

#define SLOT_BIT(slot) (UINT32_C(1) << (slot))

static inline enum slot slot_of_attribute(uint64_t attribute)
{
	switch (attribute) {
		/* clang-format off */
	case DW_AT_linkage_name: return SLOT_LINKAGE_NAME;
	case DW_AT_name: return SLOT_NAME;
	case DW_AT_decl_file: return SLOT_FILE;
	case DW_AT_comp_dir: return SLOT_COMP_DIR;
	case DW_AT_producer: return SLOT_PRODUCER;
	case DW_AT_type: return SLOT_TYPE;
	case DW_AT_containing_type: return SLOT_CONTAINING_TYPE;
	case DW_AT_data_member_location: return SLOT_MEMBER_LOCATION;
	case DW_AT_data_bit_offset: return SLOT_DATA_BIT_OFFSET;
	case DW_AT_const_value: return SLOT_CONST_VALUE;
	case DW_AT_decl_line: return SLOT_LINE;
	case DW_AT_byte_size: return SLOT_BYTE_SIZE;
	case DW_AT_encoding: return SLOT_ENCODING;
	case DW_AT_alignment: return SLOT_ALIGNMENT;
	case DW_AT_bit_size: return SLOT_BIT_SIZE;
	case DW_AT_bit_offset: return SLOT_BIT_OFFSET;
	case DW_AT_count: return SLOT_ELEMENT_COUNT;
	case DW_AT_lower_bound: return SLOT_LOWER_BOUND;
	case DW_AT_upper_bound: return SLOT_UPPER_BOUND;
	case DW_AT_language: return SLOT_LANGUAGE;
	case DW_AT_declaration: return SLOT_DECLARATION;
	case DW_AT_artificial: return SLOT_ARTIFICIAL;
	case DW_AT_GNU_vector: return SLOT_VECTOR;
	case DW_AT_data_location: return SLOT_DATA_LOCATION;
	case DW_AT_calling_convention: return SLOT_CALLING_CONVENTION;
	case DW_AT_external: return SLOT_EXTERNAL;
	default: return SLOT_NONE;
		/* clang-format on */
	}
}

/* The low two bits of a reference, and what the bits above them are. */
enum reference_kind {
	REFERENCE_ENTRY, /* the form of an entry, whose values follow */
	REFERENCE_LABEL, /* a label: its first node in the unit */
	REFERENCE_LATER, /* a label; how many of its nodes in the unit to pass over follows */
	REFERENCE_NODE,  /* the number of a node in another unit */
	REFERENCE_BITS = 2,
};

/* Gives numbers near 0 few bits, whatever their sign. */
static inline uint64_t zigzag64(uint64_t number)
{
	return number << 1 ^ -(number >> 63);
}

static inline uint64_t unzigzag64(uint64_t number)
{
	return number >> 1 ^ -(number & 1);
}
