/* What a scan counts, under the names and labels of elfutils' debuginfod. */
#pragma once

#include "indexer/index/packages.h"
#include "server/server.h"

struct source_label {
	char text[40];
};

/* Such as ".deb archive", for a file that is not loose. */
struct source_label scan_metrics_archive_label(const struct scan_rules *rules, const char *path);

/* Makes the series for every kind of file that is scanned exist. */
void scan_metrics_declare(struct server *server);

void scan_metrics_count_file(struct server *server, const struct package *package);
void scan_metrics_count_elf(struct server *server, const struct package *package,
			    const struct elf_facts *elf);
