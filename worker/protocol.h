/*
 * What the server and a worker say to each other. A job is JOB_HANDLER and JOB_INPUT from the
 * server, then any number of messages from the worker, ending with JOB_DONE or JOB_FAILED. A
 * question gets ANSWER or ANSWER_FAILED. Both ends are one program, so heads are structs as they
 * lie in memory; but a worker may have been subverted by its input, so the server checks what it
 * gets.
 */
#pragma once

#include "base/workspace.h"

/* clang-format off */
enum message_type {
	/* From the server.	head			body		descriptor */
	WORKER_SETUP,	/*	struct worker_setup */
	JOB_HANDLER,	/*	code_reference */
	JOB_INPUT,	/*	as the handler says */
	ANSWER,
	ANSWER_FAILED,	/*	struct error */

	/* From a worker. */
	JOB_DONE,	/*				the result */
	JOB_FAILED,	/*	struct error		the result */
	ASK_SCRATCH,	/*	the answer brings an unnamed file */
	FIRST_JOB_MESSAGE, /* from here on, each kind of job numbers its own */
};
/* clang-format on */

/* Names a function of this program in a way that holds in every process that runs it. */
typedef uintptr_t code_reference;

extern const char code_anchor;

#define CODE_REFERENCE(pointer) ((uintptr_t)(pointer) - (uintptr_t)&code_anchor)
/* Only a worker resolves one: the server follows no pointer that a worker chose. */
#define CODE_RESOLVE(type, reference) ((type)((uintptr_t)&code_anchor + (reference)))

struct worker_setup {
	struct limits limits;
	uint64_t memory;
	int32_t niceness;
	uint8_t may_use_network, log_json;
	uint16_t disassembles;
};
