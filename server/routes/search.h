/* The search of types, members, functions and variables. */
#pragma once

#include "server/http/request.h"

/* It blocks. */
MUST_CHECK bool get_search(struct request *request, struct error *err);
