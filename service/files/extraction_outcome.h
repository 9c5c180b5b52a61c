/* What an attempt to extract a member tells of its package. */
#pragma once

#include "service/origin/origin.h"

void extraction_succeeded(const struct origin_opener *origins, const struct located_file *file);

/*
 * `err` is from opening the origin or from the worker, and becomes what a client is told. A package
 * that has changed is ERR_BUSY. One that has rotted is logged and listed as a problem; that is
 * ERR_BUSY for as long as another copy may help, and then ERR_BAD_INPUT.
 */
void extraction_explain_failure(const struct origin_opener *origins,
				const struct located_file *file, struct error *err);
