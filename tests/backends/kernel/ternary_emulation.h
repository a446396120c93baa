/* An emulation of AVX-512's VPTERNLOG with ordinary gates. Bit 4a + 2b + c of the table is the
 * result for the inputs a, b and c. */
#define MINTERM(a, b, c, table, i) \
    (((i) & 4 ? (a) : ~(a)) & ((i) & 2 ? (b) : ~(b)) & ((i) & 1 ? (c) : ~(c)) & -((table) >> (i) & 1ul))
#define TERNARY(a, b, c, table)                                                           \
    (MINTERM(a, b, c, table, 0) | MINTERM(a, b, c, table, 1) | MINTERM(a, b, c, table, 2) | \
     MINTERM(a, b, c, table, 3) | MINTERM(a, b, c, table, 4) | MINTERM(a, b, c, table, 5) | \
     MINTERM(a, b, c, table, 6) | MINTERM(a, b, c, table, 7))
