#include "base/scratch.h"

#include "base/file.h"

bool scratch_create(const struct scratch *scratch, int *fd, struct error *err)
{
	return scratch->create ? scratch->create(scratch->context, fd, err)
			       : file_create_unnamed(scratch->dir, fd, err);
}
