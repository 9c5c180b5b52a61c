/* The modules that a kernel has loaded, from its list of them. */
#pragma once

#include "cli/dump/kernel_data.h"

struct loaded_section {
	char name[128];
	uint64_t address;
};
DEFINE_ARRAY(loaded_section);

/* Its texts are untrusted. */
struct loaded_module {
	char name[64];
	struct build_id build_id;             /* none, if it has no note or that cannot be read */
	uint64_t base, size;                  /* of its code */
	bool is_loading;                      /* so its .init sections are not freed yet */
	struct loaded_section_array sections; /* as in /sys/module/NAME/sections */
};

/* A zeroed struct is empty. */
struct loaded_modules {
	ARRAY(struct loaded_module) list; /* the newest first, as in /proc/modules */
	struct buffer problems;           /* what could not be read, a line for each */
};

/* Memory that is missing or corrupt is no failure: it gives `problems`. */
MUST_CHECK bool loaded_modules_read(struct kernel_data *data, struct loaded_modules *modules,
				    struct error *err);
void loaded_modules_fini(struct loaded_modules *modules);

/* Whether the section holds code that is still there. */
bool loaded_section_is_code(const struct loaded_module *module,
			    const struct loaded_section *section);
