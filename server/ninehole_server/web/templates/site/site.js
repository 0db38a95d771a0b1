// What the server's pages add. Every form works without it.
const board = document.querySelector("#board");
if (board) {
  const slot = document.querySelector("#match"), notice = document.querySelector("#cut-off");
  const nextMatch = async () => {
    const answer = await fetch("/live/match").catch(() => null);
    slot.innerHTML = answer?.ok ? await answer.text() : "";  // If empty, the next event asks again.
    slot.querySelectorAll(".replay").forEach(setUp);
  };
  const follow = () => {
    const events = new EventSource("/live/events");
    events.onmessage = ({ data }) => {
      notice.hidden = true;
      // The server has escaped it. A keyboard's place in the page must not be lost.
      if (!board.querySelector(":focus-visible")) board.innerHTML = data;
      if (!slot.firstElementChild && board.querySelector("#results")) nextMatch();
    };
    events.onerror = () => {
      // A browser gives up after any refusal, such as a proxy's while the server restarts.
      if (events.readyState !== EventSource.CLOSED) return;
      notice.hidden = false;
      setTimeout(follow, 15000);
    };
  };
  follow();
  slot.addEventListener("played", () => setTimeout(nextMatch, 3000));
}

for (const form of document.querySelectorAll("[data-wait]")) {
  form.addEventListener("submit", () => {
    form.querySelector("[role=status]").textContent = form.dataset.wait;
  });
}
