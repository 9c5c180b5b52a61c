#include "cli/progress.h"

#include <math.h>
#include <stdio.h>

#include "base/log.h"

enum {
	BAR_WIDTH = 20
};

void progress_show(const char *verb, const char *subject, double share)
{
	int percent = (int)(100 * fmin(fmax(share, 0), 1)), filled = percent * BAR_WIDTH / 100;
	char line[128];

	snprintf(line, sizeof line, "%s %.38s [%.*s%.*s] %3d%%", verb, subject, filled,
		 "####################", BAR_WIDTH - filled, "--------------------", percent);
	log_progress(line);
}
