// What the server's pages add. Every form works without it.
const board = document.querySelector("#board");
if (board) {
  const events = new EventSource("/live/events"), slot = document.querySelector("#match");
  const nextMatch = async () => {
    slot.innerHTML = await (await fetch("/live/match")).text();
    slot.querySelectorAll(".replay").forEach(setUp);
  };
  events.onmessage = ({ data }) => {
    // The server has escaped it. A keyboard's place in the page must not be lost.
    if (!board.querySelector(":focus-visible")) board.innerHTML = data;
    if (!slot.firstElementChild && board.querySelector("#results")) nextMatch();
  };
  events.onerror = () => {
    document.querySelector("#cut-off").hidden = events.readyState !== EventSource.CLOSED;
  };
  slot.addEventListener("played", () => setTimeout(nextMatch, 3000));
}

for (const form of document.querySelectorAll("[data-wait]")) {
  form.addEventListener("submit", () => {
    form.querySelector("[role=status]").textContent = form.dataset.wait;
  });
}
