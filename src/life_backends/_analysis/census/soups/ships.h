/* Removal of escaping spaceships, which would otherwise keep a soup from ever repeating.
 *
 * An isolated ship is erased from the field, and its position is then computed from its
 * velocity. It is restored if any live cell comes near. A ship is not removed if it could meet
 * another removed ship, so removed ships never collide. */
#ifndef LIFE_SHIPS_H
#define LIFE_SHIPS_H

#include "patch.h"

enum {
    MAX_SHIPS = 256,
    RESTORE_INTERVAL = 16, /* generations between calls to restore_ships() */
};

/* A box that moves at a constant velocity. Index 0 is x and index 1 is y. `low` and `high` are
 * its sides at generation 0. */
typedef struct {
    double low[2], high[2], velocity[2];
} Trajectory;

typedef struct {
    Trajectory trajectory; /* encloses every phase of the ship */
    Patch patch;           /* the cells at generation `removed_at` */
    int removed_at, period, dx, dy;
} Ship;

/* The ships that are currently removed from the field. */
typedef struct {
    int count;
    Ship ships[MAX_SHIPS];
} ShipList;

/* Remove the isolated ships among the cells that changed in the last pass. Here and below, `now`
 * is the current generation. */
void remove_ships(ShipList *removed, Field *field, int now);

/* Restore every ship that the field's cells could reach within RESTORE_INTERVAL generations. */
void restore_ships(ShipList *removed, Field *field, int now);

/* Whether every removed ship will stay clear of a stationary box for ever. */
bool all_ships_avoid_box(const ShipList *removed, Box box, int now);

#endif
