# The hash-consed quadtree. A node of level n is a square of 2^n cells a side, and the squares of
# LEAF_LEVEL are leaves.
#
# Equal squares have equal ids, and empty space is 0 at every level. A leaf's id has LEAF_BIT set.

cdef enum:
    NW, NE, SW, SE

cdef enum:
    LEAF_LEVEL = 5
    NODE_KEY_WORDS = 2
    LEAF_KEY_WORDS = 17
    STACK_IDS = 1 << 14

cdef Id LEAF_BIT = 1u << 31
cdef Id UNKNOWN = 0xFFFFFFFFu

cdef struct Node:
    Id quarters[4]
    # The memoized results: the node's centre at a later generation.
    Id full_result  # after 2^(level - 2) generations, the most that the node determines
    Id short_result  # after `short_generations`, which is fewer
    uint64_t short_generations

# All the squares of one Universe, and the state of the operation in progress.
cdef struct Store:
    Table nodes, leaves
    Rule rule
    const Kernel *kernel
    Id stack[STACK_IDS]  # the squares that active calls use: roots for garbage collection
    size_t depth
    unsigned until_safepoint
    bint stops_at_walls  # abort if a wall prevents a birth
    bint has_clipped_results  # whether a wall has changed any memoized result
    void *universe  # the Universe that owns this store


cdef inline Node *node_at(const Store *store, Id id) noexcept nogil:
    return <Node *>store.nodes.records + id


cdef inline Leaf *leaf_at(const Store *store, Id id) noexcept nogil:
    return <Leaf *>store.leaves.records + (id & ~LEAF_BIT)


# A node's four quarters, and their hash.
cdef struct Key:
    uint64_t words[NODE_KEY_WORDS]
    uint64_t hash


cdef inline Key key_of(Id nw, Id ne, Id sw, Id se) noexcept nogil:
    cdef Key key
    key.words[0] = nw | <uint64_t>ne << 32
    key.words[1] = sw | <uint64_t>se << 32
    key.hash = hash_key(key.words, NODE_KEY_WORDS)
    return key


cdef inline Id intern_node(Store *store, Key key) noexcept nogil:
    """Return the id of the node with this key, adding the node if it is new."""
    cdef bint is_new
    if not (key.words[0] | key.words[1]):
        return 0
    cdef Id id = find_or_add(&store.nodes, key.words, NODE_KEY_WORDS, key.hash, &is_new)
    if is_new:
        clear_results(node_at(store, id))
    return id


cdef inline void clear_results(Node *node) noexcept nogil:
    node.full_result = node.short_result = UNKNOWN
    node.short_generations = 0


cdef inline Id join(Store *store, Id nw, Id ne, Id sw, Id se) noexcept nogil:
    """Return the node that has these four quarters."""
    return intern_node(store, key_of(nw, ne, sw, se))


cdef inline Id intern_leaf(Store *store, const Leaf *leaf) noexcept nogil:
    """Return the id of the leaf with these cells and walls, adding the leaf if it is new."""
    cdef uint64_t key[LEAF_KEY_WORDS]
    cdef bint is_new
    memcpy(key, leaf, sizeof(Leaf))
    if same_words(key, record_at(&store.leaves, 0), LEAF_KEY_WORDS):
        return 0
    return LEAF_BIT | find_or_add(
        &store.leaves, key, LEAF_KEY_WORDS, hash_key(key, LEAF_KEY_WORDS), &is_new
    )


cdef inline bint step_leaves(
    Store *store, const Id *ids, int generations, Leaf *result
) noexcept nogil:
    """Advance four leaves and store their centre. Return whether a wall prevented a birth."""
    cdef const Leaf *quarters[4]
    cdef int i
    for i in range(4):
        quarters[i] = leaf_at(store, ids[i])
    return store.kernel.step_leaves(quarters, generations, &store.rule, result)


cdef Id centre_of(Store *store, Id nw, Id ne, Id sw, Id se) noexcept nogil:
    """Return the square, of the same level as these four, that is centred where they meet."""
    cdef Leaf leaf
    if not (nw | ne | sw | se) & LEAF_BIT:
        return join(
            store,
            node_at(store, nw).quarters[SE], node_at(store, ne).quarters[SW],
            node_at(store, sw).quarters[NE], node_at(store, se).quarters[NW],
        )
    step_leaves(store, [nw, ne, sw, se], 0, &leaf)
    return intern_leaf(store, &leaf)


cdef Id centre(Store *store, Id id) noexcept nogil:
    """Return the central half of a node, which is a square of the level below."""
    cdef Id *quarters = node_at(store, id).quarters
    return centre_of(store, quarters[NW], quarters[NE], quarters[SW], quarters[SE])


cdef Id surrounded(Store *store, Id id) noexcept nogil:
    """Return the node of the next level that has this node as its centre, in empty space."""
    cdef Id *quarters = node_at(store, id).quarters
    return join(
        store,
        join(store, 0, 0, 0, quarters[NW]), join(store, 0, 0, quarters[NE], 0),
        join(store, 0, quarters[SW], 0, 0), join(store, quarters[SE], 0, 0, 0),
    )


cdef inline Id *push_frame(Store *store, size_t count) noexcept nogil:
    """Push `count` zeroed ids on the stack that protects squares from garbage collection."""
    cdef Id *frame = store.stack + store.depth
    memset(frame, 0, count * sizeof(Id))
    store.depth += count
    return frame
