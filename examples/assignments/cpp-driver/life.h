#pragma once
#include <vector>

using Grid = std::vector<std::vector<bool>>;

// Every cell outside the grid is dead.
Grid next_generation(const Grid &grid);
