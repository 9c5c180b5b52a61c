#include "server/federation/federation.h"

bool federation_new(struct server *server, struct federation **out, struct error *err)
{
	*out = NULL;
	return true;
}

void federation_free(struct federation *federation)
{
}
