/* Life on packed rows of 32-bit words; column x is bit x % 32 of word x / 32.
 * BIRTH, SURVIVAL (bit n for n neighbours), TORUS, DEPTH, ROWS, LANES and VECTOR (that many ulongs)
 * are defined when it is built.
 *
 * A work item owns ROWS rows of LANES columns of words. It reads each word with 16 cells on either
 * side, and DEPTH rows above and below. It can then play DEPTH generations in private memory, with
 * no barriers and no local memory. Every loop over the window has a constant length: unrolled, its
 * indices are constants, and a GPU can keep it in registers. */

#define WINDOW (ROWS + 2 * DEPTH)

#if LANES == 1
#define OVER_THE_WINDOW _Pragma("unroll")
#else /* on a processor, the window is for the cache */
#define OVER_THE_WINDOW
#endif

typedef union {
    VECTOR all;
    ulong lane[LANES];
} Lanes;

static inline int wrap(int i, int size) { return (i % size + size) % size; }

/* Columns 32 * word - 16 onwards; those outside the grid are zero. */
static inline ulong read_inside(global const uint *row, int word, int words) {
    ulong bits = (ulong)row[word] << 16;
    if (word > 0) bits |= row[word - 1] >> 16;
    if (word + 1 < words) bits |= (ulong)row[word + 1] << 48;
    return bits;
}

/* The same columns on a torus, in pieces that end wherever a word or the grid does. */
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

static inline VECTOR read_lanes(global const uint *row, int first, int width, bool at_side) {
    int words = (width + 31) / 32;
    Lanes read = {0};
    if (!at_side) {
        for (int j = 0; j < LANES; j++)
            read.lane[j] = row[first + j - 1] >> 16 | (ulong)row[first + j] << 16 | (ulong)row[first + j + 1] << 48;
    } else {
        for (int j = 0; j < LANES; j++)
            if (first + j < words)
                read.lane[j] = TORUS ? read_wrapped(row, wrap(32 * (first + j) - 16, width), width)
                                     : read_inside(row, first + j, words);
    }
    return read.all;
}

/* The compiler folds the constant rule into this tree of choices, leaving only the gates it needs. */
#define ALL(bit) ((bit) & 1 ? ~0UL : 0UL)
#define CHOOSE(zero, one, by) ((zero) ^ (((zero) ^ (one)) & (by)))
#define FATE(total) CHOOSE(ALL(BIRTH >> (total)), ALL(SURVIVAL << 1 >> (total)), cell)
#define FATES_2(total) CHOOSE(FATE(total), FATE(total + 1), ones)
#define FATES_4(total) CHOOSE(FATES_2(total), FATES_2(total + 2), twos)
/* Totals of 8 and 9 look like 0 and 1 to the lower bits, which is right for most rules. */
#define EIGHT_IS_LIKE_ZERO (!((BIRTH ^ BIRTH >> 8) & 3) && !((SURVIVAL << 1 ^ SURVIVAL >> 7) & 3))
#define MAJORITY(a, b, c) (((a) & (b)) | (((a) ^ (b)) & (c)))

static inline VECTOR next_row(VECTOR above, VECTOR cell, VECTOR below) {
    VECTOR low = above ^ cell ^ below, high = MAJORITY(above, cell, below);
    VECTOR ones = low << 1 ^ low ^ low >> 1, carry = MAJORITY(low << 1, low, low >> 1);
    VECTOR pairs = high << 1 ^ high ^ high >> 1, quads = MAJORITY(high << 1, high, high >> 1);
    VECTOR twos = carry ^ pairs, fours = quads ^ (carry & pairs), eights = quads & carry & pairs;
    VECTOR below_eight = CHOOSE(FATES_4(0), FATES_4(4), fours);
    return EIGHT_IS_LIKE_ZERO ? below_eight : CHOOSE(below_eight, FATES_2(8), eights);
}

kernel void play(global const uint *now, global uint *next, int width, int height, int generations) {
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
    int start = TORUS ? 0 : max(0, DEPTH - top), end = TORUS ? WINDOW : min(WINDOW, height - top + DEPTH);
    int y = wrap(top - DEPTH, height);
    OVER_THE_WINDOW for (int i = 0; i < WINDOW; i++) {
        global const uint *row = now + (size_t)y * words;
        window[i].all = start <= i && i < end ? read_lanes(row, first, width, at_side) : 0;
        y = y + 1 < height ? y + 1 : 0;
    }

    /* Errors creep in from the window's rim by a cell a generation, and never reach the middle. */
    for (int generation = 0; generation < generations; generation++) {
        VECTOR above = window[0].all, level = window[1].all;
        OVER_THE_WINDOW for (int i = 1; i < WINDOW - 1; i++) {
            VECTOR below = window[i + 1].all, result = next_row(above, level, below);
            window[i].all = TORUS ? result : result & inside.all & (start <= i && i < end ? ~0UL : 0);
            above = level;
            level = below;
        }
    }

    OVER_THE_WINDOW for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < LANES; j++)
            if (top + i < height && j < lanes)
                next[(size_t)(top + i) * words + first + j] = (window[DEPTH + i].lane[j] & inside.lane[j]) >> 16;
}

/* Each work item sums a share of the words: live cells, a hash, and differences from `other`.
 * It reads `run` words in a row, and then skips those of all the other items. */
kernel void add_up(global const uint *cells, global const uint *other, ulong count, ulong run,
                   global ulong *sums) {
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
