# Memory management: the tables grow up to the memory limit, and then garbage is collected by mark
# and sweep.
#
# Both happen only at a safepoint, such as the start of `compute_future`, where every square in use
# is a root or is on the store's stack. Each safepoint leaves enough free records for everything
# that can be added before the next.

cdef enum:
    SPARE_NODES = 4096  # each active call adds at most 14, and there are under 290 levels
    SPARE_LEAVES = 16
    MAX_RECORDS = 1 << 30
    SAFEPOINT_INTERVAL = 1 << 14  # calls between checks for Ctrl-C: a few milliseconds


cdef inline bint safepoint(Store *store) noexcept nogil:
    """Handle Ctrl-C and free memory, if either is due. Return False if the work must abort."""
    store.until_safepoint -= 1
    if (
        store.until_safepoint
        and free_records(&store.nodes) >= SPARE_NODES
        and free_records(&store.leaves) >= SPARE_LEAVES
    ):
        return True
    store.until_safepoint = SAFEPOINT_INTERVAL
    with gil:
        return (<Universe>store.universe).handle_safepoint()


cdef int reserve(Store *store, size_t limit, roots, size_t nodes, size_t leaves) except -1:
    """Make room for this many more nodes and leaves within `limit` bytes, or raise MemoryError."""
    if grow(store, &store.nodes, nodes, limit) and grow(store, &store.leaves, leaves, limit):
        return 0
    # Keep the memoized results, unless that frees so little that memory would soon run out again.
    collect_garbage(store, roots, keep_results=True)
    if is_nearly_full(&store.nodes, nodes, 3) or is_nearly_full(&store.leaves, leaves, 3):
        collect_garbage(store, roots, keep_results=False)
    if is_nearly_full(&store.nodes, nodes, 16) or is_nearly_full(&store.leaves, leaves, 16):
        raise MemoryError
    return 0


cdef bint is_nearly_full(const Table *table, size_t wanted, int parts) noexcept:
    """Return whether adding `wanted` records would leave under 1/`parts` of the table free."""
    return free_records(table) < wanted + table.capacity // parts


cdef bint grow(Store *store, Table *table, size_t wanted, size_t limit) except -1:
    """Grow a table until `wanted` records are free. Return False if that would exceed `limit`.

    Near the limit the steps are small, so that neither table takes memory that the other needs.
    """
    if free_records(table) >= wanted:
        return True
    cdef Table *other = &store.leaves if table == &store.nodes else &store.nodes
    cdef size_t taken = bytes_for(other, other.capacity), capacity = table.capacity + wanted
    capacity += capacity if taken + bytes_for(table, 2 * capacity) < limit // 4 else capacity // 8
    if capacity > MAX_RECORDS or taken + bytes_for(table, capacity) > limit:
        return False
    resize(table, capacity)
    return True


cdef int collect_garbage(Store *store, roots, bint keep_results) except -1:
    """Free every square that is unreachable from the `roots` patterns and the store's stack.

    With `keep_results`, the memoized results of a reachable node count as reachable too.
    """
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
                clear_unmarked_results(node_at(store, i), &marks)
        rebuild_index(&store.nodes, marks.nodes)
        rebuild_index(&store.leaves, marks.leaves)
    return 0


# One byte for each record of each table, set if the record is reachable.
cdef struct Marks:
    uint8_t *nodes
    uint8_t *leaves
    bint follow_results


cdef inline uint8_t *mark_of(const Marks *marks, Id id) noexcept nogil:
    return marks.leaves + (id ^ LEAF_BIT) if id & LEAF_BIT else marks.nodes + id


cdef void mark(const Store *store, Marks *marks, Id id) noexcept nogil:
    """Mark a square and every square that is reachable from it.

    A result is one level down, like a quarter, so the recursion is no deeper than the tree.
    """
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


cdef inline void clear_unmarked_results(Node *node, const Marks *marks) noexcept nogil:
    """Drop a node's memoized results if they refer to squares that are about to be freed."""
    if is_garbage(node.full_result, marks):
        node.full_result = UNKNOWN
    if is_garbage(node.short_result, marks):
        node.short_result = UNKNOWN
        node.short_generations = 0


cdef inline bint is_garbage(Id id, const Marks *marks) noexcept nogil:
    return id != 0 and id != UNKNOWN and not mark_of(marks, id)[0]
