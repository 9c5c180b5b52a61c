/* dnf's notation for repositories, as in dnf.conf(5). */
#pragma once

#include "service/remote/spec.h"

/*
 * Adds the enabled sections and, as `dnf debuginfo-install` does, those with their debuginfo.
 * Variables come from DNF_VAR_NAME in the environment, or from /etc/dnf/vars.
 */
MUST_CHECK bool repo_file_read(struct repository_specs *specs, const char *text, struct error *err);
