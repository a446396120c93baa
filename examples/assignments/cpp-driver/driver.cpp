#include <iostream>
#include <string>

#include "life.h"

int main(int, char **argv) {
    Grid grid;
    for (std::string line; std::getline(std::cin, line);) {
        grid.emplace_back();
        for (char symbol : line) grid.back().push_back(symbol == '*');
    }
    for (int left = std::stoi(argv[1]); left > 0; left--) grid = next_generation(grid);
    for (const auto &row : grid) {
        std::string line;
        for (bool cell : row) line += cell ? '*' : '.';
        std::cout << line << '\n';
    }
}
