#include "server/routes/routes.h"

const struct route source_routes[] = {
	{ 0 },
};
