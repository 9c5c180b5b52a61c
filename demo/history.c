#include "sensor.h"

void history_add(struct history *history, int sample)
{
	history->samples[history->count++ % SENSOR_HISTORY] = sample;
}

int history_median(const struct history *history)
{
	int count = history->count < SENSOR_HISTORY ? history->count : SENSOR_HISTORY;

	for (int i = 0; i < count; i++) {
		int below = 0, equal = 0;

		for (int j = 0; j < count; j++) {
			below += history->samples[j] < history->samples[i];
			equal += history->samples[j] == history->samples[i];
		}
		if (below <= count / 2 && count / 2 < below + equal)
			return history->samples[i];
	}
	return 0;
}
