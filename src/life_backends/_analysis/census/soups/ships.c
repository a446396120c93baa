/* Recognition, removal and restoration of spaceships. See ships.h. */
#include "ships.h"

#include <string.h>

enum {
    SAFE_GAP = 2, /* cells this many dead cells apart have no neighbour in common */
    SHIP_GAP = 5, /* the dead border that makes a cluster isolated */
    MAX_SHIP_SIDE = 24,
    BASE_MAX_PERIOD = 4,
    BASE_MAX_RUN = 6, /* the blocks that an isolated ship keeps active */
    MAX_EFFORT = 64,
};

/* Return the factor by which the limits on a ship's period and height are raised at this
 * generation. Most candidates are not ships, so larger and slower ships are sought only when the
 * generation is a multiple of a high power of two. */
static int effort(int now) { return (int)min64(max64(1, (now & -now) / 128), MAX_EFFORT); }

static Trajectory stationary(Box box) {
    return (Trajectory){{box.left, box.top}, {box.right, box.bottom}, {0, 0}};
}

/* Whether `a` is at least SAFE_GAP beyond `b` along one axis, now and for ever. */
static bool stays_ahead(const Trajectory *a, const Trajectory *b, int axis, int now) {
    double relative_velocity = a->velocity[axis] - b->velocity[axis];
    return relative_velocity >= 0 &&
        a->low[axis] - b->high[axis] + relative_velocity * now >= SAFE_GAP;
}

/* Whether every removed ship stays clear of a trajectory. */
static bool all_ships_avoid(const ShipList *removed, const Trajectory *trajectory, int now) {
    for (int i = 0; i < removed->count; i++) {
        const Trajectory *other = &removed->ships[i].trajectory;
        if (!stays_ahead(other, trajectory, 0, now) && !stays_ahead(trajectory, other, 0, now) &&
            !stays_ahead(other, trajectory, 1, now) && !stays_ahead(trajectory, other, 1, now))
            return false;
    }
    return true;
}

bool all_ships_avoid_box(const ShipList *removed, Box box, int now) {
    Trajectory still = stationary(box);
    return all_ships_avoid(removed, &still, now);
}

/* Step a patch by one generation in empty space. Returns false if it dies or grows too large for
 * a ship. */
static bool step_alone(const Field *field, Patch *patch) {
    enum { MARGIN = 2, MAX_BLOCKS = (MAX_SHIP_SIDE + 2 * MARGIN) / ROW_WORDS };
    union {
        Row blocks[MAX_BLOCKS + MAX_LANES];
        uint64_t rows[MAX_BLOCKS * ROW_WORDS];
    } space = {0};
    uint64_t changes[MAX_BLOCKS + MAX_LANES];
    Box box = grown(patch->box, MARGIN);
    for (int y = 0; y < height_of(patch->box); y++)
        space.rows[y + MARGIN] = patch->rows[y] << MARGIN;
    Column column = {divide_up(height_of(box), ROW_WORDS), space.blocks, changes,
                     field->column.scratch};
    field->kernel->step_column(&column, &field->rule, 1);
    return crop(space.rows, box, patch) && fits_in_square(patch->box, MAX_SHIP_SIDE);
}

static bool have_same_shape(const Patch *a, const Patch *b) {
    return height_of(a->box) == height_of(b->box) &&
        !memcmp(a->rows, b->rows, (size_t)height_of(a->box) * sizeof *a->rows);
}

/* Compute the smallest trajectory that encloses the bounding box of each phase. */
static void set_trajectory(Ship *ship, const Box phases[]) {
    Trajectory *trajectory = &ship->trajectory;
    for (int i = 0; i < ship->period; i++) {
        Trajectory phase = stationary(phases[i]);
        for (int axis = 0; axis < 2; axis++) {
            trajectory->velocity[axis] = (double)(axis ? ship->dy : ship->dx) / ship->period;
            double distance = trajectory->velocity[axis] * (ship->removed_at + i);
            if (!i || phase.low[axis] - distance < trajectory->low[axis])
                trajectory->low[axis] = phase.low[axis] - distance;
            if (!i || phase.high[axis] - distance > trajectory->high[axis])
                trajectory->high[axis] = phase.high[axis] - distance;
        }
    }
}

/* Whether the ship's patch reappears at another position within `max_period` generations. If so,
 * set the ship's period, displacement and trajectory. */
static bool is_ship(const Field *field, Ship *ship, int max_period) {
    Box phases[BASE_MAX_PERIOD * MAX_EFFORT];
    Patch later = ship->patch;
    for (ship->period = 1; ship->period <= max_period; ship->period++) {
        phases[ship->period - 1] = later.box;
        if (!step_alone(field, &later)) return false;
        if (!have_same_shape(&later, &ship->patch)) continue;
        ship->dx = later.box.left - ship->patch.box.left;
        ship->dy = later.box.top - ship->patch.box.top;
        set_trajectory(ship, phases);
        return ship->dx || ship->dy;
    }
    return false;
}

