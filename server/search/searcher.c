#include "server/search/searcher.h"

bool searcher_new(struct server *server, struct searcher **out, struct error *err)
{
	*out = NULL;
	return true;
}

bool searcher_start(struct searcher *searcher, struct error *err)
{
	return true;
}

void searcher_free(struct searcher *searcher)
{
}

uint64_t searcher_backlog(struct searcher *searcher)
{
	return 0;
}
