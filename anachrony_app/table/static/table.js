// The page works as plain forms. This sends them without a reload, and shows cards on hover.
const $ = (id) => document.getElementById(id);
const page = document.documentElement;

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
  if (response.redirected) history.replaceState(null, "", response.url);
  $("moves").focus({ preventScroll: true });
  settle();
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (page.classList.contains("busy")) return;
  page.classList.add("busy");
  const { target, submitter } = event;
  const body = new URLSearchParams(new FormData(target, submitter));
  try {
    await send(submitter.getAttribute("formaction") ?? target.action, body);
  } catch {
    $("notice").textContent = "The table does not answer. Start anachrony play again, and reload.";
    $("notice").hidden = false;
  } finally {
    page.classList.remove("busy");
  }
});

document.addEventListener("click", (event) => {
  // The second half of a double click would land on whatever the next page has in that place.
  if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
  else if (event.target.id === "zoom") page.classList.toggle("zoomed");
  else if (event.target.id === "scroll") $("moves").scrollBy({ top: $("moves").clientHeight - 70 });
});

document.addEventListener("keydown", (event) => {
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
settle();
