#pragma once

#include "server/http/request.h"

/*
 * Counts a request whose reply is ready after `seconds`, and with -v logs it. No header, so no
 * token, is logged.
 */
void access_log(const struct request *request, double seconds);
