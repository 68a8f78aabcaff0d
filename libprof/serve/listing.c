#include "serve/listing.h"

#include "format/control.h"
#include "os/directory.h"
#include "os/process.h"

#include <errno.h>

static struct {
    struct prof_file file;
    char path[PROF_PATH_SIZE];
    uint8_t bytes[PROF_LISTING_MAX_BYTES];
    size_t size;
    int error;
    bool has_complained;
} listing;

static bool write_in(const char *directory, void *unused __attribute__((unused)))
{
    prof_directory_prune(directory, PROF_LISTING_SUFFIX, 0, 0);

    /* Not the process id: containers that share the directory repeat those. */
    char name[PROF_RANDOM_NAME_SIZE + sizeof PROF_LISTING_SUFFIX];
    int error = prof_random_name(name);
    memcpy(name + PROF_RANDOM_NAME_SIZE - 1, PROF_LISTING_SUFFIX, sizeof PROF_LISTING_SUFFIX);
    if (!error)
        error = prof_path_join(listing.path, directory, name);
    if (!error)
        error = prof_file_open(&listing.file, listing.path, PROF_FILE_CREATE_PRIVATE);
    if (!error)
        error = prof_file_lock(&listing.file, listing.path);
    if (!error)
        error = prof_file_write(&listing.file, 0, listing.bytes, listing.size);
    if (error)
        prof_listing_remove();
    listing.error = error;
    return !error;
}

static int write_anywhere(void)
{
    prof_listing_remove();
    listing.error = -EACCES;
    prof_directory_try_places(PROF_DIRECTORY_RUNTIME, write_in, NULL);
    return listing.error;
}

int prof_listing_publish(const struct prof_socket *listener, const char *token)
{
    char host[PROF_HOST_SIZE], program[PROF_SHORT_TEXT_SIZE];
    prof_text_copy(program, sizeof program, prof_process_name());
    struct prof_listing contents = {prof_process_id(), 0, host, token, program};
    int error = prof_socket_address(listener, host, sizeof host, &contents.port);
    if (error)
        return error;
    listing.size = prof_listing_write(listing.bytes, &contents);
    return write_anywhere();
}

void prof_listing_check(void)
{
    if ((listing.file.is_open && prof_file_is_at(&listing.file, listing.path)) ||
        write_anywhere() == 0 || listing.has_complained)
        return;
    listing.has_complained = true;
    prof_complain("prof list cannot show %s, since no directory can take its file: %s",
                  prof_process_name(), prof_error_text(listing.error));
}

void prof_listing_remove(void)
{
    if (listing.file.is_open)
        prof_file_remove(listing.path);
    prof_file_close(&listing.file);
}

void prof_listing_forget(void)
{
    prof_file_close(&listing.file);
    listing.has_complained = false;
}
