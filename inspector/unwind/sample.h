/* The `registers` and `stack` of a request. Each fault is ERR_BAD_REQUEST, and names the field. */
#pragma once

#include "base/json.h"
#include "inspector/unwind/step.h"

MUST_CHECK bool sample_read_pc(const cJSON *request, uint64_t *pc, struct error *err);

MUST_CHECK bool sample_read_registers(const cJSON *request, const struct frame_abi *cpu,
				      struct registers *registers, struct error *err);

/* Sets the address and the bytes of `stack`, which are kept in `storage`. */
MUST_CHECK bool sample_read_stack(const cJSON *request, struct buffer *storage, struct stack *stack,
				  struct error *err);
