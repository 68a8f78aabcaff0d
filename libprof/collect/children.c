#include "collect/children.h"

#include "collect/upkeep.h"
#include "os/child.h"
#include "os/thread.h"
#include "record/mapping.h"
#include "recover/remains.h"

/* Each holds one of the program's descriptors. */
enum {
    MOST_CHILDREN = 128
};

static struct {
    struct prof_mutex lock;
    size_t n;
    struct {
        struct prof_child watch;
        uint64_t mapping_id;
    } all[MOST_CHILDREN];
} children;

/* Most children never record. One that does nearly always has our own directory. */
static void note_ended(uint64_t mapping_id)
{
    static char directory[PROF_PATH_SIZE], path[PROF_PATH_SIZE];
    char name[PROF_MAPPING_NAME_SIZE];
    prof_mapping_get_directory(directory);
    prof_mapping_name(name, mapping_id);
    struct prof_remains *remains =
        prof_path_join(path, directory, name) == 0 ? prof_remains_open(path) : NULL;
    if (remains)
        prof_remains_note_ended(remains);
    prof_remains_free(remains);
}

void prof_children_check(void)
{
    prof_mutex_lock(&children.lock);
    for (size_t i = children.n; i-- > 0;) {
        enum prof_child_state state = prof_child_ask(&children.all[i].watch);
        if (state == PROF_CHILD_RUNS)
            continue;
        if (state == PROF_CHILD_SUCCEEDED)
            note_ended(children.all[i].mapping_id);
        prof_child_close(&children.all[i].watch);
        children.all[i] = children.all[--children.n];
    }
    prof_mutex_unlock(&children.lock);
}

void prof_children_add(uint64_t mapping_id)
{
    prof_upkeep_note_fork();
    prof_mutex_lock(&children.lock);
    bool is_full = children.n == MOST_CHILDREN;
    prof_mutex_unlock(&children.lock);
    if (is_full)
        prof_children_check();

    prof_mutex_lock(&children.lock);
    if (children.n < MOST_CHILDREN && prof_child_watch_newest(&children.all[children.n].watch))
        children.all[children.n++].mapping_id = mapping_id;
    prof_mutex_unlock(&children.lock);
}

void prof_children_forget(void)
{
    for (size_t i = 0; i < children.n; i++)
        prof_child_close(&children.all[i].watch);
    memset(&children, 0, sizeof children);
}
