#include "recover/remains.h"

#include "os/memory.h"
#include "os/process.h"

#include <errno.h>

static bool read_head(struct prof_remains *remains)
{
    struct prof_head_piece *head = &remains->head;
    if (prof_file_read(&remains->file, 0, head, sizeof *head) != 0 ||
        head->piece.kind != PROF_PIECE_HEAD || !prof_reads_version(head->version) ||
        head->clock.count == 0 || head->clock.count > INT64_MAX ||
        !prof_head_read_info(head, &remains->info))
        return false;
    head->output_path[sizeof head->output_path - 1] = '\0';
    head->cache_directory[sizeof head->cache_directory - 1] = '\0';
    remains->id = remains->info.mapping_id;
    return true;
}

struct prof_remains *prof_remains_open(const char *path)
{
    struct prof_remains *remains =
        strlen(path) < PROF_PATH_SIZE ? prof_memory_new(sizeof *remains) : NULL;
    if (!remains)
        return NULL;
    memcpy(remains->path, path, strlen(path) + 1);
    if (prof_file_open(&remains->file, path, PROF_FILE_READ) == 0 && read_head(remains))
        return remains;
    prof_remains_free(remains);
    return NULL;
}

struct search {
    uint64_t id, owner;
    struct prof_remains *found;
    char path[PROF_PATH_SIZE];
};

/* A stranger's file could make us write anything into the capture. */
static bool look_in(const char *directory, void *data)
{
    struct search *search = data;
    char name[PROF_MAPPING_NAME_SIZE];
    prof_mapping_name(name, search->id);
    struct prof_remains *remains =
        directory && *directory && prof_path_join(search->path, directory, name) == 0
            ? prof_remains_open(search->path)
            : NULL;
    if (remains && remains->head.fate != PROF_FATE_FINISHED &&
        (remains->file.owner == search->owner || prof_directory_is_this_user(remains->file.owner)))
        search->found = remains;
    else
        prof_remains_free(remains);
    return search->found != NULL;
}

struct prof_remains *prof_remains_find(const struct prof_info *info, const char *directory,
                                       uint64_t owner)
{
    PROF_AUTO_FREE struct search *search =
        info->mapping_id ? prof_memory_new(sizeof *search) : NULL;
    if (!search)
        return NULL;
    search->id = info->mapping_id;
    search->owner = owner;
    bool is_other_user = owner != PROF_THIS_USER && !prof_directory_is_this_user(owner);
    if (!look_in(info->mapping_directory, search) &&
        !prof_directory_visit_places(PROF_DIRECTORY_RUNTIME, PROF_THIS_USER, look_in, search) &&
        !(is_other_user &&
          prof_directory_visit_places(PROF_DIRECTORY_RUNTIME, owner, look_in, search)))
        look_in(directory, search);
    return search->found;
}

void prof_remains_free(struct prof_remains *remains)
{
    if (!remains)
        return;
    prof_file_close(&remains->file);
    prof_file_close(&remains->output);
    prof_memory_free(remains);
}

bool prof_remains_are_in_use(const struct prof_remains *remains)
{
    return prof_file_is_in_use(&remains->file);
}

void prof_remains_watch(struct prof_remains *remains)
{
    prof_file_take_turn(&remains->file, true);
    if (!remains->output.is_open)
        prof_file_open(&remains->output, remains->head.output_path, PROF_FILE_READ);
}

bool prof_remains_refresh(struct prof_remains *remains)
{
    return read_head(remains) && remains->head.fate != PROF_FATE_FINISHED;
}

void prof_remains_note_ended(struct prof_remains *remains)
{
    struct prof_file file;
    if (remains->head.fate != PROF_FATE_UNKNOWN)
        return;
    remains->head.fate = PROF_FATE_ENDED;
    if (prof_file_open(&file, remains->path, PROF_FILE_UPDATE) == 0)
        prof_file_write(&file, offsetof(struct prof_head_piece, fate), &remains->head.fate,
                        sizeof remains->head.fate);
    prof_file_close(&file);
}

bool prof_remains_check_death(struct prof_remains *remains)
{
    /* A process that has let go of its mapping and still runs has called exec. */
    if (remains->head.fate == PROF_FATE_UNKNOWN &&
        prof_process_is_running(remains->info.process_id, remains->head.process_tag))
        prof_remains_note_ended(remains);
    return remains->head.fate == PROF_FATE_UNKNOWN;
}

/* Segments may have been copied from another machine, and then lie beside the mapping. */
static bool name_segment(const struct prof_remains *remains, unsigned number, bool is_beside,
                         char *path)
{
    char name[PROF_MAPPING_NAME_SIZE];
    prof_segment_name(name, remains->id, number);
    if (!is_beside)
        return *remains->head.cache_directory &&
               prof_path_join(path, remains->head.cache_directory, name) == 0;
    const char *slash = strrchr(remains->path, '/');
    int length = slash ? (int)(slash + 1 - remains->path) : 0;
    return snprintf(path, PROF_PATH_SIZE, "%.*s%s", length, remains->path, name) < PROF_PATH_SIZE;
}

int prof_remains_open_segment(const struct prof_remains *remains, unsigned number,
                              struct prof_file *file)
{
    PROF_AUTO_FREE char *path = prof_memory_new(PROF_PATH_SIZE);
    int error = path ? -ENOENT : -ENOMEM;
    for (int is_beside = 0; error == -ENOENT && is_beside <= 1; is_beside++)
        if (name_segment(remains, number, is_beside, path))
            error = prof_file_open(file, path, PROF_FILE_READ);
    return error;
}

void prof_remains_remove(const struct prof_remains *remains)
{
    PROF_AUTO_FREE char *path = prof_memory_new(PROF_PATH_SIZE);
    prof_file_remove(remains->path);
    for (unsigned number = 0; path && number < PROF_MOST_SEGMENTS; number++)
        if (name_segment(remains, number, false, path))
            prof_file_remove(path);
}
