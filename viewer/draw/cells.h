/* A row of device pixels, in which narrow slices compete: the longest block wins each. */
#pragma once

#include "draw/scene.h"

typedef struct {
    float rank;     /* of the winner; 0 while the cell is empty */
    float coverage; /* the share of the cell's time that is inside a block */
    guint32 color;
} ProfCell;

/* How many cells a row has. */
int prof_cells_count(const ProfScene *scene);

/* Where times fall among them. */
typedef struct {
    int n_cells, scale;
    gint64 begin_ns;
    double from_ns, cells_per_ns;
} ProfGrid;

ProfGrid prof_grid_of(const ProfScene *scene);

/* For prof_cells_add(). */
void prof_cells_add_wide(const ProfGrid *grid, ProfCell *cells, const ProfSlice *slice,
                         ProfCell entry, gboolean shows_edges);

static inline double prof_grid_place(const ProfGrid *grid, gint64 time_ns)
{
    return ((double)(time_ns - grid->begin_ns) - grid->from_ns) * grid->cells_per_ns;
}

static inline void prof_cell_enter(ProfCell *cell, ProfCell entry, float coverage)
{
    guint32 wins = 0U - (entry.rank > cell->rank); /* a mask, since no branch could foresee it */
    cell->color = (entry.color & wins) | (cell->color & ~wins);
    cell->rank = MAX(entry.rank, cell->rank);
    cell->coverage += coverage;
}

/* Enters a slice. `rank` is above 0. With `shows_edges`, a block that is wide enough gives up a
 * pixel to be told from its neighbour. Nearly all are narrower than a cell. */
static inline void prof_cells_add(const ProfGrid *grid, ProfCell *cells, const ProfSlice *slice,
                                  float rank, guint32 color, gboolean shows_edges)
{
    double from = prof_grid_place(grid, slice->begin_ns), to = prof_grid_place(grid, slice->end_ns);
    ProfCell entry = {rank, (float)((double)prof_slice_covered_ns(slice) * grid->cells_per_ns),
                      color};
    if (G_UNLIKELY(to - from >= 1 || from < 0 || to >= grid->n_cells)) {
        prof_cells_add_wide(grid, cells, slice, entry, shows_edges);
        return;
    }
    int first = (int)from, last = MAX((int)(to - 1e-9), first);
    float beyond =
        entry.coverage * (float)(last - first) * (float)(to - last) / (float)(to - from + 1e-9);
    prof_cell_enter(&cells[first], entry, entry.coverage - beyond);
    prof_cell_enter(&cells[last], entry, beyond);
}

/* Paints the cells that are not empty. Thinly covered ones are paler, but always plain to see. */
void prof_cells_paint(const ProfScene *scene, const ProfCell *cells, double y, double height);
