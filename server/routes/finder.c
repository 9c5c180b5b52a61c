#include "server/routes/routes.h"

const struct route finder_routes[] = {
	{ 0 },
};
