/* The OpenCL kernels. A grid is rows of 32-bit words, and column x is bit x % 32 of word x / 32.
 *
 * The host defines these macros when it builds the program:
 *   BIRTH, SURVIVAL  the rule, with bit n set for n neighbours
 *   TORUS            1 for a torus, 0 for dead edges
 *   DEPTH            the most generations in one launch
 *   ROWS, LANES      the height of a tile in rows, and its width in words
 *   VECTOR           the type that holds LANES ulongs
 *
 * A work item steps one tile. It reads the tile into a private window, with a halo of 16 cells
 * on either side of each word and DEPTH rows above and below. It can then advance DEPTH
 * generations with no barriers and no local memory. Every loop over the window has a constant
 * length, so after unrolling the indices are constants, and a GPU can keep the window in
 * registers. */

#define WINDOW (ROWS + 2 * DEPTH)

#if LANES == 1
#define UNROLL_ON_GPU _Pragma("unroll")
#else /* on a CPU the window lives in the cache, not in registers */
#define UNROLL_ON_GPU
#endif

/* One row of a window, as a vector or as separate words. */
typedef union {
    VECTOR all;
    ulong lane[LANES];
} Lanes;

static inline int wrap(int i, int size) { return (i % size + size) % size; }

/* Read the 64 columns that start at column 32 * word - 16. Columns outside the grid are zero. */
static inline ulong read_inside(global const uint *row, int word, int words) {
    ulong bits = (ulong)row[word] << 16;
    if (word > 0) bits |= row[word - 1] >> 16;
    if (word + 1 < words) bits |= (ulong)row[word + 1] << 48;
    return bits;
}

/* Read 64 columns of a torus, in pieces that end wherever a word or the grid ends. */
static inline ulong read_wrapped(global const uint *row, int first_column, int width) {
    ulong bits = 0;
    for (int filled = 0, x = first_column; filled < 64;) {
        int count = min(32 - x % 32, width - x);
        bits |= (ulong)(row[x / 32] >> x % 32) << filled;
        filled += count;
        x = x + count == width ? 0 : x + count;
    }
    return bits;
}

/* Read one row of a tile with its halo, starting at word `first`. `at_side` says that the halo
 * crosses the left or the right edge of the grid. */
static inline VECTOR read_lanes(global const uint *row, int first, int width, bool at_side) {
    int words = (width + 31) / 32;
    Lanes read = {0};
    if (!at_side) {
        for (int j = 0; j < LANES; j++)
            read.lane[j] = row[first + j - 1] >> 16 | (ulong)row[first + j] << 16 |
                (ulong)row[first + j + 1] << 48;
    } else {
        for (int j = 0; j < LANES; j++)
            if (first + j < words)
                read.lane[j] = TORUS ? read_wrapped(row, wrap(32 * (first + j) - 16, width), width)
                                     : read_inside(row, first + j, words);
    }
    return read.all;
}

/* The rule is a tree of bitwise selects on the bits of the 3x3 total. The compiler folds the
 * constant rule into the tree, leaving only the gates that the rule needs. */
#define ALL(bit) ((bit) & 1 ? ~0UL : 0UL)
#define SELECT(zero, one, by) ((zero) ^ (((zero) ^ (one)) & (by)))
#define NEXT_STATE(total) SELECT(ALL(BIRTH >> (total)), ALL(SURVIVAL << 1 >> (total)), cell)
#define NEXT_OF_2(total) SELECT(NEXT_STATE(total), NEXT_STATE(total + 1), ones)
#define NEXT_OF_4(total) SELECT(NEXT_OF_2(total), NEXT_OF_2(total + 2), twos)
/* In the lower three bits, totals of 8 and 9 look like 0 and 1. For most rules that gives the
 * right result, and the fourth bit can be ignored. */
#define EIGHT_IS_LIKE_ZERO (!((BIRTH ^ BIRTH >> 8) & 3) && !((SURVIVAL << 1 ^ SURVIVAL >> 7) & 3))
#define MAJORITY(a, b, c) (((a) & (b)) | (((a) ^ (b)) & (c)))

