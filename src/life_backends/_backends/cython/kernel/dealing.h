/* Between the board and the lines of whole.h, which includes this.
 *
 * On the board, columns are dealt out to four hands. A line is first those four hands, end to end.
 * Splitting it deals them out to twice as many, and unsplitting to half as many. */

#define LOW_HALF UINT64_C(0xFFFFFFFF)

/* Exchanging the bits under these masks with those 1, 2, 4, 8 and 16 places up, in that order,
 * gathers the even bits of a word in its low half. The opposite order undoes it. */
static const uint64_t EXCHANGES[] = {0x2222222222222222, 0x0C0C0C0C0C0C0C0C, 0x00F000F000F000F0,
                                     0x0000FF000000FF00, 0x00000000FFFF0000};
enum { STAGES = sizeof EXCHANGES / sizeof *EXCHANGES };

INLINE vec exchange(vec bits, int stage) {
    vec different = (bits ^ bits >> (1 << stage)) & EXCHANGES[stage];
    return bits ^ different ^ different << (1 << stage);
}

/* Send the even columns of a line to its first half, and the odd ones to its second. */
INLINE void split(vec *line, int words) {
    vec parted[MAX_WHOLE_WORDS];
    parted[0] = line[0]; /* so that the compiler can see that it is set */
    for (int i = 0; i < words; i++) {
        parted[i] = line[i];
        UNROLLED for (int stage = 0; stage < STAGES; stage++) parted[i] = exchange(parted[i], stage);
    }
    line[0] = parted[0]; /* enough for a line of one word */
    for (int i = 0; i < words / 2; i++) {
        line[i] = (parted[2 * i] & LOW_HALF) | parted[2 * i + 1] << 32;
        line[words / 2 + i] = parted[2 * i] >> 32 | (parted[2 * i + 1] & ~LOW_HALF);
    }
}

INLINE void unsplit(vec *line, int words) {
    vec parted[MAX_WHOLE_WORDS];
    parted[0] = line[0]; /* enough for a line of one word */
    for (int i = 0; i < words / 2; i++) {
        parted[2 * i] = (line[i] & LOW_HALF) | line[words / 2 + i] << 32;
        parted[2 * i + 1] = line[i] >> 32 | (line[words / 2 + i] & ~LOW_HALF);
    }
    for (int i = 0; i < words; i++) {
        UNROLLED for (int stage = STAGES - 1; stage >= 0; stage--) parted[i] = exchange(parted[i], stage);
        line[i] = parted[i];
    }
}

INLINE void deal_again(vec *line, int words, int hands, int wanted) {
    for (; hands < wanted; hands *= 2) split(line, words);
    for (; hands > wanted; hands /= 2) unsplit(line, words);
}

/* Where one word of a strip lies in a line. It may run over into the next word. */
typedef struct {
    int word, shift, bits;
} Piece;

INLINE Piece piece_of(int words, int strip, int hand) {
    int hand_bits = 64 * words / WORDS, place = hand * hand_bits + strip * OWN_BITS;
    return (Piece){place / 64, place % 64, (int)smaller(OWN_BITS, hand_bits - strip * OWN_BITS)};
}

INLINE quad *row_of_band(const Pass *pass, const Bands *bands, int strip, int lane, int64_t y) {
    return (quad *)(pass->now + row_index(&pass->shape, strip, top_of_band(&pass->shape, bands->lines, lane) + y));
}

/* The buffer must be empty. */
static TARGET void read_bands(const Pass *pass, const Bands *bands, vec *buffer) {
    int words = bands->words;
    for (int64_t y = 0; y < bands->lines; y++) {
        vec *line = buffer + (FIRST_LINE + y) * words;
        for (int strip = 0; strip < pass->shape.strips; strip++) {
            Line rows;
            UNROLLED for (int lane = 0; lane < LANES; lane++) rows.tile[lane] = *row_of_band(pass, bands, strip, lane, y);
            to_words(&rows, &rows);
            UNROLLED for (int hand = 0; hand < WORDS; hand++) {
                Piece piece = piece_of(words, strip, hand);
                vec bits = rows.word[hand] >> GHOST_BITS;
                line[piece.word] |= bits << piece.shift;
                if (piece.shift + piece.bits > 64) line[piece.word + 1] |= bits >> (64 - piece.shift);
            }
        }
        deal_again(line, words, WORDS, words);
    }
}

static TARGET void write_bands(Pass *pass, const Bands *bands, vec *buffer) {
    int words = bands->words;
    for (int64_t y = 0; y < bands->lines; y++) {
        vec *line = buffer + (FIRST_LINE + y) * words;
        deal_again(line, words, words, WORDS);
        for (int strip = 0; strip < pass->shape.strips; strip++) {
            Line rows;
            UNROLLED for (int hand = 0; hand < WORDS; hand++) {
                Piece piece = piece_of(words, strip, hand);
                vec bits = line[piece.word] >> piece.shift;
                if (piece.shift + piece.bits > 64) bits |= line[piece.word + 1] << (64 - piece.shift);
                rows.word[hand] = (bits & ((UINT64_C(1) << piece.bits) - 1)) << GHOST_BITS;
            }
            to_tiles(&rows, &rows);
            UNROLLED for (int lane = 0; lane < LANES; lane++) *row_of_band(pass, bands, strip, lane, y) = rows.tile[lane];
        }
    }
}
