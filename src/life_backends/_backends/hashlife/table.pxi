# A hash table of fixed-size records, which stores each distinct key once.
#
# A record's id is its index in an array, so ids stay valid when the table grows or garbage is
# collected. A separate index with linear probing maps keys to ids. Record 0 is all zeros, and
# stands for empty space.

cdef enum:
    PREFETCH_BATCH = 64  # slots that are prefetched together while an index is rebuilt

cdef struct Table:
    char *records
    size_t record_bytes, key_words  # the key is the start of the record, in 64-bit words
    Id capacity
    Id used  # records from this id onward have never been allocated
    Id first_free, free_count  # the free list, linked through each record's first word
    Id *slots  # 0 if vacant; else an id, with spare bits of its key's hash above `slot_mask`
    Id slot_mask


cdef inline uint64_t *record_at(const Table *table, Id id) noexcept nogil:
    return <uint64_t *>(table.records + id * table.record_bytes)


cdef inline Id free_records(const Table *table) noexcept nogil:
    return table.capacity - table.used + table.free_count


cdef inline uint64_t hash_key(const uint64_t *key, size_t words) noexcept nogil:
    """Hash a key. The multiplications are independent, so the processor can overlap them."""
    cdef uint64_t total = 0, factor = 0x9E3779B97F4A7C15ULL, product
    cdef size_t i
    for i in range(words):
        product = key[i] * factor
        total += product ^ product >> 29
        factor += 0x6A09E667F3BCC908ULL
    total *= 0xBF58476D1CE4E5B9ULL
    return total ^ total >> 32


cdef inline void prefetch_slot(const Table *table, uint64_t hash) noexcept nogil:
    prefetch(&table.slots[hash & table.slot_mask])


cdef inline void prefetch_record(const Table *table, uint64_t hash) noexcept nogil:
    """Prefetch the record in a hash's first slot, which is usually the match if there is any."""
    prefetch(record_at(table, table.slots[hash & table.slot_mask] & table.slot_mask))


cdef inline Id find_or_add(
    Table *table, const uint64_t *key, size_t words, uint64_t hash, bint *is_new
) noexcept nogil:
    """Return the id of the record with this key, adding the record if it is new.

    The caller must have reserved a free record.
    """
    cdef Id mask = table.slot_mask, tag = <Id>(hash >> 32) & ~mask, slot = hash & mask, id
    while table.slots[slot]:
        id = table.slots[slot] ^ tag
        if id <= mask and same_words(record_at(table, id), key, words):
            is_new[0] = False
            return id
        slot = (slot + 1) & mask
    if table.free_count:
        id = table.first_free
        table.first_free = <Id>record_at(table, id)[0]
        table.free_count -= 1
    else:
        id = table.used
        table.used += 1
    memcpy(record_at(table, id), key, 8 * words)
    table.slots[slot] = id | tag
    is_new[0] = True
    return id


cdef inline bint same_words(const uint64_t *a, const uint64_t *b, size_t words) noexcept nogil:
    cdef uint64_t difference = 0
    cdef size_t i
    for i in range(words):
        difference |= a[i] ^ b[i]
    return difference == 0


cdef void rebuild_index(Table *table, const uint8_t *is_kept) noexcept nogil:
    """Index the records that `is_kept` marks, and put all the others on the free list."""
    cdef Id ids[PREFETCH_BATCH]
    cdef uint64_t hashes[PREFETCH_BATCH]
    cdef Id id, count = 0
    memset(table.slots, 0, (<size_t>table.slot_mask + 1) * sizeof(Id))
    table.free_count = 0
    for id in range(table.used - 1, 0, -1):
        if is_kept[id]:
            ids[count], hashes[count] = id, hash_key(record_at(table, id), table.key_words)
            prefetch_slot(table, hashes[count])
            count += 1
        else:
            record_at(table, id)[0] = table.first_free
            table.first_free = id
            table.free_count += 1
        if count == PREFETCH_BATCH or id == 1:
            while count:
                count -= 1
                add_to_index(table, ids[count], hashes[count])


cdef inline void add_to_index(Table *table, Id id, uint64_t hash) noexcept nogil:
    cdef Id mask = table.slot_mask, slot = hash & mask
    while table.slots[slot]:
        slot = (slot + 1) & mask
    table.slots[slot] = id | <Id>(hash >> 32) & ~mask


cdef size_t slots_for(size_t capacity) noexcept nogil:
    """Return the power of two of slots that keeps the index at most two thirds full."""
    cdef size_t slots = 1
    while 2 * slots < 3 * capacity:
        slots *= 2
    return slots


cdef size_t bytes_for(const Table *table, size_t capacity) noexcept nogil:
    """Return a table's size at this capacity, including one mark byte for each record."""
    return capacity * (table.record_bytes + 1) + slots_for(capacity) * sizeof(Id)


cdef int resize(Table *table, size_t capacity) except -1:
    """Enlarge a table to `capacity` records. If memory runs out, the table stays usable."""
    cdef size_t slots = slots_for(capacity)
    cdef Id id = table.first_free
    cdef uint8_t[::1] is_kept
    table.records = <char *>reallocate(table.records, capacity * table.record_bytes)
    if not table.used:
        memset(table.records, 0, table.record_bytes)
        table.used = 1
    if slots > <size_t>table.slot_mask + 1:
        is_kept = bytearray(b"\1") * table.used
        for _ in range(table.free_count):
            is_kept[id] = False
            id = <Id>record_at(table, id)[0]
        table.slots = <Id *>reallocate(table.slots, slots * sizeof(Id))
        table.slot_mask = slots - 1
        with nogil:
            rebuild_index(table, &is_kept[0])
    table.capacity = capacity
    return 0


cdef void *reallocate(void *old, size_t size) except NULL:
    cdef void *new = realloc(old, size)
    if not new:
        raise MemoryError
    prefer_huge_pages(new, size)
    return new
