/* A made-up driver, shaped like a kernel module but needing no kernel headers. */
#pragma once

#define __init __attribute__((section(".init.text")))
#define MODULE_INFO(tag, text)                                                                     \
	static const char modinfo_##tag[] __attribute__((section(".modinfo"), used)) = #tag "=" text

enum {
	SENSOR_HISTORY = 16
};

enum sensor_state {
	SENSOR_OFF,
	SENSOR_IDLE,
	SENSOR_SAMPLING,
};

struct list_head {
	struct list_head *next, *prev;
};

struct history {
	unsigned char count;
	int samples[SENSOR_HISTORY];
};

struct sensor {
	char channel;
	struct list_head peers;
	enum sensor_state state;
	unsigned calibrated : 1, gain : 5;
	long long offset;
	int (*convert)(const struct sensor *sensor, int raw);
	struct history history;
};

void history_add(struct history *history, int sample);
int history_median(const struct history *history);

/* The kernel's side. */
int bus_transfer(int channel, int *raw);
int bus_register(struct sensor *sensor);
