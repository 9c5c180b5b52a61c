#include "server/routes/routes.h"

const struct route frame_routes[] = {
	{ 0 },
};
