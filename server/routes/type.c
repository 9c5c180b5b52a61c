#include "server/routes/routes.h"

const struct route type_routes[] = {
	{ 0 },
};
