#include "server/routes/routes.h"

const struct route explorer_routes[] = {
	{ 0 },
};
