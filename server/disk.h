#pragma once

#include <sys/statvfs.h>

/* The share of the file system at `path` that is free; 1 if that cannot be told. */
static inline double disk_free_ratio(const char *path)
{
	struct statvfs disk;

	return statvfs(path, &disk) == 0 && disk.f_blocks
		       ? (double)disk.f_bavail / (double)disk.f_blocks
		       : 1;
}
