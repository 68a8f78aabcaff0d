#include "recover/removals.h"

#include "os/clock.h"
#include "os/memory.h"

#define NAME "removed"

struct work {
    struct prof_removal tallies[PROF_REMOVAL_TALLIES];
    char path[PROF_PATH_SIZE];
};

static bool read_tallies(const struct prof_file *file, struct prof_removal *tallies)
{
    const int64_t kept_ns = (int64_t)7 * 24 * 3600 * 1000000000;
    bool is_read = prof_file_read(file, 0, tallies, PROF_REMOVAL_TALLIES * sizeof *tallies) == 0;
    for (struct prof_removal *tally = tallies; tally < tallies + PROF_REMOVAL_TALLIES; tally++) {
        if (!is_read || tally->last_wall_time_ns < prof_wall_time_ns() - kept_ns)
            *tally = (struct prof_removal){0};
        tally->program[sizeof tally->program - 1] = '\0';
    }
    return is_read;
}

static struct prof_removal *find_tally(struct prof_removal *tallies,
                                       const struct prof_removal *like)
{
    struct prof_removal *last = tallies + PROF_REMOVAL_TALLIES - 1, *unused = NULL;
    for (struct prof_removal *tally = tallies; tally < last; tally++) {
        if (!tally->n_processes)
            unused = unused ? unused : tally;
        else if (tally->had_output == like->had_output &&
                 strcmp(tally->program, like->program) == 0)
            return tally;
    }
    if (unused)
        *unused = *like;
    return unused ? unused : last;
}

void prof_removals_add(const char *directory, const struct prof_remains *remains, uint64_t blocks)
{
    const int most_tries = 100;
    PROF_AUTO_FREE struct work *work = prof_memory_new(sizeof *work);
    struct prof_file file;
    if (!work || prof_path_join(work->path, directory, NAME) != 0)
        return;
    prof_file_open(&file, work->path, PROF_FILE_CREATE_PRIVATE);
    prof_file_close(&file);
    if (prof_file_open(&file, work->path, PROF_FILE_UPDATE) != 0)
        return;
    for (int i = 0; i < most_tries && !prof_file_take_turn(&file, false); i++)
        prof_sleep_ms(1);

    struct prof_removal like = {.had_output = remains && prof_remains_have_output(remains)};
    prof_text_copy(like.program, sizeof like.program,
                   remains ? remains->info.facts[PROF_FACT_PROGRAM] : "");
    read_tallies(&file, work->tallies);
    struct prof_removal *tally = find_tally(work->tallies, &like);
    tally->n_processes++;
    tally->blocks += blocks;
    tally->last_process_id = remains ? remains->info.process_id : 0;
    tally->last_wall_time_ns = prof_wall_time_ns();
    prof_file_write(&file, 0, work->tallies, sizeof work->tallies);
    prof_file_end_turn(&file);
    prof_file_close(&file);
}

bool prof_removals_read(const char *directory, struct prof_removal tallies[PROF_REMOVAL_TALLIES])
{
    PROF_AUTO_FREE char *path = prof_memory_new(PROF_PATH_SIZE);
    struct prof_file file = {0};
    bool is_read = path && prof_path_join(path, directory, NAME) == 0 &&
                   prof_file_open(&file, path, PROF_FILE_READ) == 0 && read_tallies(&file, tallies);
    prof_file_close(&file);
    return is_read;
}
