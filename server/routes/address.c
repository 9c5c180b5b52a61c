#include "server/routes/routes.h"

const struct route address_routes[] = {
	{ 0 },
};
