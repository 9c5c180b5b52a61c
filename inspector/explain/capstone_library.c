#include "inspector/explain/capstone_library.h"

#include <dlfcn.h>

#define SONAME_OF(major) "libcapstone.so." #major
#define SONAME(major) SONAME_OF(major)
#define BIND(name) (functions.name = dlsym(library, "cs_" #name))

const struct capstone *capstone_load(struct error *err)
{
	static struct capstone functions;
	static struct error failure;
	static void *library;

	if (!library && failure.kind == ERR_NONE) {
		library = dlopen(SONAME(CS_API_MAJOR), RTLD_NOW);
		if (!library || !BIND(open) || !BIND(close) || !BIND(option) || !BIND(disasm) ||
		    !BIND(free))
			error_set(&failure, ERR_UNSUPPORTED, "cannot load Capstone: %s", dlerror());
	}
	if (failure.kind == ERR_NONE)
		return &functions;
	*err = failure;
	return NULL;
}
