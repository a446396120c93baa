// Life as a program for Node:
//
//     life verify "exec:node examples/life.js"
"use strict";

const UNSUPPORTED = 3;

function step(grid) {
  const cellAt = (y, x) => (grid[y]?.[x] === "*" ? 1 : 0);
  return grid.map((row, y) =>
    row.map((_, x) => {
      let neighbours = -cellAt(y, x);
      for (const dy of [-1, 0, 1]) for (const dx of [-1, 0, 1]) neighbours += cellAt(y + dy, x + dx);
      return neighbours === 3 || (neighbours === 2 && cellAt(y, x)) ? "*" : ".";
    }),
  );
}

// Answering every request in the input, and not only the first, saves a launch for each.
const lines = require("fs").readFileSync(0, "utf8").trim().split("\n");
while (lines.length) {
  const [, height, generations, rule, boundary] = lines.shift().split(" ");
  if (rule !== "B3/S23" || boundary !== "dead") {
    process.exitCode = UNSUPPORTED;
    break;
  }
  let grid = lines.splice(0, Number(height)).map((line) => [...line]);
  for (let done = 0; done < Number(generations); done++) grid = step(grid);
  console.log(grid.map((row) => row.join("")).join("\n"));
}
