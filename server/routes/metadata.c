#include "server/routes/routes.h"

const struct route metadata_routes[] = {
	{ 0 },
};
