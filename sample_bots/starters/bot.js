// A bot for the card game Golf. The lowest score wins.
//
// It keeps low cards and knows nothing else. Change `choose` to make it better:
//
// 1. `ninehole review` lists the kinds of mistake that cost it most. Mend the first.
// 2. For pairs, view.swapGains has the points that the card would save in each slot.
// 3. Take the discard only if its best gain is more than view.drawGain.
// 4. `ninehole tune` with `--param threshold=0..9` finds the best value of a param.
// 5. `ninehole duel` tells you whether a change helped.
//
// A request has more lines than `View.read` keeps: `ninehole debug` prints one.
// Print notes with console.error, as console.log is only for the answers.

// @ts-check
const readline = require("node:readline");

/**
 * Called for each decision. It must return one of view.legal.
 * @param {View} view
 */
function choose(view) {
  const threshold = Number(view.params.get("threshold") ?? 5); // Keep a card worth this or less.

  // Count an unknown card as just too high to keep.
  const costs = view.grids[view.seat].map((card) => (card === "?" ? threshold + 1 : view.value(card)));
  const worst = Math.max(...costs);

  // Take the top discard, or draw from the stock?
  if (view.phase === "turn") {
    const offered = view.value(view.topDiscard);
    return offered <= threshold && offered < worst && view.legal.includes("take") ? "take" : "draw";
  }
  // A card is in hand. One that was taken cannot be thrown back.
  if (view.drawn) {
    if (view.value(view.drawn) >= worst && view.legal.includes("discard")) return "discard";
    return `swap ${costs.indexOf(worst)}`;
  }
  return view.legal[0]; // The opening flips, and the powers of other variants.
}

/** What this seat knows. A card is written as "7H", or as "?" if it is unknown. */
class View {
  seat = 0;
  lastRound = false;
  phase = "";
  /** It is empty if no card is in hand. */
  drawn = "";
  topDiscard = "";
  /** @type {string[][]} By seat. */
  grids = [];
  /** @type {number[][]} By seat, for `drawn` or else `topDiscard`. */
  swapGains = [];
  drawGain = 0;
  /** @type {Record<string, number>} */
  values = {};
  /** @type {Map<string, string>} */
  params = new Map();
  /** @type {string[]} */
  legal = [];

  /** @param {string} card */
  value(card) {
    return this.values[card] ?? this.values[card[0]];
  }

  /** @param {string} line */
  read(line) {
    const [key, ...words] = line.split(" ");
    const [first, ...rest] = words;
    if (key === "seat") this.seat = Number(first);
    else if (key === "last_round") this.lastRound = first === "1";
    else if (key === "phase") this.phase = first;
    else if (key === "drawn") this.drawn = first;
    else if (key === "top_discard") this.topDiscard = first;
    else if (key === "draw_gain") this.drawGain = Number(first);
    else if (key === "grid") this.grids.push(rest);
    else if (key === "swap_gains") this.swapGains.push(rest.map(Number));
    else if (key === "param") this.params.set(first, rest.join(" "));
    else if (key === "legal") this.legal = words.join(" ").split(", ");
    else if (key === "values") {
      for (let at = 0; at < words.length; at += 2) this.values[words[at]] = Number(words[at + 1]);
    }
  }
}

let view = new View();
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  view.read(line);
  if (view.legal.length > 0) {
    console.log(choose(view));
    view = new View();
  }
});