/* Return the next generation of the row `cell`, by adding up each 3x3 square with full adders. */
static inline VECTOR next_row(VECTOR above, VECTOR cell, VECTOR below) {
    VECTOR low = above ^ cell ^ below, high = MAJORITY(above, cell, below);
    VECTOR ones = low << 1 ^ low ^ low >> 1, carry = MAJORITY(low << 1, low, low >> 1);
    VECTOR pairs = high << 1 ^ high ^ high >> 1, quads = MAJORITY(high << 1, high, high >> 1);
    VECTOR twos = carry ^ pairs, fours = quads ^ (carry & pairs), eights = quads & carry & pairs;
    VECTOR below_eight = SELECT(NEXT_OF_4(0), NEXT_OF_4(4), fours);
    return EIGHT_IS_LIKE_ZERO ? below_eight : SELECT(below_eight, NEXT_OF_2(8), eights);
}

/* Advance one tile by up to DEPTH generations, from `now` to `next`. */
kernel void advance(global const uint *now, global uint *next, int width, int height,
                    int generations) {
    int words = (width + 31) / 32, first = get_global_id(0) * LANES, top = get_global_id(1) * ROWS;
    int lanes = min(LANES, words - first);
    if (lanes <= 0) return;
    bool at_side = first == 0 || 32 * (first + LANES) + 16 > width;
    Lanes inside = {0}, window[WINDOW];
    for (int j = 0; j < LANES && j < lanes; j++) {
        int columns = min(width - 32 * (first + j) + 16, 64);
        inside.lane[j] = ~0UL >> (64 - columns) & (first + j ? ~0UL : ~0UL << 16);
    }

    /* Rows past a dead edge stay zero. */
    int start = TORUS ? 0 : max(0, DEPTH - top);
    int end = TORUS ? WINDOW : min(WINDOW, height - top + DEPTH);
    int y = wrap(top - DEPTH, height);
    UNROLL_ON_GPU for (int i = 0; i < WINDOW; i++) {
        global const uint *row = now + (size_t)y * words;
        window[i].all = start <= i && i < end ? read_lanes(row, first, width, at_side) : 0;
        y = y + 1 < height ? y + 1 : 0;
    }

    /* Invalid cells spread inward from the window's border by one cell per generation, and never
     * reach the tile. */
    for (int generation = 0; generation < generations; generation++) {
        VECTOR above = window[0].all, middle = window[1].all;
        UNROLL_ON_GPU for (int i = 1; i < WINDOW - 1; i++) {
            VECTOR below = window[i + 1].all, result = next_row(above, middle, below);
            window[i].all =
                TORUS ? result : result & inside.all & (start <= i && i < end ? ~0UL : 0);
            above = middle;
            middle = below;
        }
    }

    UNROLL_ON_GPU for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < LANES; j++)
            if (top + i < height && j < lanes)
                next[(size_t)(top + i) * words + first + j] =
                    (window[DEPTH + i].lane[j] & inside.lane[j]) >> 16;
}

/* Write three partial sums for each work item: the live cells, a hash, and the words that differ
 * from `other`. An item reads `run` consecutive words, and then skips the runs of all other
 * items. */
kernel void reduce_totals(global const uint *cells, global const uint *other, ulong count,
                          ulong run, global ulong *sums) {
    ulong live = 0, hash = 0, different = 0, item = get_global_id(0);
    for (ulong first = item * run; first < count; first += get_global_size(0) * run)
        for (ulong i = first; i < min(count, first + run); i++) {
            ulong mixed = ((i << 32 | i >> 32) ^ cells[i]) * 0x9E3779B97F4A7C15UL;
            hash += (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9UL;
            live += popcount(cells[i]);
            different += cells[i] != other[i];
        }
    vstore3((ulong3)(live, hash, different), item, sums);
}
