/* A small job pool, for the examples. */
#pragma once

struct jobs;

struct jobs *jobs_start(int n_workers);

/* Has the workers call `job` with each number below `n`, and waits for them all. */
void jobs_run(struct jobs *jobs, int n, void (*job)(int number));

void jobs_stop(struct jobs *jobs);
