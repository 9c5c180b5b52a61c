/* What a scan counts, under the names and labels of elfutils' debuginfod. */
#pragma once

#include "service/scan/context.h"

struct source_label {
	char text[40];
};

/* Such as ".deb archive", for a file that is not loose. */
struct source_label scan_metrics_archive_label(const struct scan_rules *rules, const char *path);

/* Makes the series for every kind of file that is scanned exist. */
void scan_metrics_declare(const struct scan_context *scan);

void scan_metrics_count_file(const struct scan_context *scan, const struct origin *package);
void scan_metrics_count_elf(const struct scan_context *scan, const struct origin *package,
			    const struct elf_facts *elf);
