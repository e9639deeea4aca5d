// Switches off what the other choices rule out. The server checks the form all the same.
const form = document.getElementById("new");
const field = (name) => form.elements[name];
const box = (name) => form.querySelector(`[type=checkbox][value=${name}]`);

function update() {
  const players = Number(field("players").value);
  for (const row of form.querySelectorAll("[data-seat]")) {
    const seat = Number(row.dataset.seat);
    row.hidden = seat >= players;
    if (players === 1 && seat === 0) field("player0").value = "human";
    field(`name${seat}`).disabled = field(`player${seat}`).value !== "human";
    const path = field(`paths${seat}`).value;
    for (const option of [...field(`leaders${seat}`).options, ...field(`evacuations${seat}`).options]) {
      option.hidden = Boolean(path && option.value && option.dataset.path !== path);
      if (option.hidden && option.selected) option.parentNode.value = "";
    }
  }
  for (const input of form.querySelectorAll("[type=checkbox]")) {
    input.disabled = players === 1 && !("solo" in input.dataset);
  }
  box("tight_council").disabled = players > 2;
  box("planned_experiments").disabled ||= !box("doomsday").checked;
  field("difficulty").disabled = players > 1;
}

form.addEventListener("change", update);
form.addEventListener("submit", () => { field("start").disabled = true; });
addEventListener("pageshow", () => { field("start").disabled = false; });
update();
