#include "base/tasks.h"

#include <sched.h>

enum {
	STACK_SIZE = 1 << 20
};

struct task {
	struct tasks *tasks;
	void (*run)(void *context);
	void *context;
};

static void *task_main(void *argument)
{
	struct task task = *(struct task *)argument;

	free(argument);
	task.run(task.context);

	LOCK_SCOPE(&task.tasks->lock);
	if (!--task.tasks->running)
		pthread_cond_broadcast(&task.tasks->all_done);
	return NULL;
}

bool tasks_start(struct tasks *tasks, void (*run)(void *context), void *context, struct error *err)
{
	struct task *task = malloc(sizeof *task);
	pthread_attr_t attributes;
	pthread_t thread;

	if (!task)
		return fail_no_memory(err);
	*task = (struct task){ tasks, run, context };
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);

	LOCK_SCOPE(&tasks->lock);
	int code = pthread_create(&thread, &attributes, task_main, task);
	pthread_attr_destroy(&attributes);
	if (code) {
		free(task);
		return fail(err, ERR_BUSY, "cannot start another thread");
	}
	tasks->running++;
	return true;
}

unsigned tasks_running(struct tasks *tasks)
{
	LOCK_SCOPE(&tasks->lock);

	return tasks->running;
}

void tasks_wait(struct tasks *tasks)
{
	LOCK_SCOPE(&tasks->lock);

	while (tasks->running)
		pthread_cond_wait(&tasks->all_done, &tasks->lock);
}

unsigned cpu_count(void)
{
	cpu_set_t allowed;

	return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed)
								   : 1;
}
