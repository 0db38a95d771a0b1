// Shows the latest moves of a game, one by one. The page is whole without it: it has the table as
// it is now, and a template with the cards that each move changed.
async function showMoves(form) {
  const OWN_MOVE_MS = 250, FLIGHT_MS = 500, PAUSE_MS = 450;
  const page = form.closest("main"), task = form.querySelector(".task");
  const at = (place) => form.querySelector(`[data-place="${place}"]`);
  const paint = (element, { className, textContent }) => Object.assign(element, { className, textContent });
  const apply = (step) => [...step.content.children].forEach((card) => paint(at(card.dataset.to), card));
  const flight = ([from, to], duration) => {
    const start = at(from).getBoundingClientRect(), end = at(to).getBoundingClientRect();
    const first = from === to ? { scale: "0 1" } : { translate: `${start.x - end.x}px ${start.y - end.y}px` };
    return new Animation(new KeyframeEffect(at(to), [{ ...first, offset: 0 }], { duration, easing: "ease-out" }));
  };

  const [before, ...steps] = form.querySelectorAll("template");
  const now = [...form.querySelectorAll("[data-place]")].map((card) => [card, card.cloneNode(true)]);
  const words = [...task.children], caption = document.createElement("h1");
  const finish = () => {
    page.classList.remove("moving");
    form.getAnimations({ subtree: true }).forEach((animation) => animation.finish());
    now.forEach(([card, copy]) => paint(card, copy));
    task.replaceChildren(...words);
    form.querySelector("[autofocus]")?.focus({ preventScroll: true });
  };
  const isMoving = () => page.classList.contains("moving");
  // The cards on show are not yet the real ones, so a tap or a key only skips to the end.
  for (const kind of ["click", "keydown"]) {
    addEventListener(kind, (event) => {
      if (!isMoving()) return;
      const wouldPress = kind === "click" || [" ", "Enter"].includes(event.key);
      if (wouldPress && !event.target.closest("a, summary")) event.preventDefault();
      finish();
    });
  }

  page.classList.add("moving");
  task.replaceChildren(caption);
  apply(before);
  for (const step of steps) {
    const { words: said, paths } = step.dataset, duration = said ? FLIGHT_MS : OWN_MOVE_MS;
    caption.textContent = said;
    apply(step);
    const flights = JSON.parse(paths).map((path) => flight(path, duration));  // Measure, then move.
    flights.forEach((each) => each.play());
    await new Promise((resolve) => setTimeout(resolve, duration + (said ? PAUSE_MS : 0)));
    if (!isMoving()) return;
  }
  finish();
}

const gameForm = document.querySelector("#game");
if (gameForm && !matchMedia("(prefers-reduced-motion: reduce)").matches) {
  const turn = `${gameForm.action} ${gameForm.elements.turn.value}`;  // A hint or a reload repeats it.
  if (sessionStorage.shownTurn !== turn) showMoves(gameForm);
  sessionStorage.shownTurn = turn;
}
