/* What is counted and logged of each request. */
#pragma once

#include "server/http/request.h"

/* Counts a request whose reply took `seconds`, and with -v logs it, without any header or token. */
void access_log(const struct request *request, double seconds);
