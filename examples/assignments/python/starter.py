"""Starter code for every student. A board is a list of rows, and a live cell is True."""


def empty_board(height, width):
    return [[False] * width for _ in range(height)]


def show(board):
    for row in board:
        print("".join("#" if cell else "." for cell in row))
