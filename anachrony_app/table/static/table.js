// The page works as plain forms. This sends them without a reload, and shows cards on hover.
const $ = (id) => document.getElementById(id);
const page = document.documentElement;
// Two meant clicks on one button are at least this far apart, in milliseconds.
const DOUBLE_CLICK = 250;
let lastClick = { time: 0 };
const otherTabs = new BroadcastChannel("table");
// Clicks on Undo or Power up that came while the last one was still being answered.
let repeats = [];

function settle() {
  // The browser's own tooltips are slow and small.
  for (const title of $("board").querySelectorAll("title")) {
    title.parentNode.dataset.tip = title.textContent;
    title.remove();
  }
  // The first of the news is your own move.
  const news = $("log").querySelectorAll(".news")[1];
  $("log").scrollTop = news ? news.offsetTop - 4 : $("log").scrollHeight;
  $("moves").onscroll = window.onresize = markOverflow;
  markOverflow();
}

// Many systems hide their scroll bars, and with them the fact that more moves exist.
function markOverflow() {
  const { classList, scrollHeight, scrollTop, clientHeight } = $("moves");
  classList.toggle("overflowing", scrollHeight - clientHeight > 12);
  // It stays in place at the end, or one more click on it would land on Pass.
  $("scroll").disabled = scrollHeight - clientHeight - scrollTop < 2;
}

async function send(url, body) {
  const response = await fetch(url, { method: "POST", body });
  const next = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!next.getElementById("side")) return location.assign("/");
  const { scrollLeft, scrollTop } = $("board");
  document.body.replaceWith(next.body);
  $("board").scrollTo(scrollLeft, scrollTop);
  otherTabs.postMessage("changed");
  $("moves").focus({ preventScroll: true });
  settle();
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { target, submitter } = event;
  if (page.classList.contains("busy")) {
    if ("repeats" in submitter.dataset) repeats.push(identity(submitter));
    return;
  }
  page.classList.add("busy");
  const body = new URLSearchParams(new FormData(target, submitter));
  try {
    await send(submitter.getAttribute("formaction") ?? target.action, body);
  } catch {
    $("notice").textContent = "The table does not answer. Start anachrony play again, and reload.";
    $("notice").hidden = false;
    repeats = [];
  } finally {
    page.classList.remove("busy");
  }
  repeatClick();
});

// A click is repeated only on the same button, for the same seat, in the same phase.
function identity(button) {
  return button.id || `${$("where").textContent} ${button.value}`;
}

function repeatClick() {
  const wanted = repeats.shift();
  const button = [...document.querySelectorAll("[data-repeats]:enabled")].find((each) => identity(each) === wanted);
  if (button) button.form.requestSubmit(button);
  else repeats = [];
}

document.addEventListener("click", (event) => {
  // The second half of a double click would land on whatever the next page has in that place.
  const button = event.target.closest("button, a");
  const click = { time: Date.now(), on: button && identity(button) };
  const isDouble = event.detail > 1 && (click.on !== lastClick.on || click.time - lastClick.time < DOUBLE_CLICK);
  lastClick = isDouble ? { ...lastClick, time: click.time } : click;
  if (isDouble && button) event.preventDefault();
  else if (event.target.id === "zoom") page.classList.toggle("zoomed");
  else if (event.target.id === "scroll") $("moves").scrollBy({ top: $("moves").clientHeight - 70 });
});

document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (event.repeat || event.altKey || event.ctrlKey || event.metaKey) return;
  document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`)?.click();
});

function showTip(target, x, y) {
  const { head = "", tip: text = "" } = target.closest?.("[data-tip]")?.dataset ?? {};
  const tip = $("tip");
  tip.hidden = !text && !(head && target.closest(".piece, .chip"));
  tip.firstChild.textContent = head;
  tip.lastChild.textContent = text;
  // Beside the panel, so that a card never hides the next button.
  const panel = target.closest?.("#side")?.getBoundingClientRect();
  const left = panel?.left > tip.offsetWidth ? panel.left - tip.offsetWidth - 4 : x + 14;
  const top = y + tip.offsetHeight + 20 > innerHeight ? y - tip.offsetHeight - 12 : y + 16;
  tip.style.left = `${Math.max(0, Math.min(left, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${Math.max(0, top)}px`;
}

document.addEventListener("pointermove", (event) => showTip(event.target, event.clientX, event.clientY));
document.addEventListener("focusin", ({ target }) => {
  const { left, top } = target.getBoundingClientRect();
  if (target.matches(":focus-visible")) showTip(target, left, top);
});
page.addEventListener("pointerleave", () => { $("tip").hidden = true; });
// Back and Forward can bring a page back from the browser's memory, with a hand still uncovered.
addEventListener("pagehide", () => document.body.replaceChildren());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
otherTabs.onmessage = () => $("secret") && location.reload();
history.replaceState(null, "", "/");
settle();
