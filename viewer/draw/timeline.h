/* The timeline: a ruler and the frames, above the threads, which scroll. */
#pragma once

#include "draw/scene.h"

void prof_draw_timeline(ProfScene *scene);

/* The height at which nothing would have to scroll. */
double prof_timeline_height(ProfCapture *capture);

/* What is drawn at a point, if anything. */
void prof_timeline_pick(ProfCapture *capture, const ProfView *view, double x, double y,
                        ProfPick *pick);
