#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

/* A band has a row from each neighbour above and below it, and a dead cell at each end of a row. */
static void step(const char *band, char *next, int rows, int stride) {
    for (int y = 1; y <= rows; y++)
        for (int x = 1; x < stride - 1; x++) {
            const char *cell = band + y * stride + x;
            int count = cell[-stride - 1] + cell[-stride] + cell[-stride + 1] + cell[-1] + cell[1] +
                        cell[stride - 1] + cell[stride] + cell[stride + 1];
            next[y * stride + x] = count == 3 || (*cell && count == 2);
        }
}

static void pass_row(char *from, int receiver, char *into, int sender, int stride) {
    MPI_Sendrecv(from, stride, MPI_CHAR, receiver, 0, into, stride, MPI_CHAR, sender, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    int rank, ranks, header[3] = {0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (!rank && scanf("%d %d %d", header, header + 1, header + 2) != 3) MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_Bcast(header, 3, MPI_INT, 0, MPI_COMM_WORLD);
    int width = header[0], height = header[1], generations = header[2], stride = width + 2;

    char *grid = rank ? NULL : calloc(height, stride), symbol;
    for (int y = 0; !rank && y < height; y++)
        for (int x = 1; x <= width && scanf(" %c", &symbol) == 1; x++)
            grid[y * stride + x] = symbol == '*';

    /* The first ranks get one extra row. If there are more ranks than rows, the last get none. */
    int counts[ranks], starts[ranks], active_ranks = ranks < height ? ranks : height;
    for (int r = 0; r < ranks; r++) {
        counts[r] = (height / ranks + (r < height % ranks)) * stride;
        starts[r] = r ? starts[r - 1] + counts[r - 1] : 0;
    }
    int rows = counts[rank] / stride;
    int above = rank && rows ? rank - 1 : MPI_PROC_NULL;
    int below = rank + 1 < active_ranks ? rank + 1 : MPI_PROC_NULL;
    char *band = calloc(rows + 2, stride), *next = calloc(rows + 2, stride);
    MPI_Scatterv(grid, counts, starts, MPI_CHAR, band + stride, counts[rank], MPI_CHAR, 0, MPI_COMM_WORLD);

    while (generations--) {
        pass_row(band + stride, above, band + (rows + 1) * stride, below, stride);
        pass_row(band + rows * stride, below, band, above, stride);
        step(band, next, rows, stride);
        char *old = band;
        band = next;
        next = old;
    }

    MPI_Gatherv(band + stride, counts[rank], MPI_CHAR, grid, counts, starts, MPI_CHAR, 0, MPI_COMM_WORLD);
    for (int y = 0; !rank && y < height; y++) {
        for (int x = 1; x <= width; x++) putchar(grid[y * stride + x] ? '*' : '.');
        putchar('\n');
    }
    MPI_Finalize();
    return 0;
}
