/* A game loop: a flock of birds is steered and drawn by a pool of workers, frame after frame.
 * Now and then the terrain has to be made again, and that frame is slow.
 *
 *     flock [SECONDS]
 */
#include "jobs.h"

#include <prof/prof.h>

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    BIRDS = 20000,
    WIDTH = 960,
    HEIGHT = 540,
    CELL = 15,
    COLUMNS = WIDTH / CELL,
    ROWS = HEIGHT / CELL,
    BATCHES = 12,
    BANDS = 6,
    FRAMES_PER_TERRAIN = 149,
};

struct bird {
    float x, y, dx, dy;
};

static struct bird birds[BIRDS], steered[BIRDS];
static int first_in_cell[ROWS * COLUMNS], next_in_cell[BIRDS];
static uint8_t terrain[HEIGHT][WIDTH], canvas[HEIGHT][WIDTH], screen[HEIGHT][WIDTH];
static uint32_t terrain_seed, checksum;

static float noise(uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t hash = (a * 73856093U) ^ (b * 19349663U) ^ (c * 83492791U);
    hash = (hash ^ hash >> 15) * 2246822519U;
    return (float)((hash ^ hash >> 13) & 0xffff) / 65536.0F;
}

static void sort_into_cells(void)
{
    PROF_FUNCTION();
    memset(first_in_cell, -1, sizeof first_in_cell);
    for (int i = 0; i < BIRDS; i++) {
        int cell = (int)birds[i].y / CELL * COLUMNS + (int)birds[i].x / CELL;
        next_in_cell[i] = first_in_cell[cell];
        first_in_cell[cell] = i;
    }
}

/* Each bird turns with its neighbours, and away from those that are too close. */
static struct bird steer(struct bird bird)
{
    struct bird next = bird;
    for (int around = 0; around < 9; around++) {
        int column = ((int)bird.x / CELL + around % 3 + COLUMNS - 1) % COLUMNS;
        int row = ((int)bird.y / CELL + around / 3 + ROWS - 1) % ROWS;
        for (int i = first_in_cell[row * COLUMNS + column]; i >= 0; i = next_in_cell[i]) {
            float x = bird.x - birds[i].x, y = bird.y - birds[i].y;
            float push = 0.6F / (1 + x * x + y * y);
            next.dx += 0.01F * birds[i].dx + push * x;
            next.dy += 0.01F * birds[i].dy + push * y;
        }
    }
    return next;
}

static void update_batch(int batch)
{
    PROF_FUNCTION();
    int first = batch * BIRDS / BATCHES, end = (batch + 1) * BIRDS / BATCHES;
    PROF_BEGIN("steer");
    for (int i = first; i < end; i++)
        steered[i] = steer(birds[i]);
    PROF_NEXT("move");
    for (struct bird *bird = steered + first; bird < steered + end; bird++) {
        float speed = hypotf(bird->dx, bird->dy) + 1e-6F;
        bird->dx *= 2 / speed;
        bird->dy *= 2 / speed;
        bird->x = fmodf(bird->x + bird->dx + WIDTH, WIDTH);
        bird->y = fmodf(bird->y + bird->dy + HEIGHT, HEIGHT);
    }
    PROF_END();
}

static void update(struct jobs *jobs)
{
    PROF_FUNCTION();
    sort_into_cells();
    jobs_run(jobs, BATCHES, update_batch);
    memcpy(birds, steered, sizeof birds);
}

static void add_octave(int octave)
{
    char layer[32];
    (void)snprintf(layer, sizeof layer, "octave %d", octave);
    PROF_BLOCK_NAMED(layer);
    float step = 0.01F * (float)(1 << octave), phase = 6 * noise(terrain_seed, octave, 0);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            terrain[y][x] += (uint8_t)((1 + sinf((float)x * step + phase) * cosf((float)y * step)) *
                                       (float)(48 >> octave));
}

/* The hitch: this runs on the main thread, all at once. */
static void make_terrain(void)
{
    PROF_FUNCTION();
    terrain_seed++;
    memset(terrain, 0, sizeof terrain);
    for (int octave = 0; octave < 4 + (int)(terrain_seed % 3); octave++)
        add_octave(octave);
}

static void draw_band(int band)
{
    PROF_FUNCTION();
    int top = band * HEIGHT / BANDS, bottom = (band + 1) * HEIGHT / BANDS;
    PROF_BEGIN("terrain");
    for (int y = top; y < bottom; y++)
        for (int x = 0; x < WIDTH; x++)
            canvas[y][x] = (uint8_t)((terrain[y][x] + 3 * canvas[y][x]) / 4);
    PROF_NEXT("birds");
    for (int i = 0; i < BIRDS; i++)
        if ((int)birds[i].y >= top && (int)birds[i].y < bottom)
            canvas[(int)birds[i].y][(int)birds[i].x] = 255;
    PROF_NEXT("bloom");
    for (int y = top; y < bottom; y++)
        for (int x = 2; x < WIDTH - 2; x++) {
            const uint8_t *at = &canvas[y][x];
            screen[y][x] =
                (uint8_t)sqrtf((float)(at[-2] + at[2] + 4 * (at[-1] + at[1]) + 6 * *at) * 15);
        }
    PROF_END();
}

static void render(struct jobs *jobs)
{
    PROF_FUNCTION();
    jobs_run(jobs, BANDS, draw_band);
    PROF_BLOCK("present");
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            checksum = checksum * 31 + screen[y][x];
}

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int main(int argc, char **argv)
{
    PROF_THREAD("main");
    double seconds = argc > 1 ? strtod(argv[1], NULL) : INFINITY;
    for (uint32_t i = 0; i < BIRDS; i++)
        birds[i] = (struct bird){noise(i, 0, 1) * WIDTH, noise(i, 0, 2) * HEIGHT,
                                 noise(i, 0, 3) - 0.5F, noise(i, 0, 4) - 0.5F};
    struct jobs *jobs = jobs_start(3);

    int frame = 0;
    for (int64_t start_ns = now_ns(); (double)(now_ns() - start_ns) < seconds * 1e9; frame++) {
        PROF_FRAME();
        update(jobs);
        if (frame % FRAMES_PER_TERRAIN == FRAMES_PER_TERRAIN / 2)
            make_terrain();
        render(jobs);
    }
    PROF_FRAME();
    jobs_stop(jobs);
    printf("%d frames, checksum %08x\n", frame, checksum);
    return 0;
}
