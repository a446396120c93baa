import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Scanner;

public class Life {
    static int cellAt(int[][] grid, int y, int x) {
        boolean isInside = y >= 0 && x >= 0 && y < grid.length && x < grid[0].length;
        return isInside ? grid[y][x] : 0;
    }

    static int[][] step(int[][] grid) {
        int[][] next = new int[grid.length][grid[0].length];
        for (int y = 0; y < grid.length; y++)
            for (int x = 0; x < grid[0].length; x++) {
                int count = -grid[y][x];
                for (int dy = -1; dy <= 1; dy++)
                    for (int dx = -1; dx <= 1; dx++) count += cellAt(grid, y + dy, x + dx);
                next[y][x] = count == 3 || (grid[y][x] == 1 && count == 2) ? 1 : 0;
            }
        return next;
    }

    public static void main(String[] arguments) throws IOException {
        Scanner input = new Scanner(new File(arguments[0]));
        int[][] grid = new int[input.nextInt()][input.nextInt()];
        for (int[] row : grid)
            for (int x = 0; x < row.length; x++) row[x] = input.nextInt();

        for (int left = Integer.parseInt(arguments[2]); left > 0; left--) grid = step(grid);

        try (PrintWriter output = new PrintWriter(arguments[1])) {
            for (int[] row : grid) {
                for (int cell : row) output.print(cell == 1 ? "1 " : "0 ");
                output.println();
            }
        }
    }
}
