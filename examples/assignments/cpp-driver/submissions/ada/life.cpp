#include "life.h"

static bool is_live(const Grid &grid, int y, int x) {
    return y >= 0 && x >= 0 && y < int(grid.size()) && x < int(grid[0].size()) && grid[y][x];
}

Grid next_generation(const Grid &grid) {
    Grid next = grid;
    for (int y = 0; y < int(grid.size()); y++)
        for (int x = 0; x < int(grid[0].size()); x++) {
            int count = -grid[y][x];
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++) count += is_live(grid, y + dy, x + dx);
            next[y][x] = count == 3 || (grid[y][x] && count == 2);
        }
    return next;
}
