"""What every student is given. A board is a list of rows, and a cell is True if it is live."""


def empty_board(height, width):
    return [[False] * width for _ in range(height)]


def show(board):
    for row in board:
        print("".join("#" if cell else "." for cell in row))
