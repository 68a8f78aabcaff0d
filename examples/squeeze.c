/* A program with no frames: a pool of threads compresses every file under a directory with zstd,
 * and says how much that would save. It writes nothing.
 *
 *     squeeze DIRECTORY [ROUNDS]
 */
#include "jobs.h"

#include <prof/prof.h>

#include <ftw.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum {
    WORKERS = 4,
    LEVEL = 9,
    PIECE_BYTES = 256 << 10,
};

static char **paths;
static int n_paths;
static atomic_ullong bytes_in, bytes_out;

static int add_path(const char *path, const struct stat *status, int type, struct FTW *where)
{
    (void)where;
    if (type != FTW_F || !S_ISREG(status->st_mode))
        return 0;
    if (n_paths % 1024 == 0) {
        char **more = realloc(paths, (n_paths + 1024) * sizeof *paths);
        if (!more)
            return -1;
        paths = more;
    }
    paths[n_paths] = strdup(path);
    return paths[n_paths++] ? 0 : -1;
}

static int find_files(const char *directory)
{
    PROF_FUNCTION();
    return nftw(directory, add_path, 16, FTW_PHYS);
}

static void squeeze_file(int number)
{
    static _Thread_local char piece[PIECE_BYTES], packed[ZSTD_COMPRESSBOUND(PIECE_BYTES)];
    const char *path = paths[number];
    PROF_BLOCK_NAMED(path);

    PROF_BEGIN("open");
    FILE *file = fopen(path, "rb");
    PROF_END();
    if (!file)
        return;
    for (size_t size = PIECE_BYTES; size == PIECE_BYTES;) {
        PROF_BEGIN("read");
        size = fread(piece, 1, sizeof piece, file);
        PROF_NEXT("compress");
        size_t packed_size = ZSTD_compress(packed, sizeof packed, piece, size, LEVEL);
        PROF_VALUE("piece size", size);
        PROF_END();
        PROF_COUNTER_ADD("read", size);
        bytes_in += size;
        bytes_out += ZSTD_isError(packed_size) ? size : packed_size;
    }
    (void)fclose(file);
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3) {
        (void)fputs("Usage: squeeze DIRECTORY [ROUNDS]\n", stderr);
        return 2;
    }
    if (find_files(argv[1]) != 0) {
        perror(argv[1]);
        return 1;
    }
    PROF_COUNTER_CONFIGURE("read", PROF_UNIT_BYTES, 0);
    struct jobs *jobs = jobs_start(WORKERS);
    for (long rounds = argc > 2 ? strtol(argv[2], NULL, 10) : 1; rounds > 0; rounds--)
        jobs_run(jobs, n_paths, squeeze_file);
    jobs_stop(jobs);
    printf("%d files: %llu bytes become %llu\n", n_paths, bytes_in, bytes_out);
    return 0;
}
