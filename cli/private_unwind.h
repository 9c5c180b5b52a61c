/* Answers a request for /unwind, of a kernel's stack, without sending its memory anywhere. */
#pragma once

#include "cli/question.h"

/* The request is the question's body, which is overwritten. Replaces `answer`. */
MUST_CHECK bool private_unwind(struct question *question, struct answer *answer, struct error *err);
