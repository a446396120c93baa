/* Between plain packed rows and the lines of whole.h, which includes this. */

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
    vec parted[MOST_WHOLE_WORDS];
    for (int i = 0; i < words; i++) {
        parted[i] = line[i];
        UNROLLED for (int stage = 0; stage < STAGES; stage++) parted[i] = exchange(parted[i], stage);
    }
    for (int i = 0; i < words / 2; i++) {
        line[i] = (parted[2 * i] & LOW_HALF) | parted[2 * i + 1] << 32;
        line[words / 2 + i] = parted[2 * i] >> 32 | (parted[2 * i + 1] & ~LOW_HALF);
    }
}

INLINE void unsplit(vec *line, int words) {
    vec parted[MOST_WHOLE_WORDS];
    for (int i = 0; i < words / 2; i++) {
        parted[2 * i] = (line[i] & LOW_HALF) | line[words / 2 + i] << 32;
        parted[2 * i + 1] = line[i] >> 32 | (line[words / 2 + i] & ~LOW_HALF);
    }
    for (int i = 0; i < words / 2 * 2; i++) {
        UNROLLED for (int stage = STAGES - 1; stage >= 0; stage--) parted[i] = exchange(parted[i], stage);
        line[i] = parted[i];
    }
}

/* Whole words are the common case, and a constant length makes the copy one instruction. */
INLINE void copy_word(void *to, const void *from, int64_t bytes) {
    if (bytes >= 8) memcpy(to, from, 8);
    else memcpy(to, from, (size_t)bytes);
}

static TARGET void read_bands(const Shape *shape, const Bands *bands, const uint8_t *packed, vec *buffer) {
    int64_t bytes = divide_up(shape->width, 8);
    for (int64_t y = 0; y < bands->lines; y++) {
        vec *line = buffer + (FIRST_LINE + y) * bands->words;
        for (int lane = 0; lane < LANES; lane++) {
            const uint8_t *row = packed + (top_of_band(shape, bands->lines, lane) + y) * bytes;
            for (int i = 0; 8 * i < bytes; i++) copy_word((Word *)&line[i] + lane, row + 8 * i, bytes - 8 * i);
        }
        for (int hands = 1; hands < bands->words; hands *= 2) split(line, bands->words);
    }
}

static TARGET void write_bands(const Shape *shape, const Bands *bands, vec *buffer, uint8_t *packed) {
    int64_t bytes = divide_up(shape->width, 8);
    for (int64_t y = 0; y < bands->lines; y++) {
        vec *line = buffer + (FIRST_LINE + y) * bands->words;
        for (int hands = 1; hands < bands->words; hands *= 2) unsplit(line, bands->words);
        for (int lane = 0; lane < LANES; lane++) {
            uint8_t *row = packed + (top_of_band(shape, bands->lines, lane) + y) * bytes;
            for (int i = 0; 8 * i < bytes; i++) copy_word(row + 8 * i, (Word *)&line[i] + lane, bytes - 8 * i);
        }
    }
}
