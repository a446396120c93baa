# The HashLife algorithm: compute a node's centre some generations later, and memoize it.
#
#     . . . .   A node is 4x4 grandchildren. Each 2x2 of them is a node of the level below, and
#     . . . .   there are nine of those. Their centres, advanced by the first part of the time,
#     . . . .   make a 3x3 square. Each 2x2 of that is again a node of the level below. The
#     . . . .   centres of those four, advanced by the rest, are the quarters of the result.
#
# A function that returns an Id returns UNKNOWN if it was aborted, by an error or by a wall.


cdef inline uint64_t full_time(int level) noexcept nogil:
    """Return the most generations for which a node of this level determines its centre.

    The value is capped at 2**63, which is longer than any run.
    """
    return <uint64_t>1 << min(level - 2, 63)


cdef inline Id future(Store *store, Id id, int level, uint64_t generations) noexcept nogil:
    """Return a node's centre after `generations`, from the memoized result if there is one.

    `generations` is from 1 to `full_time(level)`. `id` must be safe from garbage collection.
    """
    if not id:
        return 0
    cdef Node *node = node_at(store, id)
    if generations == full_time(level):
        if node.full_result != UNKNOWN:
            return node.full_result
    elif generations == node.short_generations:
        return node.short_result
    return compute_future(store, id, level, generations)


cdef Id compute_future(Store *store, Id id, int level, uint64_t generations) noexcept nogil:
    """Compute a node's centre after `generations`, and memoize the result in the node."""
    cdef Id result
    if not safepoint(store):
        return UNKNOWN
    if level == LEAF_LEVEL + 1:
        result = from_leaves(store, id, generations)
    else:
        result = from_nodes(store, id, level, generations)
    if result == UNKNOWN:
        return UNKNOWN
    cdef Node *node = node_at(store, id)
    if generations == full_time(level):
        node.full_result = result
    else:
        node.short_result = result
        node.short_generations = generations
    return result


cdef inline Id from_leaves(Store *store, Id id, int generations) noexcept nogil:
    """Compute the future centre of a node whose quarters are leaves, with the engine's kernel."""
    cdef Leaf leaf
    if step_leaves(store, node_at(store, id).quarters, generations, &leaf):
        if store.stops_at_walls:
            return UNKNOWN
        store.has_clipped_results = True
    return intern_leaf(store, &leaf)


cdef inline Id from_nodes(Store *store, Id id, int level, uint64_t generations) noexcept nogil:
    """Compute the future centre of a node recursively, as in the diagram above."""
    # The second part of the time is as long as possible. Each level is then asked only for its full
    # time and for one shorter time, and a node has room for exactly those two results.
    cdef uint64_t second = min(generations, full_time(level - 1)), first = generations - second
    cdef Id *nine = push_frame(store, 13)
    cdef Id *four = nine + 9
    cdef Id sixteen[16]
    cdef int i
    lay_out_grandchildren(store, id, sixteen)
    if first:
        join_nine(store, id, sixteen, nine)
        if not advance_each(store, nine, 9, level - 1, first):
            return UNKNOWN
    else:
        for i in range(9):
            nine[i] = centre_at(store, sixteen + i // 3 * 4 + i % 3)
    join_blocks(store, nine, 3, [0, 1, 3, 4], 4, four)
    if not advance_each(store, four, 4, level - 1, second):
        return UNKNOWN
    store.depth -= 13
    return join(store, four[NW], four[NE], four[SW], four[SE])


cdef inline void lay_out_grandchildren(const Store *store, Id id, Id *sixteen) noexcept nogil:
    """Store a node's 4x4 grandchildren in `sixteen`, in row-major order."""
    cdef int i
    for i in range(4):
        quarters = node_at(store, node_at(store, id).quarters[i]).quarters
        memcpy(sixteen + i // 2 * 8 + i % 2 * 2, quarters + NW, 2 * sizeof(Id))
        memcpy(sixteen + i // 2 * 8 + i % 2 * 2 + 4, quarters + SW, 2 * sizeof(Id))


cdef inline Id centre_at(Store *store, const Id *corner) noexcept nogil:
    """Return the centre of the 2x2 block that starts at `corner` in a 4x4 array of ids."""
    return centre_of(store, corner[0], corner[1], corner[4], corner[5])


cdef inline void join_nine(Store *store, Id id, const Id *sixteen, Id *nine) noexcept nogil:
    """Store the nine overlapping 2x2 blocks of a node's grandchildren in `nine`.

    The four corner blocks are the node's own quarters, so only five need a lookup.
    """
    cdef Id five[5]
    cdef const Id *own = node_at(store, id).quarters
    join_blocks(store, sixteen, 4, [1, 4, 5, 6, 9], 5, five)
    nine[0], nine[1], nine[2] = own[NW], five[0], own[NE]
    nine[3], nine[4], nine[5] = five[1], five[2], five[3]
    nine[6], nine[7], nine[8] = own[SW], five[4], own[SE]


cdef inline void join_blocks(
    Store *store, const Id *square, int side, const int *corners, int count, Id *joined
) noexcept nogil:
    """Make a node of each 2x2 block of `square` whose top left index is in `corners`.

    Each stage is done for all the blocks before the next, so that their cache misses overlap.
    """
    cdef Key keys[5]
    cdef const Id *corner
    cdef int i
    for i in range(count):
        corner = square + corners[i]
        keys[i] = key_of(corner[0], corner[1], corner[side], corner[side + 1])
        prefetch_slot(&store.nodes, keys[i].hash)
    for i in range(count):
        prefetch_record(&store.nodes, keys[i].hash)
    for i in range(count):
        joined[i] = intern_node(store, keys[i])


cdef inline bint advance_each(
    Store *store, Id *ids, int count, int level, uint64_t generations
) noexcept nogil:
    """Replace each node with its future centre. Return False if the work was aborted."""
    cdef Id result
    cdef int i
    for i in range(count):
        result = future(store, ids[i], level, generations)
        if result == UNKNOWN:
            return False
        ids[i] = result
    return True


cdef int is_still(Store *store, Id id, int level) noexcept nogil:
    """Return 1 if a node's centre is unchanged after one generation, 0 if not, or -1 if aborted.

    The quarters are tested first, because a small part usually shows a change.
    """
    cdef int i, still = 1
    push_frame(store, 1)[0] = id
    if not safepoint(store):
        return -1
    if id and level > LEAF_LEVEL + 1 and node_at(store, id).short_generations != 1:
        for i in range(4):
            if still == 1:
                still = is_still(store, node_at(store, id).quarters[i], level - 1)
    if still == 1:
        later = future(store, id, level, 1)
        still = -1 if later == UNKNOWN else later == centre(store, id)
    store.depth -= 1
    return still
