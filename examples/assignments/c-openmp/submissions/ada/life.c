#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static void step(const char *grid, char *next, int height, int width) {
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        const char *above = grid + (y + height - 1) % height * width;
        const char *row = grid + y * width;
        const char *below = grid + (y + 1) % height * width;
        for (int x = 0; x < width; x++) {
            int left = x ? x - 1 : width - 1, right = x + 1 < width ? x + 1 : 0;
            int count = above[left] + above[x] + above[right] + row[left] + row[right] +
                        below[left] + below[x] + below[right];
            next[y * width + x] = count == 3 || (row[x] && count == 2);
        }
    }
}

int main(int argc, char **argv) {
    int height, width, generations, population, y, x;
    FILE *file = argc == 3 ? fopen(argv[1], "r") : NULL;
    if (!file || fscanf(file, "%d %d %d %d", &height, &width, &generations, &population) != 4) {
        fprintf(stderr, "usage: life FILE THREADS\n");
        return 1;
    }
    char *grid = calloc(height, width), *next = calloc(height, width);
    while (population-- && fscanf(file, "%d %d", &y, &x) == 2) grid[y * width + x] = 1;

    omp_set_num_threads(atoi(argv[2]));
    while (generations--) {
        step(grid, next, height, width);
        char *old = grid;
        grid = next;
        next = old;
    }

    for (y = 0; y < height; y++) {
        for (x = 0; x < width; x++) putchar(grid[y * width + x] ? '@' : '-');
        putchar('\n');
    }
    return 0;
}
