/* Packs things that may overlap in time into rows, in which they do not. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A row is free outside these two times. All zeros is empty. */
struct prof_row {
    int64_t from_ns, to_ns;
};

/* Takes the first row that is free, and returns its number; or `n_rows` if none is. Things come
 * roughly in the order of their begins, or of their ends. */
static inline uint32_t prof_rows_take(struct prof_row *rows, uint32_t n_rows, int64_t begin_ns,
                                      int64_t end_ns)
{
    for (struct prof_row *row = rows; row < rows + n_rows; row++) {
        bool is_before = end_ns <= row->from_ns && begin_ns < row->from_ns;
        if (begin_ns < row->to_ns && !is_before)
            continue;
        if (!row->to_ns || is_before)
            row->from_ns = begin_ns;
        if (!is_before)
            row->to_ns = end_ns;
        return (uint32_t)(row - rows);
    }
    return n_rows;
}
