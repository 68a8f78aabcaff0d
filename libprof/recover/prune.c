#include "recover/prune.h"

#include "os/clock.h"
#include "os/memory.h"
#include "recover/removals.h"

#include <errno.h>
#include <stdlib.h>

enum {
    /* Each start looks at this many, and leaves at most one more, so the directory shrinks. */
    AT_ONCE = 256,
    QUICK_WRITES = 3,
    QUICK_BYTES = 16 << 20,
    /* A byte on the disk counts for this many times less than one in memory. */
    DISK_DISCOUNT = 16,
};

/* In the order in which they go. */
enum rank {
    HAS_OUTPUT,
    HAS_ENDED,
    HAS_DIED,
    IS_SETTLED, /* it has gone, or must stay and is not held against the others */
};

struct candidate {
    char name[PROF_MAPPING_NAME_SIZE];
    enum rank rank;
    int64_t changed_ns;
    uint64_t bytes, output_bytes;
    uint64_t program, command, family;
};

struct pruning {
    const char *directory;
    size_t n;
    struct candidate all[AT_ONCE];
    char path[PROF_PATH_SIZE];
};

static bool is_needed(const struct prof_remains *remains)
{
    if (remains->head.fate == PROF_FATE_FINISHED)
        return false;
    /* After a normal exit, only a viewer that was there already can use it. */
    return !prof_remains_are_for_viewers(remains) ||
           (remains->head.has_readers && remains->head.fate == PROF_FATE_UNKNOWN);
}

static void describe(struct candidate *candidate, struct prof_remains *remains)
{
    const char *const *facts = remains->info.facts;
    candidate->bytes += remains->head.cached_bytes / DISK_DISCOUNT;
    candidate->output_bytes = remains->head.output_bytes;
    candidate->program = prof_text_hash(facts[PROF_FACT_PROGRAM], 0);
    candidate->command = prof_text_hash(facts[PROF_FACT_ARGUMENTS], 0);
    candidate->family = remains->head.family ? remains->head.family : remains->id;
    bool has_died = prof_remains_check_death(remains);
    candidate->rank = prof_remains_have_output(remains) ? HAS_OUTPUT
                      : has_died                        ? HAS_DIED
                                                        : HAS_ENDED;
}

/* One that cannot be read may be another release's, and is kept as a death. */
static bool look_at(const struct prof_directory_entry *entry, const char *path, void *data)
{
    struct pruning *pruning = data;
    struct candidate candidate = {
        .rank = HAS_DIED, .changed_ns = entry->changed_ns, .bytes = entry->stored_bytes};
    struct prof_remains *remains = prof_remains_open(path);
    bool is_watched = remains && prof_file_has_other_turn(&remains->file);
    bool is_kept = strlen(entry->name) < sizeof candidate.name && !is_watched;
    if (is_kept && remains && !is_needed(remains)) {
        prof_remains_remove(remains);
    } else if (is_kept) {
        memcpy(candidate.name, entry->name, strlen(entry->name) + 1);
        if (remains)
            describe(&candidate, remains);
        pruning->all[pruning->n++] = candidate;
    }
    prof_remains_free(remains);
    return pruning->n == AT_ONCE;
}

/* How many others are like it, and whether it is the newest of all, or of its own command. */
struct standing {
    unsigned crowd;
    bool is_newest, is_newest_of_command;
};

static struct standing find_standing(const struct pruning *pruning, const struct candidate *one)
{
    struct standing standing = {0, true, true};
    for (const struct candidate *other = pruning->all; other < pruning->all + pruning->n; other++) {
        if (other->rank == IS_SETTLED || other == one)
            continue;
        bool is_newer = other->changed_ns > one->changed_ns ||
                        (other->changed_ns == one->changed_ns && other > one);
        unsigned closeness = (other->command == one->command) + (other->family == one->family);
        standing.crowd += closeness + (other->program == one->program);
        standing.is_newest &= !is_newer;
        standing.is_newest_of_command &= !(is_newer && closeness);
    }
    return standing;
}

/* NULL if all that are left may stay. */
static struct candidate *choose(struct pruning *pruning)
{
    uint64_t n_files = 0, bytes = 0;
    for (size_t i = 0; i < pruning->n; i++) {
        n_files += pruning->all[i].rank != IS_SETTLED;
        bytes += pruning->all[i].rank != IS_SETTLED ? pruning->all[i].bytes : 0;
    }
    if (n_files <= PROF_REMAINS_MOST_FILES && bytes <= PROF_REMAINS_MOST_BYTES)
        return NULL;
    bool spares_commands = n_files <= PROF_REMAINS_MOST_FILES && bytes <= PROF_REMAINS_UTMOST_BYTES;

    struct candidate *best = NULL;
    unsigned best_crowd = 0;
    for (struct candidate *one = pruning->all; one < pruning->all + pruning->n; one++) {
        struct standing standing = find_standing(pruning, one);
        if (one->rank == IS_SETTLED || (best && one->rank > best->rank) ||
            (one->rank == HAS_DIED &&
             (spares_commands ? standing.is_newest_of_command : standing.is_newest)))
            continue;
        if (!best || one->rank < best->rank || standing.crowd > best_crowd ||
            (standing.crowd == best_crowd && one->changed_ns < best->changed_ns)) {
            best = one;
            best_crowd = standing.crowd;
        }
    }
    return best;
}

