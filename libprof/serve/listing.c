#include "serve/listing.h"

#include "format/control.h"
#include "os/directory.h"
#include "os/process.h"

static struct prof_file file;
static char path[PROF_PATH_SIZE];

static int create(void)
{
    char directory[PROF_PATH_SIZE];
    int error = prof_directory_find(PROF_DIRECTORY_RUNTIME, directory);
    if (error)
        return error;
    prof_directory_prune(directory, PROF_LISTING_SUFFIX, 0, 0);

    /* Not the process id: containers that share the directory repeat those. */
    char name[PROF_RANDOM_NAME_SIZE + sizeof PROF_LISTING_SUFFIX];
    error = prof_random_name(name);
    memcpy(name + PROF_RANDOM_NAME_SIZE - 1, PROF_LISTING_SUFFIX, sizeof PROF_LISTING_SUFFIX);
    if (!error)
        error = prof_path_join(path, directory, name);
    if (!error)
        error = prof_file_open(&file, path, PROF_FILE_CREATE_PRIVATE);
    return error ? error : prof_file_lock(&file, path);
}

int prof_listing_publish(const struct prof_socket *listener, const char *token)
{
    char host[PROF_HOST_SIZE], program[PROF_SHORT_TEXT_SIZE];
    prof_text_copy(program, sizeof program, prof_process_name());
    struct prof_listing listing = {prof_process_id(), 0, host, token, program};

    uint8_t bytes[PROF_LISTING_MAX_BYTES];
    int error = prof_socket_address(listener, host, sizeof host, &listing.port);
    if (!error)
        error = create();
    if (!error)
        error = prof_file_write(&file, 0, bytes, prof_listing_write(bytes, &listing));
    if (error)
        prof_listing_remove();
    return error;
}

void prof_listing_remove(void)
{
    if (file.is_open)
        prof_file_remove(path);
    prof_file_close(&file);
}

void prof_listing_forget(void)
{
    prof_file_close(&file);
}
