# Keeps the tables under their limit: they grow while they may, and then garbage is collected.
#
# Both happen only as `work_out` begins, when every square in use is on the stack or is a root. The
# spare room that this leaves is enough for all that can be added before it next begins.

cdef enum:
    SPARE_NODES = 4096  # each call under way adds at most 14, and there are under 290 levels
    SPARE_LEAVES = 16
    MAX_RECORDS = 1 << 30
    WORK_BETWEEN_PAUSES = 1 << 14  # a few milliseconds


cdef inline bint ready_for_work(Store *store) noexcept nogil:
    store.until_pause -= 1
    if store.until_pause and room_left(&store.nodes) >= SPARE_NODES and room_left(&store.leaves) >= SPARE_LEAVES:
        return True
    store.until_pause = WORK_BETWEEN_PAUSES
    with gil:
        return (<Universe>store.universe).pause()


cdef int make_room(Store *store, size_t limit, roots, size_t nodes, size_t leaves) except -1:
    """Room for this many more, or MemoryError."""
    if grow(store, &store.nodes, nodes, limit) and grow(store, &store.leaves, leaves, limit):
        return 0
    # What the patterns lead to is worth keeping, but not if the next collection would come at once.
    collect(store, roots, keep_results=True)
    if is_crowded(&store.nodes, nodes, 3) or is_crowded(&store.leaves, leaves, 3):
        collect(store, roots, keep_results=False)
    if is_crowded(&store.nodes, nodes, 16) or is_crowded(&store.leaves, leaves, 16):
        raise MemoryError
    return 0


cdef bint is_crowded(const Table *table, size_t wanted, int parts) noexcept:
    return room_left(table) < wanted + table.capacity // parts


cdef bint grow(Store *store, Table *table, size_t wanted, size_t limit) except -1:
    """In small steps near the limit, so that neither table takes what the other will need."""
    if room_left(table) >= wanted:
        return True
    cdef Table *other = &store.leaves if table == &store.nodes else &store.nodes
    cdef size_t taken = bytes_for(other, other.capacity), capacity = table.capacity + wanted
    capacity += capacity if taken + bytes_for(table, 2 * capacity) < limit // 4 else capacity // 8
    if capacity > MAX_RECORDS or taken + bytes_for(table, capacity) > limit:
        return False
    resize(table, capacity)
    return True


cdef int collect(Store *store, roots, bint keep_results) except -1:
    cdef uint8_t[::1] nodes = bytearray(store.nodes.used), leaves = bytearray(store.leaves.used)
    cdef Marks marks = Marks(&nodes[0], &leaves[0], keep_results)
    cdef size_t i
    for root in roots:
        mark(store, &marks, (<Pattern>root).id)
    with nogil:
        for i in range(store.depth):
            mark(store, &marks, store.stack[i])
        for i in range(1, store.nodes.used):
            if marks.nodes[i]:
                forget_unmarked_results(node_at(store, i), &marks)
        rebuild_index(&store.nodes, marks.nodes)
        rebuild_index(&store.leaves, marks.leaves)
    return 0


cdef struct Marks:
    uint8_t *nodes
    uint8_t *leaves
    bint follow_results


cdef inline uint8_t *mark_of(const Marks *marks, Id id) noexcept nogil:
    return marks.leaves + (id ^ LEAF_BIT) if id & LEAF_BIT else marks.nodes + id


cdef void mark(const Store *store, Marks *marks, Id id) noexcept nogil:
    """A result is one level down, as a quarter is, so this goes no deeper than the tree."""
    if id == 0 or id == UNKNOWN or mark_of(marks, id)[0]:
        return
    mark_of(marks, id)[0] = True
    if id & LEAF_BIT:
        return
    cdef Node *node = node_at(store, id)
    cdef int i
    for i in range(4):
        mark(store, marks, node.quarters[i])
    if marks.follow_results:
        mark(store, marks, node.full_result)
        mark(store, marks, node.short_result)


cdef inline void forget_unmarked_results(Node *node, const Marks *marks) noexcept nogil:
    if is_lost(node.full_result, marks):
        node.full_result = UNKNOWN
    if is_lost(node.short_result, marks):
        node.short_result = UNKNOWN
        node.short_generations = 0


cdef inline bint is_lost(Id id, const Marks *marks) noexcept nogil:
    return id != 0 and id != UNKNOWN and not mark_of(marks, id)[0]
