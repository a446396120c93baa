/* Plays every kernel against a cell-by-cell Life, with no Python, so that it can run under
 * sanitizers and emulators. Prints the name of each kernel that it checked. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine.h"
#include "soup.h"

typedef struct {
    int width, height;
    bool torus;
    const uint8_t *table;
    uint8_t *cells;
} Plain;

extern const Kernel PORTABLE_KERNEL;

static uint64_t seed = 1;

static int below(int limit) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (int)((seed >> 33) % (unsigned)limit);
}

typedef enum { LIFE, COUNTING, SHAPED } Family;

/* The least of a neighbourhood's turns and flips. */
static int shape_of_square(int square) {
    int least = square;
    for (int i = 0; i < 8; i++) {
        int next = 0;
        for (int bit = 0; bit < 9; bit++) next |= (square >> bit & 1) << (i % 2 ? bit % 3 * 3 + bit / 3 : (2 - bit / 3) * 3 + bit % 3);
        least = (int)smaller(least, square = next);
    }
    return least;
}

/* It lasts until the next call. */
static const uint8_t *random_table(Family family) {
    static uint8_t table[512];
    int fates[2] = {family == LIFE ? 8 : below(512), family == LIFE ? 12 : below(512)};
    for (int i = 0; i < 512; i++)
        if (family != SHAPED) table[i] = fates[i >> 4 & 1] >> __builtin_popcount(i & ~16) & 1;
        else table[i] = shape_of_square(i) < i ? table[shape_of_square(i)] : (uint8_t)below(2);
    return table;
}

/* Returns whether anything changed. */
static bool plain_step(Plain *plain) {
    int width = plain->width, height = plain->height, stride = width + 2;
    uint8_t *padded = calloc((size_t)stride, (size_t)height + 2);
    for (int y = -1; y <= height; y++)
        for (int x = -1; x <= width; x++)
            if (0 <= x && x < width && 0 <= y && y < height)
                padded[(y + 1) * stride + x + 1] = plain->cells[y * width + x];
            else if (plain->torus)
                padded[(y + 1) * stride + x + 1] = plain->cells[wrap(y, height) * width + wrap(x, width)];
    bool changed = false;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            const uint8_t *a = padded + y * stride + x, *b = a + stride, *c = b + stride;
            int square = 0;
            for (int i = 0; i < 3; i++) square = square << 1 | a[i] << 6 | b[i] << 3 | c[i];
            uint8_t next = plain->table[square];
            changed |= next != b[1];
            plain->cells[y * width + x] = next;
        }
    free(padded);
    return changed;
}

static uint8_t *pack(const Plain *plain, int64_t *population) {
    int64_t stride = divide_up(plain->width, 8);
    uint8_t *packed = calloc((size_t)stride, (size_t)plain->height);
    *population = 0;
    for (int y = 0; y < plain->height; y++)
        for (int x = 0; x < plain->width; x++) {
            packed[y * stride + x / 8] |= plain->cells[y * plain->width + x] << x % 8;
            *population += plain->cells[y * plain->width + x];
        }
    return packed;
}

static Engine *new_engine(const Plain *plain, const Kernel *kernel) {
    Rule rule = compile_rule(plain->table);
    return engine_new(plain->width, plain->height, plain->torus, &rule, kernel);
}

static Bounds bounds_of(const Plain *plain) {
    Bounds b = {INT64_MAX, INT64_MAX, 0, 0};
    for (int y = 0; y < plain->height; y++)
        for (int x = 0; x < plain->width; x++)
            if (plain->cells[y * plain->width + x])
                b = (Bounds){smaller(b.left, x), smaller(b.top, y), larger(b.right, x + 1), y + 1};
    return b;
}

