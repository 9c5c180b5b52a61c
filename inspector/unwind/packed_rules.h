/* Kernel rules by address, in a form of under two bytes a row that is read where it lies. */
#pragma once

#include "base/key_map.h"
#include "inspector/packed/blocks.h"
#include "inspector/unwind/kernel_rule.h"

/* A zeroed struct is empty. */
struct rule_packer {
	ARRAY(struct packed_rule) rules; /* each distinct one */
	struct key_map by_hash;
	ARRAY(struct rule_start) starts;
};

void rule_packer_fini(struct rule_packer *packer);

/* Addresses must not fall. A rule replaces one that was added for the same address. */
MUST_CHECK bool rule_packer_add(struct rule_packer *packer, uint64_t address,
				const struct kernel_rule *rule, struct error *err);

void rule_packer_write(const struct rule_packer *packer, ZSTD_CCtx *zstd, struct buffer *out);

/* It borrows its bytes. A zeroed struct is empty. */
struct packed_rules {
	struct packed_table rules, runs;
	struct packed_blocks rows;
};

/* As packed_blocks_open(). */
MUST_CHECK bool packed_rules_open(struct packed_rules *packed, struct cursor *c, ZSTD_DCtx *zstd,
				  struct error *err);
void packed_rules_fini(struct packed_rules *packed);

/* Leaves *rule alone if `address` is before the first row. False if the bytes are malformed. */
MUST_CHECK bool packed_rules_find(struct packed_rules *packed, uint64_t address,
				  struct kernel_rule *rule);
