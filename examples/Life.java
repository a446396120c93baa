/* Life as a program for Java:
 *
 *     javac -d . examples/Life.java
 *     life verify "exec:java Life"
 */
import java.util.Scanner;

public class Life {
    static final int UNSUPPORTED = 3;

    static int cellAt(char[][] grid, int y, int x) {
        boolean inside = y >= 0 && y < grid.length && x >= 0 && x < grid[y].length;
        return inside && grid[y][x] == '*' ? 1 : 0;
    }

    static char[][] step(char[][] grid) {
        char[][] next = new char[grid.length][grid[0].length];
        for (int y = 0; y < grid.length; y++)
            for (int x = 0; x < grid[y].length; x++) {
                int alive = cellAt(grid, y, x), neighbours = -alive;
                for (int dy = -1; dy <= 1; dy++)
                    for (int dx = -1; dx <= 1; dx++) neighbours += cellAt(grid, y + dy, x + dx);
                next[y][x] = neighbours == 3 || (neighbours == 2 && alive == 1) ? '*' : '.';
            }
        return next;
    }

    public static void main(String[] arguments) {
        Scanner input = new Scanner(System.in);
        // Answering every request in the input, and not only the first, saves a launch for each.
        while (input.hasNext()) {
            int width = input.nextInt(), height = input.nextInt();
            long generations = input.nextLong();
            String rule = input.next(), boundary = input.next();
            if (!rule.equals("B3/S23") || !boundary.equals("dead")) System.exit(UNSUPPORTED);

            char[][] grid = new char[height][width];
            for (int y = 0; y < height; y++) grid[y] = input.next().toCharArray();
            for (long done = 0; done < generations; done++) grid = step(grid);
            for (char[] row : grid) System.out.println(row);
        }
    }
}
