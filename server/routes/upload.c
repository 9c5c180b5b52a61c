#include "server/routes/routes.h"

const struct route upload_routes[] = {
	{ 0 },
};
