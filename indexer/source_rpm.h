/* The name of a source rpm, as a binary one and a repository's index give it. */
#pragma once

#include <stdbool.h>

/*
 * Cuts NAME-VERSION-RELEASE.src.rpm or .nosrc.rpm in place, so that `file` is the name, and points
 * to VERSION-RELEASE. False, with nothing changed, for any other text.
 */
bool source_rpm_split(char *file, const char **version);
