#include "ships.h"

#include <string.h>

enum {
    APART = 2, /* cells with so many dead ones between them have no neighbour in common */
    SHIP_GAP = 5,
    LONGEST_SHIP = 24,
    USUAL_PERIOD = 4,
    USUAL_RUN = 6, /* the blocks that a lone ship keeps awake */
    MAX_EFFORT = 64,
};

/* Most of what is tried is no ship, so one that is larger or slower than usual is looked for seldom. */
static int effort(int now) { return (int)smaller(larger(1, (now & -now) / 128), MAX_EFFORT); }

static Course course_of(Box box) { return (Course){{box.left, box.top}, {box.right, box.bottom}, {0, 0}}; }

static bool stays_ahead(const Course *a, const Course *b, int axis, int now) {
    double faster = a->velocity[axis] - b->velocity[axis];
    return faster >= 0 && a->low[axis] - b->high[axis] + faster * now >= APART;
}

static bool all_avoid(const Fleet *fleet, const Course *course, int now) {
    for (int i = 0; i < fleet->count; i++) {
        const Course *other = &fleet->ships[i].course;
        if (!stays_ahead(other, course, 0, now) && !stays_ahead(course, other, 0, now) &&
            !stays_ahead(other, course, 1, now) && !stays_ahead(course, other, 1, now))
            return false;
    }
    return true;
}

bool all_leave(const Fleet *fleet, Box box, int now) {
    Course still = course_of(box);
    return all_avoid(fleet, &still, now);
}

/* One generation in empty space. Returns false if it has died, or is too large for a ship. */
static bool step_alone(const Field *field, Patch *patch) {
    enum { MARGIN = 2, MAX_QUADS = (LONGEST_SHIP + 2 * MARGIN) / WORDS };
    union {
        Row quads[MAX_QUADS + MAX_LANES];
        uint64_t rows[MAX_QUADS * WORDS];
    } space = {0};
    uint64_t changes[MAX_QUADS + MAX_LANES];
    Box box = grown(patch->box, MARGIN);
    for (int y = 0; y < height_of(patch->box); y++) space.rows[y + MARGIN] = patch->rows[y] << MARGIN;
    Column column = {divide_up(height_of(box), WORDS), space.quads, changes, field->column.scratch};
    field->kernel->play_column(&column, &field->rule, 1);
    return crop(space.rows, box, patch) && fits(patch->box, LONGEST_SHIP);
}

static bool have_one_shape(const Patch *a, const Patch *b) {
    return height_of(a->box) == height_of(b->box) && !memcmp(a->rows, b->rows, (size_t)height_of(a->box) * sizeof *a->rows);
}

static void set_course(Ship *ship, const Box phases[]) {
    Course *course = &ship->course;
    for (int i = 0; i < ship->period; i++) {
        Course phase = course_of(phases[i]);
        for (int axis = 0; axis < 2; axis++) {
            course->velocity[axis] = (double)(axis ? ship->dy : ship->dx) / ship->period;
            double flown = course->velocity[axis] * (ship->lifted_at + i);
            if (!i || phase.low[axis] - flown < course->low[axis]) course->low[axis] = phase.low[axis] - flown;
            if (!i || phase.high[axis] - flown > course->high[axis]) course->high[axis] = phase.high[axis] - flown;
        }
    }
}

/* Whether its patch comes back elsewhere. If so, this fills in the rest. */
static bool is_ship(const Field *field, Ship *ship, int longest_period) {
    Box phases[USUAL_PERIOD * MAX_EFFORT];
    Patch later = ship->patch;
    for (ship->period = 1; ship->period <= longest_period; ship->period++) {
        phases[ship->period - 1] = later.box;
        if (!step_alone(field, &later)) return false;
        if (!have_one_shape(&later, &ship->patch)) continue;
        ship->dx = later.box.left - ship->patch.box.left;
        ship->dy = later.box.top - ship->patch.box.top;
        set_course(ship, phases);
        return ship->dx || ship->dy;
    }
    return false;
}

