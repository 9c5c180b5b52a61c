/* The registers and the memory of a request. Each fault is ERR_BAD_REQUEST, and names the field. */
#pragma once

#include "base/array.h"
#include "base/json.h"
#include "inspector/unwind/step.h"

#define SAMPLE_FIELDS "modules registers interrupted stack memory"

MUST_CHECK bool sample_read_pc(const cJSON *request, uint64_t *pc, struct error *err);

MUST_CHECK bool sample_read_registers(const cJSON *request, const struct frame_abi *cpu,
				      struct registers *registers, struct error *err);

enum {
	SAMPLE_RANGES_MAX = 1024
};

/* `stack` and then `memory`. Where ranges overlap, the first counts. */
struct sample_memory {
	struct memory_reader reader;
	ARRAY(struct sample_range) ranges;
	struct buffer bytes;
};

/* Call sample_memory_fini() whether or not this succeeds. */
MUST_CHECK bool sample_read_memory(const cJSON *request, struct sample_memory *memory,
				   struct error *err);
void sample_memory_fini(struct sample_memory *memory);
