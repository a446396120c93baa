# HashLife itself: the centre of a node some generations on, worked out once and then remembered.
#
#    . . . .     A node is 4x4 grandchildren. Each 2x2 of them is a node of the level below, and
#    . . . .     there are nine of those. Their centres, played for the first part of the time, make
#    . . . .     a 3x3 square. Each 2x2 of that is again a node of the level below. The centres of
#    . . . .     those four, played for the rest of the time, are the quarters of the result.
#
# A function here returns UNKNOWN if it gave up, because of an error or a wall.


cdef inline uint64_t full_time(int level) noexcept nogil:
    """Beyond level 65, any number that is longer than a run will do."""
    return <uint64_t>1 << min(level - 2, 63)


cdef inline Id future(Store *store, Id id, int level, uint64_t generations) noexcept nogil:
    """`generations` is from 1 to the level's full time. `id` must be safe from collection."""
    if not id:
        return 0
    cdef Node *node = node_at(store, id)
    if generations == full_time(level):
        if node.full_result != UNKNOWN:
            return node.full_result
    elif generations == node.short_generations:
        return node.short_result
    return work_out(store, id, level, generations)


cdef Id work_out(Store *store, Id id, int level, uint64_t generations) noexcept nogil:
    cdef Id result
    if not ready_for_work(store):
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
    cdef Leaf leaf
    if play_leaves(store, node_at(store, id).quarters, generations, &leaf):
        if store.stops_at_walls:
            return UNKNOWN
        store.knows_clipped_results = True
    return leaf_with(store, &leaf)


cdef inline Id from_nodes(Store *store, Id id, int level, uint64_t generations) noexcept nogil:
    # The second part is as long as it can be. Then, whatever the number of generations, each level
    # is asked for its full time and for just one other, which is all that a node has room for.
    cdef uint64_t second = min(generations, full_time(level - 1)), first = generations - second
    cdef Id *nine = push_frame(store, 13)
    cdef Id *four = nine + 9
    cdef Id sixteen[16]
    cdef int i
    lay_out_grandchildren(store, id, sixteen)
    if first:
        join_nine(store, id, sixteen, nine)
        if not play_each(store, nine, 9, level - 1, first):
            return UNKNOWN
    else:
        for i in range(9):
            nine[i] = centre_at(store, sixteen + i // 3 * 4 + i % 3)
    join_blocks(store, nine, 3, [0, 1, 3, 4], 4, four)
    if not play_each(store, four, 4, level - 1, second):
        return UNKNOWN
    store.depth -= 13
    return join(store, four[NW], four[NE], four[SW], four[SE])


cdef inline void lay_out_grandchildren(const Store *store, Id id, Id *sixteen) noexcept nogil:
    """In the order of reading."""
    cdef int i
    for i in range(4):
        quarters = node_at(store, node_at(store, id).quarters[i]).quarters
        memcpy(sixteen + i // 2 * 8 + i % 2 * 2, quarters + NW, 2 * sizeof(Id))
        memcpy(sixteen + i // 2 * 8 + i % 2 * 2 + 4, quarters + SW, 2 * sizeof(Id))


cdef inline Id centre_at(Store *store, const Id *corner) noexcept nogil:
    return centre_of(store, corner[0], corner[1], corner[4], corner[5])


cdef inline void join_nine(Store *store, Id id, const Id *sixteen, Id *nine) noexcept nogil:
    """The four in the corners are the node's own quarters, so only five need looking up."""
    cdef Id five[5]
    cdef const Id *own = node_at(store, id).quarters
    join_blocks(store, sixteen, 4, [1, 4, 5, 6, 9], 5, five)
    nine[0], nine[1], nine[2] = own[NW], five[0], own[NE]
    nine[3], nine[4], nine[5] = five[1], five[2], five[3]
    nine[6], nine[7], nine[8] = own[SW], five[4], own[SE]


cdef inline void join_blocks(
    Store *store, const Id *square, int side, const int *corners, int count, Id *joined
) noexcept nogil:
    """A node for each 2x2 block of a square of ids that has its top left at one of `corners`.

    Each stage is done for all before the next, so that their waits for memory overlap.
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
        joined[i] = node_with(store, keys[i])


cdef inline bint play_each(Store *store, Id *ids, int count, int level, uint64_t generations) noexcept nogil:
    """Replace each node with its future centre. Returns False if that was given up."""
    cdef Id result
    cdef int i
    for i in range(count):
        result = future(store, ids[i], level, generations)
        if result == UNKNOWN:
            return False
        ids[i] = result
    return True


cdef int is_still(Store *store, Id id, int level) noexcept nogil:
    """Whether its centre is; -1 if that was given up. Most often a small part shows that it is not."""
    cdef int i, still = 1
    push_frame(store, 1)[0] = id
    if not ready_for_work(store):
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
