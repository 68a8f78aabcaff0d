/* Completes the capture of a program that died, from its remains, with the encoder that the program
 * would have used.
 *
 * A recovery changes nothing that the program wrote, and writes the end packet last. So one that is
 * cut short at any point leaves a file with no end, and the next does the same work again. The
 * remains go only once the program's own file is whole and on the disk.
 *
 * The program has ended. Each call returns 0 or a negative errno. */
#pragma once

#include "recover/remains.h"

/* Is asked now and then, and ends the work with -ECANCELED if it says no. NULL never does. */
struct prof_patience {
    bool (*goes_on)(void *data);
    void *data;
};

/* Whether the file begins as the program's output does. */
bool prof_recover_is_output(struct prof_remains *remains, const struct prof_file *file);

/* Completes the program's output file, or a copy of it. The caller has its turn. -ENODATA if it
 * lacks some of what the program had written, and so cannot be made whole. */
int prof_recover_output(struct prof_remains *remains, const struct prof_file *file,
                        const struct prof_patience *patience);

/* The same, and then removes the remains if it is the program's own file. */
int prof_recover_for_good(struct prof_remains *remains, const struct prof_file *file,
                          const struct prof_patience *patience);

/* Writes the whole capture into an empty file, which then needs the remains no more. `output` is
 * the program's output file, which is only read, or NULL if they stand alone. */
int prof_recover_copy(struct prof_remains *remains, const struct prof_file *output,
                      const struct prof_file *copy, const struct prof_patience *patience);

/* Completes what a viewer has received, of which the first `size` bytes are whole packets. -ENODATA
 * if they do not say how far they go. */
int prof_recover_spool(struct prof_remains *remains, const struct prof_file *spool, uint64_t size,
                       const struct prof_patience *patience);

/* How many finished blocks are only in the remains. */
uint64_t prof_recover_count(struct prof_remains *remains);

/* Whether the file's last packet is an end. */
bool prof_has_end_packet(const struct prof_file *file);
