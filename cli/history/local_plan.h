/* Plans a history of the kernels among relinfo's operands. */
#pragma once

#include "cli/local/local_files.h"
#include "inspector/history/history.h"
#include "inspector/history/request.h"

/*
 * Appends the body that query_history() takes. Without an index it takes long to search a kernel's
 * modules, so that is done only if its vmlinux lacks the name.
 */
MUST_CHECK bool local_plan_write(struct local_files *local, const struct history_request *request,
				 struct buffer *body, struct error *err);
