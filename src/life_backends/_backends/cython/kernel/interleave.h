/* Conversion between a board (layout.h) and the lines of bands.h, which includes this file.
 *
 * In an n-way interleaved row, column c belongs to group c % n, and the groups are stored one
 * after another. A board is 4-way interleaved, and a line of bands.h has one group for each
 * word. split() doubles the number of groups, and unsplit() halves it. */

#define LOW_HALF UINT64_C(0xFFFFFFFF)

/* Exchanging the bits under these masks with those 1, 2, 4, 8 and 16 places up, in that order,
 * gathers the even bits of a word in its low half. The opposite order undoes it. */
static const uint64_t EXCHANGES[] = {0x2222222222222222, 0x0C0C0C0C0C0C0C0C, 0x00F000F000F000F0,
                                     0x0000FF000000FF00, 0x00000000FFFF0000};
enum { STAGES = sizeof EXCHANGES / sizeof *EXCHANGES };

/* Swap the bits under one mask of EXCHANGES with their partners. */
INLINE vec exchange(vec bits, int stage) {
    vec different = (bits ^ bits >> (1 << stage)) & EXCHANGES[stage];
    return bits ^ different ^ different << (1 << stage);
}

/* Move the even bits of a line to its first half, and the odd bits to its second half. */
INLINE void split(vec *line, int words) {
    vec separated[MAX_LINE_WORDS];
    separated[0] = line[0]; /* avoids a warning about an uninitialised value */
    for (int i = 0; i < words; i++) {
        separated[i] = line[i];
        UNROLLED for (int stage = 0; stage < STAGES; stage++)
            separated[i] = exchange(separated[i], stage);
    }
    line[0] = separated[0]; /* enough for a line of one word */
    for (int i = 0; i < words / 2; i++) {
        line[i] = (separated[2 * i] & LOW_HALF) | separated[2 * i + 1] << 32;
        line[words / 2 + i] = separated[2 * i] >> 32 | (separated[2 * i + 1] & ~LOW_HALF);
    }
}

/* Reverse split(). */
INLINE void unsplit(vec *line, int words) {
    vec separated[MAX_LINE_WORDS];
    separated[0] = line[0]; /* enough for a line of one word */
    for (int i = 0; i < words / 2; i++) {
        separated[2 * i] = (line[i] & LOW_HALF) | line[words / 2 + i] << 32;
        separated[2 * i + 1] = line[i] >> 32 | (line[words / 2 + i] & ~LOW_HALF);
    }
    for (int i = 0; i < words; i++) {
        UNROLLED for (int stage = STAGES - 1; stage >= 0; stage--)
            separated[i] = exchange(separated[i], stage);
        line[i] = separated[i];
    }
}

/* Convert a line from `groups`-way to `wanted`-way interleaving. Both are powers of two. */
INLINE void reinterleave(vec *line, int words, int groups, int wanted) {
    for (; groups < wanted; groups *= 2) split(line, words);
    for (; groups > wanted; groups /= 2) unsplit(line, words);
}

/* The position in a 4-way interleaved line of one word of a strip. It may extend into the next
 * word. */
typedef struct {
    int word, shift, bits;
} Piece;

INLINE Piece piece_of(int words, int strip, int group) {
    int group_bits = 64 * words / ROW_WORDS, position = group * group_bits + strip * INTERIOR_BITS;
    return (Piece){position / 64, position % 64,
                   (int)min64(INTERIOR_BITS, group_bits - strip * INTERIOR_BITS)};
}

/* Return the address on the board of row `y` of a lane's band, in one strip. */
INLINE row_vec *row_of_band(const Pass *pass, const Bands *bands, int strip, int lane, int64_t y) {
    return (row_vec *)(pass->now + row_index(&pass->shape, strip,
                                             top_of_band(&pass->shape, bands->lines, lane) + y));
}

/* Copy the board into a buffer, which must be zeroed. */
static TARGET void read_bands(const Pass *pass, const Bands *bands, vec *buffer) {
    int words = bands->words;
    for (int64_t y = 0; y < bands->lines; y++) {
        vec *line = buffer + (FIRST_LINE + y) * words;
        for (int strip = 0; strip < pass->shape.strips; strip++) {
            Line rows;
            UNROLLED for (int lane = 0; lane < LANES; lane++)
                rows.tile[lane] = *row_of_band(pass, bands, strip, lane, y);
            transpose_to_words(&rows, &rows);
            UNROLLED for (int group = 0; group < ROW_WORDS; group++) {
                Piece piece = piece_of(words, strip, group);
                vec bits = rows.word[group] >> HALO_BITS;
                line[piece.word] |= bits << piece.shift;
                if (piece.shift + piece.bits > 64)
                    line[piece.word + 1] |= bits >> (64 - piece.shift);
            }
        }
        reinterleave(line, words, ROW_WORDS, words);
    }
}

/* Copy a buffer back to the board. The buffer is left in another layout, and cannot be stepped
 * again. */
static TARGET void write_bands(Pass *pass, const Bands *bands, vec *buffer) {
    int words = bands->words;
    for (int64_t y = 0; y < bands->lines; y++) {
        vec *line = buffer + (FIRST_LINE + y) * words;
        reinterleave(line, words, words, ROW_WORDS);
        for (int strip = 0; strip < pass->shape.strips; strip++) {
            Line rows;
            UNROLLED for (int group = 0; group < ROW_WORDS; group++) {
                Piece piece = piece_of(words, strip, group);
                vec bits = line[piece.word] >> piece.shift;
                if (piece.shift + piece.bits > 64)
                    bits |= line[piece.word + 1] << (64 - piece.shift);
                rows.word[group] = (bits & ((UINT64_C(1) << piece.bits) - 1)) << HALO_BITS;
            }
            transpose_to_tiles(&rows, &rows);
            UNROLLED for (int lane = 0; lane < LANES; lane++)
                *row_of_band(pass, bands, strip, lane, y) = rows.tile[lane];
        }
    }
}