#define EXPECT(condition)                                                                    \
    if (!(condition)) {                                                                      \
        printf("%s: %dx%d, torus %d, circuit %d: not %s\n", engine->kernel->name, \
               plain->width, plain->height, plain->torus, compile_rule(plain->table).circuit, \
               #condition);                                                                  \
        exit(1);                                                                             \
    }

static void compare(Engine *engine, const Plain *plain, const uint8_t *expected, int64_t population) {
    size_t bytes = (size_t)(divide_up(plain->width, 8) * plain->height);
    uint8_t *actual = calloc(bytes, 1);
    engine_read(engine, 0, plain->height, actual);
    Engine *copy = engine_copy(engine);
    EXPECT(!memcmp(actual, expected, bytes));
    EXPECT(engine_population(engine) == population);
    Bounds bounds = engine_bounds(engine), plain_bounds = bounds_of(plain);
    EXPECT(!memcmp(&bounds, &plain_bounds, sizeof bounds));
    EXPECT(engine_equals(engine, copy));
    EXPECT(engine_fingerprint(engine) == engine_fingerprint(copy));
    engine_free(copy);
    free(actual);
}

/* `patch` is the side of the square of soup, so that a small one leaves the rest asleep. */
static void check(Plain *plain, int patch, int calls) {
    plain->cells = calloc((size_t)plain->width, (size_t)plain->height);
    int left = below(plain->width), top = below(plain->height), count = 0;
    for (int y = 0; y < smaller(patch, plain->height); y++)
        for (int x = 0; x < smaller(patch, plain->width); x++)
            plain->cells[(top + y) % plain->height * plain->width + (left + x) % plain->width] = below(2);
    int64_t population;
    uint8_t *packed = pack(plain, &population);
    Engine *engines[8];
    for (const Kernel *const *kernel = KERNELS; *kernel; kernel++)
        if (kernel_runs_here(*kernel)) {
            engines[count] = new_engine(plain, *kernel);
            engine_write(engines[count++], 0, plain->height, packed);
        }
    for (int call = 0; call < calls; call++) {
        int generations = call % 3 ? 1 + below(14) : 36 + 64 * below(2);
        bool still = !plain_step(plain);
        for (int i = 1; i < generations; i++) plain_step(plain);
        free(packed);
        packed = pack(plain, &population);
        for (int i = 0; i < count; i++) {
            Engine *engine = engines[i];
            EXPECT(engine_is_still(engine) == still);
            EXPECT(engine_advance(engine, generations, 3, false) == generations);
            compare(engine, plain, packed, population);
        }
    }
    while (count) engine_free(engines[--count]);
    free(packed);
    free(plain->cells);
}

/* The first repeat must be where keeping every grid finds it, or at an earlier clash. */
static void check_repeat(const Kernel *kernel, Plain *plain) {
    enum { LIMIT = 150 };
    size_t area = (size_t)(plain->width * plain->height);
    uint8_t *kept = malloc((LIMIT + 1) * area);
    plain->cells = malloc(area);
    for (size_t i = 0; i < area; i++) plain->cells[i] = below(2);
    int64_t population;
    uint8_t *packed = pack(plain, &population);
    Engine *engine = new_engine(plain, kernel);
    engine_write(engine, 0, plain->height, packed);
    Repeat repeat = engine_advance_to_repeat(engine, LIMIT);
    EXPECT(repeat.seen_at >= 0 || repeat.played == (can_play_whole(&engine->pass.shape) ? LIMIT : 0));
    for (int64_t done = 0; done < repeat.played; done++, plain_step(plain)) {
        for (int64_t earlier = 0; earlier < done; earlier++) EXPECT(memcmp(kept + earlier * area, plain->cells, area));
        memcpy(kept + done * area, plain->cells, area);
    }
    free(packed);
    packed = pack(plain, &population);
    compare(engine, plain, packed, population);
    engine_free(engine);
    free(packed);
    free(kept);
    free(plain->cells);
}

static void check_bytes(const Kernel *kernel, Plain *plain) {
    size_t area = (size_t)(plain->width * plain->height);
    uint8_t *result = malloc(area);
    plain->cells = malloc(area);
    for (size_t i = 0; i < area; i++) plain->cells[i] = below(2);
    Shape shape = {.width = plain->width, .height = plain->height, .torus = plain->torus};
    Rule rule = compile_rule(plain->table);
    const Engine *engine = &(Engine){.kernel = kernel};
    int generations = 1 + below(3);
    EXPECT(engine_step_bytes(kernel, &shape, &rule, plain->cells, result, generations));
    for (int i = 0; i < generations; i++) plain_step(plain);
    EXPECT(!memcmp(result, plain->cells, area));
    plain->cells[below((int)area)] = (uint8_t)(2 + below(254));
    EXPECT(!engine_step_bytes(kernel, &shape, &rule, plain->cells, result, generations));
    free(result);
    free(plain->cells);
}

/* Every frame and population of one array, and then a stack that begins with the same grid. */
static void check_arrays(const Kernel *kernel, Plain *plain) {
    enum { MOST_GRIDS = 11, LIMIT = 9 };
    const Engine *engine = &(Engine){.kernel = kernel};
    Shape shape = {.width = plain->width, .height = plain->height, .torus = plain->torus};
    if (!can_play_whole(&shape)) return;
    size_t area = (size_t)(plain->width * plain->height), count = 1 + (size_t)below(MOST_GRIDS);
    uint8_t *grids = malloc(count * area), *results = malloc(count * area), *frames = malloc(LIMIT * area);
    for (size_t i = 0; i < count * area; i++) grids[i] = below(2) && i / area % 3 != 1;
    Rule rule = compile_rule(plain->table);
    Arrays job = {.shape = shape, .rule = &rule, .cells = grids, .result = results, .generations = LIMIT};
    int64_t populations[LIMIT], population;
    EXPECT(engine_play_array(kernel, &job, frames, populations) == DONE);
    plain->cells = memcpy(malloc(area), grids, area);
    for (int i = 0; i < LIMIT; i++) {
        plain_step(plain);
        free(pack(plain, &population));
        EXPECT(!memcmp(frames + i * area, plain->cells, area) && populations[i] == population);
    }
    End ends[MOST_GRIDS];
    Stack stack = {(int64_t)count, (Until)below(3), ends};
    EXPECT(engine_play_stack(kernel, &job, &stack) == DONE);
    for (size_t i = 0; i < count; i++) {
        if (ends[i].period == UNKNOWN_PERIOD) continue;
        memcpy(plain->cells, grids + i * area, area);
        for (int64_t done = 0; done < ends[i].generation; done++) plain_step(plain);
        EXPECT(!memcmp(results + i * area, plain->cells, area));
        for (int64_t done = 0; done < ends[i].period; done++) plain_step(plain);
        EXPECT(ends[i].period ? !memcmp(results + i * area, plain->cells, area) : ends[i].generation == LIMIT);
    }
    free(plain->cells), free(frames), free(results), free(grids);
}

/* Both sides of each width at which a row needs more words, and heights that leave lanes over. */
static void check_small_paths(const Kernel *kernel) {
    static const int widths[] = {1, 2, 3, 9, 63, 64, 65, 66, 128, 129, 132, 256, 257, 264, 512, 513, 528, 1024, 1025};
    static const int heights[] = {1, 2, 3, 5, 9, 17};
    for (size_t w = 0; w < sizeof widths / sizeof *widths; w++)
        for (size_t h = 0; h < sizeof heights / sizeof *heights; h++)
            for (int torus = 0; torus < 2; torus++) {
                Family family = (Family)below(3);
                Plain plain = {widths[w], heights[h], torus, random_table(family), NULL};
                check_repeat(kernel, &plain);
                if (family != SHAPED) check_bytes(kernel, &plain);
                if (plain.width * plain.height < 2000) check_arrays(kernel, &plain);
            }
}

/* A patch that spreads at the speed of light must be stopped before it can touch an edge. */
static void check_stopping(Plain *plain, int x, int y) {
    plain->cells = calloc((size_t)plain->width, (size_t)plain->height);
    plain->cells[y * plain->width + x] = 1;
    int64_t population, room = smaller(smaller(x, plain->width - 1 - x), smaller(y, plain->height - 1 - y));
    uint8_t *packed = pack(plain, &population);
    Engine *engine = new_engine(plain, &PORTABLE_KERNEL);
    engine_write(engine, 0, plain->height, packed);
    EXPECT(engine_advance(engine, 9999, 1, true) == room / DEPTH * DEPTH);
    engine_free(engine);
    free(packed);
    free(plain->cells);
}

/* HashLife's step, against the same square with dead edges, whose centre cannot tell. */
static void check_leaves(const Kernel *kernel, const uint8_t *table) {
    enum { SIDE = 2 * LEAF_SIDE };
    uint8_t cells[SIDE * SIDE];
    Leaf leaves[4] = {0}, centre;
    for (int i = 0; i < SIDE * SIDE; i++) {
        int x = i % SIDE, y = i / SIDE;
        cells[i] = below(2);
        leaves[y / LEAF_SIDE * 2 + x / LEAF_SIDE].rows[y % LEAF_SIDE] |= (uint32_t)cells[i] << x % LEAF_SIDE;
    }
    Rule rule = compile_rule(table);
    int generations = below(17);
    kernel->play_leaves((const Leaf *[]){leaves, leaves + 1, leaves + 2, leaves + 3}, generations, &rule, &centre);
    for (int i = 0; i < generations; i++) plain_step(&(Plain){SIDE, SIDE, false, table, cells});
    for (int y = 0; y < LEAF_SIDE; y++)
        for (int x = 0; x < LEAF_SIDE; x++)
            if ((centre.rows[y] >> x & 1) != cells[(y + LEAF_SIDE / 2) * SIDE + x + LEAF_SIDE / 2]) {
                printf("%s: wrong leaf for circuit %d\n", kernel->name, rule.circuit);
                exit(1);
            }
}

/* The census's step, against the same rows with dead edges, whose middle cannot tell. */
static void check_column(const Kernel *kernel, const uint8_t *table) {
    enum { MOST = 40 };
    static Row quads[MOST + MAX_LANES];
    static _Alignas(64) Row scratch[2 * MOST + COLUMN_SPARE];
    uint64_t changes[MOST + MAX_LANES];
    int count = 3 + below(MOST - 2), height = count * WORDS, generations = 1 + below(4);
    uint8_t cells[64 * MOST * WORDS], before[sizeof cells];
    memset(quads, 0, sizeof quads);
    for (int i = 0; i < 64 * height; i++)
        quads[i / 64 / WORDS].word[i / 64 % WORDS] |= (uint64_t)(before[i] = cells[i] = below(2)) << i % 64;
    Rule rule = compile_rule(table);
    kernel->play_column(&(Column){count, quads, changes, scratch}, &rule, generations);
    for (int i = 0; i < generations; i++) plain_step(&(Plain){64, height, false, table, cells});
    for (int quad = 1; quad < count - 1; quad++)
        for (int x = 4; x < 60; x++) {
            bool is_right = true, has_changed = false;
            for (int y = 0, i = quad * WORDS * 64 + x; y < WORDS; y++, i += 64) {
                is_right &= (quads[quad].word[y] >> x & 1) == cells[i];
                has_changed |= cells[i] != before[i];
            }
            if (is_right && (changes[quad] >> x & 1) == has_changed) continue;
            printf("%s: wrong column for circuit %d\n", kernel->name, rule.circuit);
            exit(1);
        }
}

static Rule counting_rule(unsigned birth, unsigned survival) {
    uint8_t table[512];
    for (int i = 0; i < 512; i++) table[i] = (i & 16 ? survival : birth) >> __builtin_popcount(i & ~16) & 1;
    return compile_rule(table);
}

/* Tests in Python check what soups leave. This is for the sanitizers, and for a field's very edges. */
static void check_soups(const Kernel *kernel, unsigned birth, unsigned survival, int count, Outcome expected) {
    Rule rule = counting_rule(birth, survival), glue = counting_rule(-(birth & -birth), ~0u);
    Player *player = new_player(kernel, &rule, &glue, 100000);
    for (int number = 0; number < count; number++) {
        uint8_t rows[32];
        for (int i = 0; i < 32; i++) rows[i] = (uint8_t)below(256);
        if (play_soup(player, rows, 2, 16, (uint32_t)number, &(int){0}) == expected) continue;
        printf("%s: soup %d ended wrongly under %x/%x\n", kernel->name, number, birth, survival);
        exit(1);
    }
    free_player(player);
}

int main(void) {
    for (const Kernel *const *kernel = KERNELS; *kernel; kernel++) {
        if (!kernel_runs_here(*kernel)) continue;
        for (int i = 0; i < 45; i++) check_column(*kernel, random_table((Family)(i % 3)));
        check_soups(*kernel, 1 << 3, 3 << 2, 100, SETTLED);
        check_soups(*kernel, 1 << 2, 0, 1, EXPLODED);         /* crowds the field */
        check_soups(*kernel, 3 << 1, 0x1FF, 1, EXPLODED);     /* fills it, awake only at its rim */
    }
    for (const Kernel *const *kernel = KERNELS; *kernel; kernel++)
        for (int i = 0; i < 45 && kernel_runs_here(*kernel); i++) check_leaves(*kernel, random_table((Family)(i % 3)));
    for (const Kernel *const *kernel = KERNELS; *kernel; kernel++)
        if (kernel_runs_here(*kernel)) check_small_paths(*kernel);
    static const uint8_t spreads[512] = {[1] = 1, [2] = 1, [4] = 1, [8] = 1, [32] = 1, [64] = 1, [128] = 1, [256] = 1};
    for (int i = 0; i < 200; i++) {
        Plain plain = {25 + below(500), 25 + below(90), false, spreads, NULL};
        check_stopping(&plain, DEPTH + below(plain.width - 2 * DEPTH), DEPTH + below(plain.height - 2 * DEPTH));
    }
    static const int widths[] = {1, 2, 5, 11, 13, 64, 231, 232, 233, 243, 245, 465};
    static const int heights[] = {1, 2, 3, 11, 16, 17, 40, 257};
    for (size_t w = 0; w < sizeof widths / sizeof *widths; w++)
        for (size_t h = 0; h < sizeof heights / sizeof *heights; h++)
            for (int torus = 0; torus < 2; torus++) {
                check(&(Plain){widths[w], heights[h], torus, random_table(LIFE), NULL}, below(2) ? 500 : 20, 4);
                check(&(Plain){widths[w], heights[h], torus, random_table(below(3) ? COUNTING : SHAPED), NULL}, 30, 2);
            }
    check(&(Plain){2100, 2100, true, random_table(LIFE), NULL}, 2100, 1); /* enough work for three threads */
    for (const Kernel *const *kernel = KERNELS; *kernel; kernel++)
        if (kernel_runs_here(*kernel)) printf("%s\n", (*kernel)->name);
    return 0;
}
