/* What a code address is, by the words that a kernel prints before and after it. */
#pragma once

#include "inspector/oops/span.h"

enum mention_role {
	MENTION_FRAME,       /* an entry of a call trace */
	MENTION_STACK_WORD,  /* the same, but only found on the stack, and marked "?" */
	MENTION_INTERRUPTED, /* the same, but marked as a pc */
	MENTION_PC,          /* a register dump's pc */
	MENTION_FIRST_PC,    /* the same, where the call trace begins by repeating it */
	MENTION_INSTRUCTION, /* another address that is an instruction's own */
	MENTION_LINK,        /* the register that holds a return address */
	MENTION_WARNING,     /* the heading of a WARN() */
	MENTION_CALLER,      /* in any other sentence: kernels name their callers */
};

struct mention_context {
	enum mention_role role;
	bool reliable;
	bool plain; /* no more than addresses and one label come before it */
};

struct mention_context mention_context_of(struct span before, const char *after);
