/* A game loop: a flock of birds is steered and drawn by a pool of workers, frame after frame.
 * Now and then a frame is slow, for a reason that has no mark: the terrain is eroded, or the game
 * is saved.
 *
 *     flock [SECONDS]
 */
#include "jobs.h"

#define MEASURE_WITH_PROF
#include "measure.h"

#include <prof/prof.h>

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef _WIN32
#define fsync _commit
#endif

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
    FRAMES_PER_SAVE = 211,
    RAINDROPS = 250000,
    SAVED_COPIES = 48,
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
    PROF_FUNCTION(PROF_GROUP("simulation"));
    int in_band[BANDS] = {0};
    memset(first_in_cell, -1, sizeof first_in_cell);
    for (int i = 0; i < BIRDS; i++) {
        int cell = (int)birds[i].y / CELL * COLUMNS + (int)birds[i].x / CELL;
        next_in_cell[i] = first_in_cell[cell];
        first_in_cell[cell] = i;
        in_band[(int)birds[i].y * BANDS / HEIGHT]++;
    }
    PROF_VALUE("birds in each band", in_band);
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
    PROF_FUNCTION(PROF_GROUP("simulation"));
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
    PROF_FUNCTION(PROF_GROUP("simulation"));
    sort_into_cells();
    jobs_run(jobs, BATCHES, update_batch);
    memcpy(birds, steered, sizeof birds);
    PROF_VALUE("heading of bird 0", atan2f(birds[0].dy, birds[0].dx));
}

static void add_octave(int octave)
{
    PROF_BLOCK_FORMAT("octave %d", octave);
    float step = 0.01F * (float)(1 << octave), phase = 6 * noise(terrain_seed, octave, 0);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            terrain[y][x] += (uint8_t)((1 + sinf((float)x * step + phase) * cosf((float)y * step)) *
                                       (float)(48 >> octave));
}

static int find_lowest_neighbour(int place)
{
    const uint8_t *heights = (const uint8_t *)terrain;
    int lowest = place;
    for (int around = 0; around < 25; around++) {
        int other =
            (place + (around / 5 - 2) * WIDTH + around % 5 - 2 + WIDTH * HEIGHT) % (WIDTH * HEIGHT);
        lowest = heights[other] < heights[lowest] ? other : lowest;
    }
    return lowest;
}

/* Each drop runs downhill, and takes a little with it. */
static void erode(void)
{
    for (uint32_t drop = 0; drop < RAINDROPS; drop++) {
        int place = (int)(noise(terrain_seed, drop, 1) * (WIDTH * HEIGHT));
        for (int step = 0, next; step < 8 && (next = find_lowest_neighbour(place)) != place;
             step++) {
            ((uint8_t *)terrain)[place]--;
            place = next;
        }
    }
}

/* One hitch: this runs on the main thread, all at once. */
static void make_terrain(void)
{
    static uint64_t lifetime;
    PROF_FUNCTION(PROF_COLOR(PROF_DEEP_ORANGE_300));
    PROF_EVENT("terrain is stale");
    PROF_SPAN_END(lifetime);
    terrain_seed++;
    PROF_SPAN_BEGIN_FORMAT(&lifetime, "terrain %u", terrain_seed);

    int octaves = 4 + (int)(terrain_seed % 3);
    PROF_VALUE("octaves", octaves);
    PROF_TEXT("landscape", octaves > 5 ? "mountains" : octaves > 4 ? "hills" : "plains");
    PROF_LOG(octaves > 5 ? PROF_LOG_WARNING : PROF_LOG_INFO, "making terrain %u, of %d octaves",
             terrain_seed, octaves);
    memset(terrain, 0, sizeof terrain);
    for (int octave = 0; octave < octaves; octave++)
        add_octave(octave);
    erode();
    PROF_COUNTER_SET("memory/terrain", sizeof terrain);
}

