# Dead edges: a wall is drawn through the whole root along the outside of each edge of the grid.


cdef Id with_wall(Store *store, Id id, int level, int64_t offset, bint is_row) noexcept nogil:
    """The node with a wall along one of its rows or columns. `id` must be safe from collection."""
    cdef Leaf leaf
    if not ready_for_work(store):
        return UNKNOWN
    if level == LEAF_LEVEL:
        leaf = leaf_at(store, id)[0]
        if is_row:
            leaf.wall_rows |= 1u << offset
        else:
            leaf.wall_columns |= 1u << offset
        return leaf_with(store, &leaf)

    cdef int64_t half = <int64_t>1 << (level - 1)
    cdef Id *quarters = push_frame(store, 4)
    cdef int i
    memcpy(quarters, node_at(store, id).quarters, 4 * sizeof(Id))
    for i in range(4):
        if (i // 2 if is_row else i % 2) == offset // half:
            quarters[i] = with_wall(store, quarters[i], level - 1, offset % half, is_row)
            if quarters[i] == UNKNOWN:
                return UNKNOWN
    store.depth -= 4
    return join(store, quarters[NW], quarters[NE], quarters[SW], quarters[SE])
