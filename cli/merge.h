/* Joins two answers to one /oops or /symbolize: that of local files, and that of a server. */
#pragma once

#include "inspector/catalog.h"

/* Whether there are results, and each has frames and no warning. */
bool merge_is_needless(const cJSON *local);

/*
 * Leaves the joined answer in *local; what is left in *served is of no use. Each result is the
 * local one unless the server's is better, as when a local module is stripped or of another build.
 * A report's code and explanation go with the result of its pc. `files` are the local ones.
 */
void merge_answers(struct catalog *files, cJSON **local, cJSON **served);
