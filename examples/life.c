/* Life as a program:
 *
 *     cc -O2 -o life-in-c examples/life.c
 *     life verify -b exec:./life-in-c
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { UNSUPPORTED = 3 };

static int width, height, torus;

static int cell_at(const char *grid, int y, int x) {
    if (torus) return grid[(size_t)((y + height) % height) * width + (x + width) % width];
    return y >= 0 && y < height && x >= 0 && x < width && grid[(size_t)y * width + x];
}

static void step(const char *grid, char *next) {
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            int alive = cell_at(grid, y, x), neighbours = -alive;
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++) neighbours += cell_at(grid, y + dy, x + dx);
            next[(size_t)y * width + x] = neighbours == 3 || (alive && neighbours == 2);
        }
}

/* Read one grid, advance it and print the result. Return 0 on success. */
static int answer(long generations) {
    char symbol;
    size_t count = (size_t)width * height;
    char *grid = malloc(count), *next = malloc(count);
    if (!grid || !next) return 1;
    for (size_t i = 0; i < count; i++) {
        if (scanf(" %c", &symbol) != 1) return 1;
        grid[i] = symbol == '*';
    }
    while (generations--) {
        step(grid, next);
        char *old = grid;
        grid = next;
        next = old;
    }
    for (size_t i = 0; i < count; i++) {
        putchar(grid[i] ? '*' : '.');
        if ((i + 1) % width == 0) putchar('\n');
    }
    free(grid);
    free(next);
    return 0;
}

int main(void) {
    long generations;
    char rule[32], boundary[16];
    /* Answering every request in the input, and not only the first, saves a launch for each. */
    while (scanf("%d %d %ld %31s %15s", &width, &height, &generations, rule, boundary) == 5) {
        if (strcmp(rule, "B3/S23")) return UNSUPPORTED;
        torus = !strcmp(boundary, "torus");
        if (answer(generations)) return 1;
    }
    return 0;
}
