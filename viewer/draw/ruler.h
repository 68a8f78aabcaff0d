/* The time axis. */
#pragma once

#include "draw/scene.h"

/* The ticks and their labels, at the top of the view. */
void prof_draw_ruler(const ProfScene *scene);

/* A faint line under each tick, and a hatch over each pause, from `top` to the view's bottom. */
void prof_draw_grid(const ProfScene *scene, double top);
void prof_draw_pauses(const ProfScene *scene, double top);
