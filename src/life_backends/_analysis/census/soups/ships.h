/* A spaceship that is alone is lifted off the field, and flies by arithmetic. It lands again if
 * anything comes near. No ship is lifted that could meet another, so those in the air never do. */
#ifndef LIFE_SHIPS_H
#define LIFE_SHIPS_H

#include "patch.h"

enum { MAX_SHIPS = 256, WATCH = 16 }; /* generations between looks at what is near each ship */

/* A box that moves evenly, across and down. The sides are those of generation 0. */
typedef struct {
    double low[2], high[2], velocity[2];
} Course;

typedef struct {
    Course course; /* it holds every phase */
    Patch patch;   /* as it was lifted */
    int lifted_at, period, dx, dy;
} Ship;

typedef struct {
    int count;
    Ship ships[MAX_SHIPS];
} Fleet;

/* Lifts those that moved in the last pass. */
void lift_ships(Fleet *fleet, Field *field, int now);
/* Lands those that the field's cells could reach before the next look. */
void land_ships(Fleet *fleet, Field *field, int now);
/* Whether no ship will ever touch what stays in this box. */
bool all_leave(const Fleet *fleet, Box box, int now);

#endif
