/* Finds what one entry of a log stands for in one file: by its function, or as a bare address. */
#pragma once

#include "inspector/addresses/function_match.h"
#include "inspector/oops/code_check.h"
#include "inspector/oops/kernel_log.h"

struct entry_match {
	struct function_match found; /* for a bare address, only its locations */
	bool is_settled;             /* there is one location; else `problem` says why not */
	struct error problem;        /* if it is settled, a doubt; or ERR_NONE */
	enum code_verdict code;      /* for a report's pc, if it is settled */
};

/* `resolver` must be prepared. */
void entry_match_find(const struct resolver *resolver, const struct kernel_log *log,
		      const struct log_entry *entry, struct entry_match *match);
