# The quadtree. A node of level n is a square of 2^n cells a side; those of LEAF_LEVEL are leaves.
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
    # The node's centre, later on. This is what HashLife remembers.
    Id full_result  # after 2^(level - 2) generations: the most for which the node decides it
    Id short_result  # after fewer
    uint64_t short_generations

cdef struct Store:
    Table nodes, leaves
    Rule rule
    const Kernel *kernel
    Id stack[STACK_IDS]  # the squares that calls under way are using, which collection must keep
    size_t depth
    unsigned until_pause
    bint stops_at_walls  # give up if a wall keeps a cell from birth
    bint knows_clipped_results  # whether that has happened while it was allowed to
    void *universe  # the owner


cdef inline Node *node_at(const Store *store, Id id) noexcept nogil:
    return <Node *>store.nodes.records + id


cdef inline Leaf *leaf_at(const Store *store, Id id) noexcept nogil:
    return <Leaf *>store.leaves.records + (id & ~LEAF_BIT)


cdef struct Key:
    uint64_t words[NODE_KEY_WORDS]
    uint64_t hash


cdef inline Key key_of(Id nw, Id ne, Id sw, Id se) noexcept nogil:
    cdef Key key
    key.words[0] = nw | <uint64_t>ne << 32
    key.words[1] = sw | <uint64_t>se << 32
    key.hash = hash_key(key.words, NODE_KEY_WORDS)
    return key


cdef inline Id node_with(Store *store, Key key) noexcept nogil:
    cdef bint is_new
    if not (key.words[0] | key.words[1]):
        return 0
    cdef Id id = find_or_add(&store.nodes, key.words, NODE_KEY_WORDS, key.hash, &is_new)
    if is_new:
        forget_results(node_at(store, id))
    return id


cdef inline void forget_results(Node *node) noexcept nogil:
    node.full_result = node.short_result = UNKNOWN
    node.short_generations = 0


cdef inline Id join(Store *store, Id nw, Id ne, Id sw, Id se) noexcept nogil:
    return node_with(store, key_of(nw, ne, sw, se))


cdef inline Id leaf_with(Store *store, const Leaf *leaf) noexcept nogil:
    cdef uint64_t key[LEAF_KEY_WORDS]
    cdef bint is_new
    memcpy(key, leaf, sizeof(Leaf))
    if same_words(key, record_at(&store.leaves, 0), LEAF_KEY_WORDS):
        return 0
    return LEAF_BIT | find_or_add(
        &store.leaves, key, LEAF_KEY_WORDS, hash_key(key, LEAF_KEY_WORDS), &is_new
    )


cdef inline bint play_leaves(Store *store, const Id *ids, int generations, Leaf *result) noexcept nogil:
    cdef const Leaf *quarters[4]
    cdef int i
    for i in range(4):
        quarters[i] = leaf_at(store, ids[i])
    return store.kernel.play_leaves(quarters, generations, &store.rule, result)


cdef Id centre_of(Store *store, Id nw, Id ne, Id sw, Id se) noexcept nogil:
    """The square, of their own level, where these four meet."""
    cdef Leaf leaf
    if not (nw | ne | sw | se) & LEAF_BIT:
        return join(
            store,
            node_at(store, nw).quarters[SE], node_at(store, ne).quarters[SW],
            node_at(store, sw).quarters[NE], node_at(store, se).quarters[NW],
        )
    play_leaves(store, [nw, ne, sw, se], 0, &leaf)
    return leaf_with(store, &leaf)


cdef Id centre(Store *store, Id id) noexcept nogil:
    cdef Id *quarters = node_at(store, id).quarters
    return centre_of(store, quarters[NW], quarters[NE], quarters[SW], quarters[SE])


cdef Id surrounded(Store *store, Id id) noexcept nogil:
    """The node of the next level that has this one as its centre, and nothing else."""
    cdef Id *quarters = node_at(store, id).quarters
    return join(
        store,
        join(store, 0, 0, 0, quarters[NW]), join(store, 0, 0, quarters[NE], 0),
        join(store, 0, quarters[SW], 0, 0), join(store, quarters[SE], 0, 0, 0),
    )


cdef inline Id *push_frame(Store *store, size_t count) noexcept nogil:
    cdef Id *frame = store.stack + store.depth
    memset(frame, 0, count * sizeof(Id))
    store.depth += count
    return frame