/* The other: this waits for the disk. */
static void autosave(void)
{
    FILE *file = tmpfile();
    if (!file)
        return;
    for (int i = 0; i < SAVED_COPIES; i++)
        if (fwrite(birds, sizeof birds, 1, file) != 1 || fflush(file) != 0 ||
            fsync(fileno(file)) != 0)
            break;
    (void)fclose(file);
}

static void draw_terrain(int top, int bottom)
{
    MEASURE_PASS("terrain", GREEN);
    for (int y = top; y < bottom; y++)
        for (int x = 0; x < WIDTH; x++)
            canvas[y][x] = (uint8_t)((terrain[y][x] + 3 * canvas[y][x]) / 4);
}

static void draw_birds(int top, int bottom)
{
    MEASURE_PASS("birds", CYAN);
    for (int i = 0; i < BIRDS; i++)
        if ((int)birds[i].y >= top && (int)birds[i].y < bottom)
            canvas[(int)birds[i].y][(int)birds[i].x] = 255;
}

static void bloom(int top, int bottom)
{
    MEASURE_PASS("bloom", AMBER);
    size_t size = (size_t)(bottom - top) * WIDTH * sizeof(float);
    float *sums = malloc(size);
    if (!sums)
        return;
    PROF_COUNTER_ADD("memory/scratch", size);
    for (int i = 2; i < (bottom - top) * WIDTH - 2; i++) {
        const uint8_t *at = (const uint8_t *)canvas + top * WIDTH + i;
        sums[i] = (float)(at[-2] + at[2] + 4 * (at[-1] + at[1]) + 6 * *at);
    }
    for (int i = 2; i < (bottom - top) * WIDTH - 2; i++)
        ((uint8_t *)screen)[top * WIDTH + i] = (uint8_t)sqrtf(sums[i] * 15);
    free(sums);
    PROF_COUNTER_ADD("memory/scratch", -size);
}

static void draw_band(int band)
{
    MEASURE_FUNCTION(200);
    int top = band * HEIGHT / BANDS, bottom = (band + 1) * HEIGHT / BANDS;
    draw_terrain(top, bottom);
    draw_birds(top, bottom);
    bloom(top, bottom);
}

static void render(struct jobs *jobs)
{
    MEASURE_FUNCTION(400);
    jobs_run(jobs, BANDS, draw_band);
    MEASURE_PASS("present", INDIGO);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            checksum = checksum * 31 + screen[y][x];
}

int main(int argc, char **argv)
{
    PROF_THREAD("main");
    double seconds = argc > 1 ? strtod(argv[1], NULL) : INFINITY;
    for (uint32_t i = 0; i < BIRDS; i++)
        birds[i] = (struct bird){noise(i, 0, 1) * WIDTH, noise(i, 0, 2) * HEIGHT,
                                 noise(i, 0, 3) - 0.5F, noise(i, 0, 4) - 0.5F};
    PROF_COUNTER_CONFIGURE("memory/scratch", PROF_UNIT_BYTES, 1 << 20);
    PROF_COUNTER_CONFIGURE("memory/terrain", PROF_UNIT_BYTES, 0);
    struct jobs *jobs = jobs_start(3);

    int frame = 0;
    for (int64_t start_ns = prof_now_ns(); (double)(prof_now_ns() - start_ns) < seconds * 1e9;
         frame++) {
        PROF_FRAME();
        PROF_SECTION_BEGIN("simulate");
        update(jobs);
        if (frame % FRAMES_PER_TERRAIN == FRAMES_PER_TERRAIN / 2)
            make_terrain();
        if (frame % FRAMES_PER_SAVE == FRAMES_PER_SAVE * 2 / 3)
            autosave();
        PROF_SECTION_BEGIN("draw");
        render(jobs);
    }
    PROF_SECTION_END();
    PROF_FRAME();
    jobs_stop(jobs);
    struct prof_frame_times times;
    prof_get_frame_times(&times, 0);
    printf("%d frames of %.1f ms, checksum %08x\n", frame, (double)times.mean_ns / 1e6, checksum);
    return 0;
}
