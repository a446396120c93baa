/* Life on packed rows of 32-bit words; column x is bit x % 32 of word x / 32.
 * BIRTH, SURVIVAL (bit n for n neighbours), TORUS, DEPTH and ROWS are defined when it is built.
 *
 * A work item owns ROWS rows of one column of words. It reads them with 16 columns on each side
 * and DEPTH rows above and below, and can then play DEPTH generations in private memory, with no
 * barriers and no local memory. */

#define WINDOW (ROWS + 2 * DEPTH)

inline int wrap(int i, int size) { return (i % size + size) % size; }

/* Columns 32 * word - 16 onwards; those outside the grid are zero. */
inline ulong read_inside(global const uint *row, int word, int words) {
    ulong bits = (ulong)row[word] << 16;
    if (word > 0) bits |= row[word - 1] >> 16;
    if (word + 1 < words) bits |= (ulong)row[word + 1] << 48;
    return bits;
}

/* The same columns on a torus, in pieces that end wherever a word or the grid does. */
inline ulong read_wrapped(global const uint *row, int first_column, int width) {
    ulong bits = 0;
    for (int filled = 0, x = first_column; filled < 64;) {
        int count = min(32 - x % 32, width - x);
        bits |= (ulong)(row[x / 32] >> x % 32) << filled;
        filled += count;
        x = x + count == width ? 0 : x + count;
    }
    return bits;
}

/* The compiler folds the constant rule into this tree of choices, leaving only the gates it needs. */
#define ALL(bit) ((bit) & 1 ? ~0UL : 0UL)
#define CHOOSE(zero, one, by) ((zero) ^ (((zero) ^ (one)) & (by)))
#define FATE(total) CHOOSE(ALL(BIRTH >> (total)), ALL(SURVIVAL << 1 >> (total)), cell)
#define FATES_2(total) CHOOSE(FATE(total), FATE(total + 1), ones)
#define FATES_4(total) CHOOSE(FATES_2(total), FATES_2(total + 2), twos)
#define MAJORITY(a, b, c) (((a) & (b)) | (((a) ^ (b)) & (c)))

inline ulong next_row(ulong above, ulong cell, ulong below) {
    ulong low = above ^ cell ^ below, high = MAJORITY(above, cell, below);
    ulong ones = low << 1 ^ low ^ low >> 1, carry = MAJORITY(low << 1, low, low >> 1);
    ulong pairs = high << 1 ^ high ^ high >> 1, quads = MAJORITY(high << 1, high, high >> 1);
    ulong twos = carry ^ pairs, fours = quads ^ (carry & pairs), eights = quads & carry & pairs;
    ulong below_eight = CHOOSE(FATES_4(0), FATES_4(4), fours);
    /* Totals of 8 and 9 look like 0 and 1 to the lower bits, which is right for most rules. */
    return CHOOSE(below_eight, FATES_2(8), eights & ~ALL(((BIRTH ^ BIRTH >> 8) & 3) == 0 &&
                  ((SURVIVAL << 1 ^ SURVIVAL >> 7) & 3) == 0));
}

kernel void play(global const uint *now, global uint *next, int width, int height, int generations) {
    int words = (width + 31) / 32, word = get_global_id(0), top = get_global_id(1) * ROWS;
    if (word >= words) return;
    int origin = 32 * word - 16, columns = min(width - origin, 64);
    ulong inside = ~0UL >> (64 - columns) & (word ? ~0UL : ~0UL << 16);

    ulong window[WINDOW], keep[WINDOW];
    for (int i = 0; i < WINDOW; i++) {
        int y = top - DEPTH + i;
        bool outside = y < 0 || y >= height;
        global const uint *row = now + (size_t)(outside ? wrap(y, height) : y) * words;
        keep[i] = TORUS ? ~0UL : outside ? 0 : inside;
        window[i] = keep[i] & (TORUS && ~inside ? read_wrapped(row, wrap(origin, width), width)
                                                : read_inside(row, word, words));
    }
    /* Errors creep in from the window's rim by a cell a generation, and never reach the middle. */
    for (int generation = 0; generation < generations; generation++) {
        ulong result[WINDOW];
        for (int i = 1; i < WINDOW - 1; i++)
            result[i] = next_row(window[i - 1], window[i], window[i + 1]) & keep[i];
        for (int i = 1; i < WINDOW - 1; i++) window[i] = result[i];
    }
    for (int i = 0; i < ROWS; i++)
        if (top + i < height)
            next[(size_t)(top + i) * words + word] = (uint)((window[DEPTH + i] & inside) >> 16);
}

/* Each work item sums a share of the words: live cells, a hash, and differences from `other`. */
kernel void survey(global const uint *cells, global const uint *other, ulong count, ulong share,
                   global ulong *sums) {
    ulong live = 0, hash = 0, different = 0, item = get_global_id(0);
    for (ulong i = item * share; i < min(count, (item + 1) * share); i++) {
        ulong mixed = ((i << 32 | i >> 32) ^ cells[i]) * 0x9E3779B97F4A7C15UL;
        hash += (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9UL;
        live += popcount(cells[i]);
        different += cells[i] != other[i];
    }
    vstore3((ulong3)(live, hash, different), item, sums);
}
