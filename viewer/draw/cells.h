/* A row of device pixels, in which narrow spans compete: the longest block wins each. */
#pragma once

#include "draw/scene.h"

typedef struct {
    float rank;     /* of the winner; 0 while the cell is empty */
    float coverage; /* the share of the cell's time that is inside a block */
    guint32 color;
} ProfCell;

/* How many cells a row has. */
int prof_cells_count(const ProfScene *scene);

/* Enters a span. `rank` is above 0. With `shows_edges`, a block that is wide enough gives up a
 * pixel to be told from its neighbour. */
void prof_cells_add(const ProfScene *scene, ProfCell *cells, const ProfSpan *span, float rank,
                    guint32 color, gboolean shows_edges);

/* Paints the cells that are not empty. Thinly covered ones are paler, but always plain to see. */
void prof_cells_paint(const ProfScene *scene, const ProfCell *cells, double y, double height);
