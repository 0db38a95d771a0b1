// What the server's pages add. Every form works without it.
const board = document.querySelector("#board");
if (board) followLive();

function followLive() {
  const RETRY_MS = 5000, SILENCE_MS = 15000;  // The server sends an event every second.
  const slot = document.querySelector("#match"), notice = document.querySelector("#cut-off");
  const subject = () => board.querySelector("[data-subject]").dataset.subject;
  let events, timer, subjectOfMatch = subject();

  async function nextMatch() {
    subjectOfMatch = subject();
    const answer = await fetch(`/live/match${location.search}`).catch(() => null);
    slot.innerHTML = answer?.ok ? await answer.text() : "";  // If empty, the next event asks again.
    slot.querySelectorAll(".replay").forEach(setUp);
  }

  // The focus and any scrolling stay where they were. The server has escaped the HTML.
  function redraw(html) {
    const all = (selector) => [...board.querySelectorAll(selector)];
    const focused = document.activeElement, place = all("a, [tabindex]").indexOf(focused);
    const scrolled = all(".scroll").map((box) => [box.scrollLeft, box.scrollTop]);
    board.innerHTML = html;
    all(".scroll").forEach((box, index) => box.scrollTo(...scrolled[index] ?? [0, 0]));
    if (place < 0) return;
    const stops = all("a, [tabindex]"), same = stops.find((stop) => stop.href === focused.href);
    (same ?? stops[place] ?? stops.at(-1))?.focus({ preventScroll: true });
  }

  function after(delay, action) {
    clearTimeout(timer);
    timer = setTimeout(action, delay);
  }

  function connect() {
    events = new EventSource(`/live/events${location.search}`);
    after(SILENCE_MS, cutOff);
    events.onerror = cutOff;
    events.onmessage = ({ data }) => {
      notice.hidden = true;
      after(SILENCE_MS, cutOff);
      if (data) redraw(data);
      const needsMatch = !slot.firstElementChild && board.querySelector("#results");
      if (needsMatch || subject() !== subjectOfMatch) nextMatch();
    };
  }

  function cutOff() {
    events.close();
    notice.hidden = false;
    after(RETRY_MS, connect);
  }

  connect();
  slot.addEventListener("played", () => setTimeout(nextMatch, 3000));
}

for (const form of document.querySelectorAll("[data-wait]")) {
  form.addEventListener("submit", () => {
    form.querySelector("[role=status]").textContent = form.dataset.wait;
  });
  // After Back, the browser may show the page as it was left.
  addEventListener("pageshow", () => form.querySelector("[role=status]").replaceChildren());
}
