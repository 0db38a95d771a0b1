// A Ninehole bot that keeps low cards and pairs. Change `choose`; the rest is the protocol.
// referee.proto explains every byte.

import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

const [FLIP, DRAW, TAKE, SWAP, DISCARD, KNOCK, PEEK, TRADE, PASS] = [1, 2, 3, 4, 5, 6, 7, 8, 9];
const { unknown = 6, take_gain = 4 } = JSON.parse(process.env.NINEHOLE_PARAMS ?? "{}");

/** One of `legal`, where an action is four bytes: its kind, then its fields. */
function choose({ grids, hand, topDiscard }, legal, { seat, rules }) {
  const grid = grids[seat];
  const find = (kind) => legal.find((action) => action[0] === kind);
  const gains = (card) =>
    grid.map((_, slot) => cost(grid, rules) - cost(put(grid, slot, card), rules));

  if (hand) {
    const bySlot = gains(hand);
    const best = Math.max(...bySlot);
    const swap = legal.find(([kind, slot]) => kind === SWAP && bySlot[slot] === best);
    return best > 0 ? swap : (find(DISCARD) ?? swap);
  }
  if (find(KNOCK) && cost(grid, rules) <= 2.5 * grid.length) return find(KNOCK);
  if (find(TAKE) && Math.max(...gains(topDiscard)) >= take_gain) return find(TAKE);
  const peek = legal.find(([kind, owner, slot]) => kind === PEEK && !grids[owner][slot]);
  return peek ?? find(DRAW) ?? find(FLIP) ?? find(PASS);
}

const put = (grid, slot, card) => grid.map((held, at) => (at === slot ? card : held));
const rank = (card) => (card - 1) >> 2;

/** About what a grid will score. A card that this seat does not know is 0. */
function cost(grid, rules) {
  const points = grid.map((card) => (card ? rules.cardValues[card] : unknown));
  for (const line of rules.lineSlots) {
    if (line.every((slot) => grid[slot] && rank(grid[slot]) === rank(grid[line[0]]))) {
      for (const slot of line) points[slot] = rules.keepNegative ? Math.min(0, points[slot]) : 0;
    }
  }
  return points.reduce((sum, value) => sum + value);
}

function readView(bytes, { seats, rules }) {
  const size = rules.rows * rules.columns;
  const pileStart = 15 + 3 * seats * size + 4 * seats;
  const pile = bytes.subarray(pileStart, pileStart + bytes.readUInt16LE(11));
  return {
    hand: bytes[1],
    grids: split(bytes.subarray(15, 15 + seats * size), size),
    topDiscard: pile.at(-1),
  };
}

function split(bytes, size) {
  return Array.from({ length: bytes.length / size }, (_, n) => [
    ...bytes.subarray(n * size, (n + 1) * size),
  ]);
}

function answer(id, view, legal, table) {
  try {
    const action = choose(readView(view, table), split(legal, 4), table);
    return { ids: [id], actions: [Buffer.from(action)] };
  } catch (error) {
    const detail = String(error).split("\n")[0].slice(0, 300);
    const failure = { id, kind: "FAILURE_KIND_ERROR", detail, trace: error?.stack?.slice(0, 4000) };
    return { ids: [id], actions: [Buffer.alloc(0)], failures: [failure] };
  }
}

const proto = fileURLToPath(new URL("referee.proto", import.meta.url));
// Without `defaults`, a field that is 0 or empty, such as seat 0, would be missing.
const { RefereeService } = grpc.loadPackageDefinition(loadSync(proto, { defaults: true })).ninehole
  .v1;
const referee = new RefereeService(process.env.NINEHOLE_SERVER, grpc.credentials.createInsecure(), {
  "grpc.enable_http_proxy": 0,
});
const stream = referee.Play();
const tables = new Map();

stream.on("data", ({ starts, ends, requests }) => {
  for (const start of starts) tables.set(start.table, start);
  for (const end of ends) tables.delete(end.table);
  requests?.ids.forEach((id, n) => {
    const table = tables.get(requests.tables[n]);
    stream.write({ answers: answer(id, requests.views[n], requests.legalActions[n], table) });
  });
});
stream.on("error", (error) => {
  console.error(error.message);
  process.exitCode = 1;
});
stream.on("status", () => referee.close());
// Node sends nothing while it computes, so on many tables one slow move would hold up the others.
stream.write({ join: { token: process.env.NINEHOLE_TOKEN, maxTables: 1 } });
