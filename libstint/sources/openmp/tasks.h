/* GCC's runtime does not say when it runs a task, and the task's data has no room for more. So each task function gets a stand-in of its own. */
#ifndef STINT_OPENMP_TASKS_H
#define STINT_OPENMP_TASKS_H

typedef void outlined(void *data);

/* Returns a function that runs this one as work, even within a wait. */
outlined *task_stand_in(outlined *task);

#endif