/* Remove the cells in a box if they are a ship that cannot meet another removed ship. */
static void try_to_remove(ShipList *removed, Field *field, Box box, int now) {
    if (is_empty_box(box) || !fits_in_square(box, MAX_SHIP_SIDE) || removed->count == MAX_SHIPS)
        return;
    Ship *ship = &removed->ships[removed->count];
    ship->removed_at = now;
    read_patch(&field->cells, box, &ship->patch);
    if (!is_ship(field, ship, BASE_MAX_PERIOD * effort(now)) ||
        !all_ships_avoid(removed, &ship->trajectory, now))
        return;
    xor_patch(&field->cells, &ship->patch);
    activate_box(field, box);
    removed->count++;
}

static bool overlap(Box a, Box b) {
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/* Try to remove the cluster around each changed column of a block, skipping columns next to the
 * box that was `tried` last. Returns the last box tried. */
static Box remove_ships_in_block(ShipList *removed, Field *field, int block, uint64_t changes,
                                 Box tried, int now) {
    for (changes &= INTERIOR_MASK; changes;
         changes &= ~UINT64_C(0) << SHIP_GAP << lowest_bit(changes)) {
        Box spot = box_of_first_column(block, changes);
        if (overlap(spot, grown(tried, 1))) continue;
        tried = cluster_at(&field->cells, spot, SHIP_GAP, MAX_SHIP_SIDE);
        try_to_remove(removed, field, tried, now);
    }
    return tried;
}

void remove_ships(ShipList *removed, Field *field, int now) {
    Box tried = {0};
    FOR_EACH_RUN(run, field)
        for (int i = 0; i < run->length && run->length <= BASE_MAX_RUN * effort(now); i++)
            tried = remove_ships_in_block(removed, field, run->first + i,
                                          field->column.changes[run->offset + i], tried, now);
}

static bool is_area_empty(const Field *field, Box area) {
    int top = (int)max64(area.top, 0), bottom = (int)min64(area.bottom, FIELD_HEIGHT);
    uint64_t found = 0;
    for (int strip = (int)max64(area.left, 0) / INTERIOR_COLUMNS;
         top < bottom && strip * INTERIOR_COLUMNS < min64(area.right, FIELD_WIDTH); strip++) {
        const uint64_t *used = &field->used.bits[strip * STRIP_TILES];
        if (!(used[top / HALO / TILE_BLOCKS] | used[(bottom - 1) / HALO / TILE_BLOCKS])) continue;
        uint64_t columns = 0;
        for (int y = top; y < bottom; y++) columns |= field->cells.rows[strip][y];
        int origin = strip * INTERIOR_COLUMNS - HALO;
        found |= (columns & low_bits((int)min64(area.right - origin, 64))) >>
            max64(area.left - origin, 0);
    }
    return !found;
}

/* Return the area from which a live cell could affect a ship before the next call to
 * restore_ships(). Cells spread by at most one cell per generation. */
static Box danger_zone(const Trajectory *trajectory, int now) {
    int low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        double velocity = trajectory->velocity[axis];
        low[axis] =
            (int)(trajectory->low[axis] + velocity * (now + RESTORE_INTERVAL * (velocity < 0)));
        high[axis] = (int)(trajectory->high[axis] +
                           velocity * (now + RESTORE_INTERVAL * (velocity > 0))) + 1;
    }
    return grown((Box){low[0], low[1], high[0], high[1]}, RESTORE_INTERVAL + SAFE_GAP);
}

/* Draw a removed ship on the field, in its current position and phase. */
static void restore_ship(Ship *ship, Field *field, int now) {
    int periods = (now - ship->removed_at) / ship->period, dx = periods * ship->dx;
    int dy = periods * ship->dy;
    for (int phase = (now - ship->removed_at) % ship->period; phase; phase--)
        step_alone(field, &ship->patch);
    Box box = ship->patch.box;
    ship->patch.box = (Box){box.left + dx, box.top + dy, box.right + dx, box.bottom + dy};
    xor_patch(&field->cells, &ship->patch);
    activate_box(field, ship->patch.box);
}

void restore_ships(ShipList *removed, Field *field, int now) {
    for (int i = 0; i < removed->count && !field->is_too_large; i++)
        if (!is_area_empty(field, danger_zone(&removed->ships[i].trajectory, now))) {
            restore_ship(&removed->ships[i], field, now);
            removed->ships[i] = removed->ships[--removed->count];
            i = -1; /* start again: the restored ship may be near another */
        }
}
