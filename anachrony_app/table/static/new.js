// Switches off what the other choices rule out. The server checks the form all the same.
const form = document.getElementById("new");
const field = (name) => form.elements[name];
const box = (name) => form.querySelector(`[type=checkbox][value=${name}]`);
const isOn = (name) => box(name).checked && !box(name).disabled;
const modules = [...form.querySelectorAll("[name=modules]")].map((input) => input.value);
const solo = document.getElementById("solo");
const setups = JSON.parse(solo.dataset.setups);
const switches = [...form.querySelectorAll("[name=modules], [name=variants]")];
// A box that is switched off shows what the game will have. The player's own tick comes back with it.
const ticks = new Map();

function update() {
  for (const input of switches) {
    if (input.disabled) input.checked = ticks.get(input);
    else ticks.set(input, input.checked);
  }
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
  const isSolo = players === 1;
  solo.hidden = solo.disabled = !isSolo;
  const { allowed, byModules } = setups[field("opponent").value];
  for (const input of switches) input.disabled = isSolo && !allowed.includes(input.value);
  if (isSolo) offerModulesThatCombine(byModules);
  box("tight_council").disabled = players > 2;
  for (const name of ["planned_experiments", "more_experiments"]) box(name).disabled ||= !isOn("doomsday");
  // Against the Chronossus, Planned Experiments is on unless a challenge takes it away.
  const isPlannedByDefault = isSolo && isOn("doomsday");
  box("planned_experiments").disabled ||= isPlannedByDefault;
  offerSoloOptions(isSolo ? byModules[modules.filter(isOn)] : { challenges: {}, layouts: [] });
  for (const input of switches) input.checked &&= !input.disabled;
  if (isPlannedByDefault) box("planned_experiments").checked = !isOn("unplanned_experiments");
  const hasNoAbility = isOn("no_leader") || field("difficulty").matches(":enabled:has([value=expert]:checked)");
  for (const option of field("leaders0").options) option.title = hasNoAbility ? "" : option.dataset.text;
}

// The first module that is ticked wins, where two cannot be played together.
function offerModulesThatCombine(byModules) {
  const kept = [];
  for (const name of modules.filter(isOn)) if ([...kept, name] in byModules) kept.push(name);
  for (const name of modules) {
    box(name).disabled ||= !(modules.filter((other) => other === name || kept.includes(other)) in byModules);
  }
}

function offerSoloOptions({ challenges, layouts }) {
  show(field("difficulty"), field("opponent").value === "chronobot");
  const tiles = field("action_tiles");
  show(tiles, layouts.length > 0);
  for (const option of [...tiles.options].slice(2)) option.hidden = !layouts.includes(option.value);
  if (tiles.selectedOptions[0].hidden) tiles.value = "";
  const isChosen = (name) => (name === "action_tiles" ? tiles.value : isOn(name));
  const fits = (rule) => rule && rule.needs.every(isChosen) && !rule.bars.some(isChosen);
  for (const input of form.querySelectorAll("[name=challenges]")) {
    show(input, fits(challenges[input.options?.[1].value ?? input.value]));
  }
  document.getElementById("challenges").hidden = !Object.keys(challenges).length;
}

function show(input, isShown) {
  input.closest("label").hidden = input.disabled = !isShown;
}

form.addEventListener("change", update);
form.addEventListener("submit", () => { field("start").disabled = true; });
// Back fills the fields in again after this script has run.
addEventListener("pageshow", () => {
  field("start").disabled = false;
  update();
});
update();
