from starter import empty_board


def live_neighbours(board, row, column):
    height, width = len(board), len(board[0])
    around = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx]
    return sum(board[(row + dy) % height][(column + dx) % width] for dy, dx in around)


def tick(board):
    after = empty_board(len(board), len(board[0]))
    for row, cells in enumerate(board):
        for column, is_live in enumerate(cells):
            count = live_neighbours(board, row, column)
            after[row][column] = count == 3 or (is_live and count == 2)
    return after
