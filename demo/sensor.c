#include "sensor.h"

MODULE_INFO(name, "sensor");
MODULE_INFO(license, "Dual MIT/GPL");
MODULE_INFO(vermagic, "6.12.0-demo SMP mod_unload");

static int convert_linear(const struct sensor *sensor, int raw)
{
	return (int)(raw * sensor->gain + sensor->offset);
}

struct sensor sensor_default = { .channel = 3, .gain = 2, .convert = convert_linear };
unsigned long sensor_failures;

static inline int take_sample(struct sensor *sensor)
{
	int raw, status = bus_transfer(sensor->channel, &raw);

	if (status)
		sensor_failures++;
	else
		history_add(&sensor->history, sensor->convert(sensor, raw));
	return status;
}

int sensor_read(struct sensor *sensor, int samples)
{
	sensor->state = SENSOR_SAMPLING;
	for (int i = 0; i < samples; i++) {
		int status = take_sample(sensor);

		if (status)
			return status;
	}
	sensor->state = SENSOR_IDLE;
	return history_median(&sensor->history);
}

__init int sensor_init(void)
{
	sensor_default.peers.next = sensor_default.peers.prev = &sensor_default.peers;
	return bus_register(&sensor_default);
}
