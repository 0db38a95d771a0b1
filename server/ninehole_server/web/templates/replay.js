"use strict";
// Steps through the frames that replays.py describes. Text is only ever set as text.
const SUITS = { S: "♠", H: "♥", D: "♦", C: "♣" };
const PACE_MS = 900;

function paint(element, code, { changed, cancelled, reveal }) {
  const [rank, suit] = code.toUpperCase();
  const down = code !== code.toUpperCase();
  const shown = code && (reveal || !down);
  // U+FE0E keeps a phone from drawing the suit as an emoji.
  const face = suit ? `${rank.replace("T", "10")}${SUITS[suit]}\ufe0e` : "★";
  element.textContent = shown ? face : "";
  const red = shown && (suit === "H" || suit === "D");
  const marks = { card: true, empty: !code, down, back: down && !reveal, red, changed, cancelled };
  element.className = Object.keys(marks).filter((mark) => marks[mark]).join(" ");
}

function setUp(replay) {
  const one = (selector) => replay.querySelector(selector);
  const all = (selector) => [...replay.querySelectorAll(selector)];
  const { names, rows, columns, holes } = JSON.parse(one("script").textContent);
  const steps = holes.flatMap((hole) => hole.frames.map((_, index) => ({ hole, index })));
  const slider = one("[type=range]"), reveal = one("[name=reveal]"), play = one("[data-go=play]");
  const costs = one("[name=costs]"), whose = one(".mistakes select");
  const last = steps.length - 1;
  let at = 0, timer = null;

  for (const grid of all(".grid")) {
    grid.style.setProperty("--columns", columns);
    for (let slot = 0; slot < rows * columns; slot++) grid.append(document.createElement("span"));
  }
  const places = [...all(".grid span"), ...all(".middle .card")];

  function show(wanted) {
    one(".missing").hidden = true;
    slider.value = at = Math.max(0, Math.min(last, wanted));
    const { hole, index } = steps[at];
    const [mover, words, changes, fault] = hole.frames[index];
    const over = index === hole.frames.length - 1;
    const table = Object.assign({}, ...hole.frames.slice(0, index + 1).map((frame) => frame[2]));
    places.forEach((element, place) => paint(element, table[place], {
      changed: mover >= 0 && place in changes && table[place],
      cancelled: over && hole.cancelled.includes(place),
      reveal: reveal.checked,
    }));
    all(".seat").forEach((element, seat) => {
      const before = hole.before[seat], score = hole.scores[seat];
      const sum = `${score < 0 ? "−" : "+"}${Math.abs(score)} = ${before + score}`;
      element.classList.toggle("mover", seat === mover);
      element.querySelector(".total").textContent = over ? sum : before;
    });
    all(".scorecard thead th").forEach((cell, column) => {
      cell.classList.toggle("now", holes[column - 1] === hole);
    });
    const stage = over ? "scores" : index ? `move ${index} of ${hole.frames.length - 2}` : "the deal";
    one(".where").textContent = `Hole ${hole.number + 1}, ${stage}`;
    one(".words").textContent = (fault ? `Fault (${fault}), so by default ` : "")
      + words.replace(/\{(\d)\}/g, (_, seat) => names[seat]);
    one(".words").classList.toggle("bad", Boolean(fault));
    one(".cost").textContent = costs.checked && hole.costs[index]?.[0] || "";
    one("[data-go=mistake]").disabled = nextMistake() < 0;
    if (at === last && timer) replay.dispatchEvent(new Event("played", { bubbles: true }));
    if (at === last) pause();
  }

  function nextMistake() {
    return steps.findIndex(({ hole, index }, step) => step > at && hole.costs[index]?.[1]);
  }

  function listMistakes() {
    const own = steps
      .map(({ hole, index }, step) => {
        const [words, isMistake, cost] = hole.costs[index] ?? [];
        return { step, hole, index, words, isMistake, cost };
      })
      .filter(({ hole, index, isMistake }) => isMistake && hole.frames[index][0] === whose.selectedIndex)
      .sort((a, b) => b.cost - a.cost);
    one(".mistakes > small").textContent = own.length ? `${own.length} in all, the dearest first.` : "None cost half a point.";
    one(".mistakes ol").replaceChildren(...own.map(({ step, hole, index, words }) => {
      const [item, button, where] = ["li", "button", "small"].map((tag) => document.createElement(tag));
      where.textContent = `Hole ${hole.number + 1}, move ${index}`;
      button.append(where, words);
      button.addEventListener("click", () => {
        costs.checked = true;
        go(step);
        replay.scrollIntoView();
      });
      item.append(button);
      return item;
    }));
  }

  // A place such as 3.12 is hole 3, move 12.
  const placeOf = ({ hole, index }) => `${hole.number + 1}.${index}`;

  function showPlace(place) {
    const step = steps.findIndex((each) => placeOf(each) === place);
    pause();
    show(step);
    one(".missing").hidden = step >= 0;
    const { hole, index } = steps[at], [mover] = hole.frames[index];
    if (mover >= 0 && !whose.querySelector("[selected]")) whose.selectedIndex = mover;
    listMistakes();
  }

  function putPlaceInAddress() {
    // The live page changes its match, and a notebook's frame has no address.
    if ("autoplay" in replay.dataset || location.protocol === "about:") return;
    const match = document.querySelectorAll(".replay").length > 1 ? `${replay.dataset.match}.` : "";
    history.replaceState(null, "", `#${match}${placeOf(steps[at])}`);
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }

  function start() {
    if (at === last) show(0);
    timer = setInterval(() => show(at + 1), PACE_MS);
    play.textContent = "Pause";
  }

  const targets = {
    back: () => at - 1,
    next: () => at + 1,
    mistake: () => {
      costs.checked = true;
      return nextMistake();
    },
    "previous-hole": () => at && at - 1 - steps[at - 1].index,
    "next-hole": () => at - steps[at].index + steps[at].hole.frames.length,
  };
  function go(wanted) {
    pause();
    show(wanted);
    putPlaceInAddress();
  }
  for (const [name, target] of Object.entries(targets)) {
    one(`[data-go=${name}]`).addEventListener("click", () => go(target()));
  }
  play.addEventListener("click", () => (timer ? go(at) : start()));
  slider.addEventListener("input", () => go(Number(slider.value)));
  for (const box of [reveal, costs]) box.addEventListener("change", () => show(at));
  whose.addEventListener("change", listMistakes);
  replay.addEventListener("place", ({ detail }) => showPlace(detail));
  replay.addEventListener("toggle", () => replay.open || pause());
  replay.addEventListener("keydown", (event) => {
    const target = { ArrowLeft: targets.back, ArrowRight: targets.next }[event.key];
    if (!target || event.target === whose || event.altKey || event.metaKey) return;
    event.preventDefault();
    go(target());
  });
  slider.max = last;
  one(".player").hidden = false;
  showPlace(replay.dataset.start || placeOf(steps[0]));
  if ("autoplay" in replay.dataset) start();
}

// An address may end in #3.12, or in #MATCH.3.12 if the page has several replays.
function followAddress() {
  const [, match, place] = location.hash.match(/^#(?:(\w+)\.)?(\d+\.\d+)$/) ?? [];
  const replay = document.querySelector(match ? `[data-match="${match}"]` : ".replay");
  if (!place || !replay) return;
  replay.open = true;
  replay.dispatchEvent(new CustomEvent("place", { detail: place }));
  replay.scrollIntoView();
}

document.querySelectorAll(".replay").forEach(setUp);
followAddress();
addEventListener("hashchange", followAddress);
// A link to the present address causes no hashchange.
addEventListener("click", ({ target }) => target.href === location.href && followAddress());