static void try_to_lift(Fleet *fleet, Field *field, Box box, int now) {
    if (is_nowhere(box) || !fits(box, LONGEST_SHIP) || fleet->count == MAX_SHIPS) return;
    Ship *ship = &fleet->ships[fleet->count];
    ship->lifted_at = now;
    read_patch(&field->cells, box, &ship->patch);
    if (!is_ship(field, ship, USUAL_PERIOD * effort(now)) || !all_avoid(fleet, &ship->course, now)) return;
    flip_patch(&field->cells, &ship->patch);
    wake_box(field, box);
    fleet->count++;
}

static bool overlap(Box a, Box b) { return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom; }

/* Tries what lies round each change. Returns the last box that it tried. */
static Box lift_from(Fleet *fleet, Field *field, int block, uint64_t changes, Box tried, int now) {
    for (changes &= OWN_BITS_OF_A_ROW; changes; changes &= ~UINT64_C(0) << SHIP_GAP << lowest_bit(changes)) {
        Box spot = spot_in(block, changes);
        if (overlap(spot, grown(tried, 1))) continue;
        tried = cluster_at(&field->cells, spot, SHIP_GAP, LONGEST_SHIP);
        try_to_lift(fleet, field, tried, now);
    }
    return tried;
}

void lift_ships(Fleet *fleet, Field *field, int now) {
    Box tried = {0};
    EACH_RUN(run, field)
        for (int i = 0; i < run->length && run->length <= USUAL_RUN * effort(now); i++)
            tried = lift_from(fleet, field, run->first + i, field->column.changes[run->place + i], tried, now);
}

static bool is_empty(const Field *field, Box area) {
    int top = (int)larger(area.top, 0), bottom = (int)smaller(area.bottom, FIELD_HEIGHT);
    uint64_t found = 0;
    for (int strip = (int)larger(area.left, 0) / OWN_COLUMNS; top < bottom && strip * OWN_COLUMNS < smaller(area.right, FIELD_WIDTH); strip++) {
        const uint64_t *used = &field->used.bits[strip * STRIP_TILES];
        if (!(used[top / RIM / TILE_BLOCKS] | used[(bottom - 1) / RIM / TILE_BLOCKS])) continue;
        uint64_t columns = 0;
        for (int y = top; y < bottom; y++) columns |= field->cells.rows[strip][y];
        int origin = strip * OWN_COLUMNS - RIM;
        found |= (columns & low_bits((int)smaller(area.right - origin, 64))) >> larger(area.left - origin, 0);
    }
    return !found;
}

/* Cells spread by at most one a generation. */
static Box within_reach(const Course *course, int now) {
    int low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        double velocity = course->velocity[axis];
        low[axis] = (int)(course->low[axis] + velocity * (now + WATCH * (velocity < 0)));
        high[axis] = (int)(course->high[axis] + velocity * (now + WATCH * (velocity > 0))) + 1;
    }
    return grown((Box){low[0], low[1], high[0], high[1]}, WATCH + APART);
}

static void land(Ship *ship, Field *field, int now) {
    int laps = (now - ship->lifted_at) / ship->period, dx = laps * ship->dx, dy = laps * ship->dy;
    for (int phase = (now - ship->lifted_at) % ship->period; phase; phase--) step_alone(field, &ship->patch);
    Box box = ship->patch.box;
    ship->patch.box = (Box){box.left + dx, box.top + dy, box.right + dx, box.bottom + dy};
    flip_patch(&field->cells, &ship->patch);
    wake_box(field, ship->patch.box);
}

void land_ships(Fleet *fleet, Field *field, int now) {
    for (int i = 0; i < fleet->count && !field->is_outgrown; i++)
        if (!is_empty(field, within_reach(&fleet->ships[i].course, now))) {
            land(&fleet->ships[i], field, now);
            fleet->ships[i] = fleet->ships[--fleet->count];
            i = -1; /* it may be near one that has been looked at */
        }
}