/* -ENOENT if the file is no longer the one that the program wrote. Only a file that leads back to
 * the mapping is written to, whatever that names. */
static int write_to_output(struct prof_remains *remains, const struct prof_patience *patience)
{
    struct prof_file file;
    int error = prof_file_open(&file, remains->head.output_path, PROF_FILE_UPDATE);
    if (!error &&
        (file.device != remains->head.output_device || file.inode != remains->head.output_inode ||
         !prof_recover_is_output(remains, &file)))
        error = -ENOENT;
    if (!error)
        error = prof_file_take_turn(&file, false) ? prof_recover_for_good(remains, &file, patience)
                                                  : -EBUSY;
    prof_file_end_turn(&file);
    prof_file_close(&file);
    return error == -ENODATA || error == -ENOTDIR || error == -EISDIR || error == -ESPIPE ? -ENOENT
                                                                                          : error;
}

/* Another program may be pruning too, and must not count it again. `remains` is NULL if the file
 * makes no sense to us. */
static void remove_unread(const struct pruning *pruning, struct prof_remains *remains)
{
    struct prof_file file;
    if (prof_file_open(&file, pruning->path, PROF_FILE_UPDATE) == 0 &&
        !prof_file_is_in_use(&file) && prof_file_take_turn(&file, false) &&
        prof_file_is_at(&file, pruning->path)) {
        prof_removals_add(pruning->directory, remains, remains ? prof_recover_count(remains) : 0);
        if (remains)
            prof_remains_remove(remains);
        else
            prof_file_remove(pruning->path);
    }
    prof_file_end_turn(&file);
    prof_file_close(&file);
}

/* Returns whether it has written an output file. */
static bool settle(struct pruning *pruning, struct candidate *candidate,
                   const struct prof_patience *patience)
{
    enum rank rank = candidate->rank;
    candidate->rank = IS_SETTLED;
    if (prof_path_join(pruning->path, pruning->directory, candidate->name) != 0)
        return false;
    struct prof_remains *remains = prof_remains_open(pruning->path);
    int error = remains && rank == HAS_OUTPUT ? write_to_output(remains, patience) : -ENOENT;
    if (rank != HAS_OUTPUT)
        remove_unread(pruning, remains);
    else if (remains && error == -ENOENT)
        candidate->rank = prof_remains_check_death(remains) ? HAS_DIED : HAS_ENDED;
    prof_remains_free(remains);
    return !error;
}

bool prof_remains_prune(const char *directory, enum prof_prune_effort effort,
                        const struct prof_patience *patience)
{
    PROF_AUTO_FREE struct pruning *pruning = prof_memory_new(sizeof *pruning);
    if (!pruning)
        return true;
    pruning->directory = directory;
    prof_directory_visit_abandoned(directory, PROF_MAPPING_SUFFIX, look_at, pruning);

    bool is_done = true;
    unsigned n_writes = 0;
    for (struct candidate *next; (next = choose(pruning));) {
        if (patience && !patience->goes_on(patience->data))
            return false;
        bool writes = next->rank == HAS_OUTPUT;
        if (writes && effort == PROF_PRUNE_QUICKLY &&
            (n_writes == QUICK_WRITES || next->bytes > QUICK_BYTES ||
             (next->output_bytes > QUICK_BYTES && next->output_bytes != UINT64_MAX))) {
            next->rank = IS_SETTLED;
            is_done = false;
            continue;
        }
        n_writes += settle(pruning, next, patience);
    }
    return is_done;
}

static bool add_up(const struct prof_directory_entry *entry,
                   const char *path __attribute__((unused)), void *data)
{
    double *shares = data;
    shares[0] += 1.0 / PROF_REMAINS_MOST_FILES;
    shares[1] += (double)entry->stored_bytes / PROF_REMAINS_MOST_BYTES;
    return shares[0] * PROF_REMAINS_MOST_FILES >= AT_ONCE;
}

double prof_remains_measure(const char *directory)
{
    double shares[2] = {0};
    prof_directory_visit_abandoned(directory, PROF_MAPPING_SUFFIX, add_up, shares);
    return shares[0] > shares[1] ? shares[0] : shares[1];
}

/* Its mapping may be in a runtime directory that we do not know of, and is given time to be read.
 */
static bool remove_if_orphan(const struct prof_directory_entry *entry, const char *path,
                             void *unused __attribute__((unused)))
{
    const int64_t week_ns = (int64_t)7 * 24 * 3600 * 1000000000;
    if (prof_wall_time_ns() - entry->changed_ns < week_ns)
        return false;
    struct prof_remains *remains = prof_remains_find(
        &(struct prof_info){.mapping_id = strtoull(entry->name, NULL, 16)}, NULL, PROF_THIS_USER);
    if (!remains)
        prof_file_remove(path);
    prof_remains_free(remains);
    return false;
}

static bool prune_segments_in(const char *directory, void *unused __attribute__((unused)))
{
    prof_directory_visit_abandoned(directory, PROF_SEGMENT_SUFFIX, remove_if_orphan, NULL);
    return true;
}

void prof_segments_prune(void)
{
    prof_directory_visit_places(PROF_DIRECTORY_CACHE, PROF_THIS_USER, prune_segments_in, NULL);
}
