// The target form: a ranking that follows the typing, and a search of the tree.
// The server works out every figure. This only sends the fields and shows the answer.
"use strict";

const PAUSE = 120;
const MOST_UNFOLDED = 300;

const form = document.getElementById("needs");
const tree = document.getElementById("tree");
const search = form.querySelector("[name=find]");
const onlyRequired = document.getElementById("only-required");
const fields = new Map([...form.querySelectorAll("input[name]")].map((input) => [input.name, input]));
const numbers = [...tree.querySelectorAll("[inputmode]")];
const branches = [...tree.querySelectorAll(".branch")];

const firstAddress = location.href;

let timer, request, openBefore;

function filledIn() {
  const body = new URLSearchParams();
  for (const [name, value] of new FormData(form)) if (value) body.append(name, value);
  return body;
}

// The browser's history keeps what was typed, which a long target's address cannot.
function remember(address) {
  history.replaceState(filledIn().toString(), "", address);
}

function recall() {
  if (typeof history.state !== "string" || history.state === filledIn().toString()) return;
  const typed = new Map(new URLSearchParams(history.state));
  for (const input of form.querySelectorAll("input[name]")) {
    if (input.type === "checkbox" || input.type === "radio") input.checked = typed.get(input.name) === input.value;
    else input.value = typed.get(input.name) ?? "";
  }
  rank();
}

async function rank() {
  request?.abort();
  const { signal } = (request = new AbortController());
  const status = document.getElementById("status");
  try {
    const response = await fetch(form.dataset.ranking, { method: "POST", body: filledIn(), signal });
    if (!response.ok) throw new Error(response.statusText);
    const answer = await response.json();
    document.getElementById("result").innerHTML = answer.result;
    status.innerHTML = answer.status;
    show(answer);
    remember(answer.address || firstAddress);
  } catch (error) {
    if (!signal.aborted) status.textContent = "The ranking is out of date: the service did not answer.";
  }
}

function show({ errors, placeholders, tallies }) {
  for (const input of numbers) {
    const text = placeholders[input.name] ?? "";
    if (input.placeholder !== text) input.placeholder = text;
  }
  for (const branch of branches) {
    const tally = branch.querySelector(".tally"), text = tallies[branch.dataset.module];
    if (tally.textContent !== text) tally.textContent = text;
  }
  for (const input of form.querySelectorAll("[aria-invalid]")) {
    document.getElementById(input.getAttribute("aria-describedby"))?.remove();
    input.removeAttribute("aria-invalid");
    input.removeAttribute("aria-describedby");
  }
  for (const [name, textContent] of Object.entries(errors)) {
    const input = fields.get(name), id = `fault-${encodeURIComponent(name)}`;
    if (!input || input.type === "hidden") continue;
    const fault = Object.assign(document.createElement("span"), { id, textContent, className: "fault" });
    input.closest(".need:not(.whole), .limit, .branch").append(fault);
    input.setAttribute("aria-invalid", "true");
    input.setAttribute("aria-describedby", id);
  }
}

const folded = (text) => text.normalize("NFKC").toLowerCase();

// Hides the rows under an element that do not match, and returns how many are left.
function narrow(parent, wanted, isFound, toOpen) {
  let left = 0;
  for (const row of parent.children) {
    let count;
    if (row.classList.contains("branch")) {
      const details = row.querySelector("details");
      const hasIt = isFound || folded(details.firstElementChild.firstChild.textContent).includes(wanted);
      count = narrow(details, wanted, hasIt, toOpen);
      if (count && (!hasIt || onlyRequired.checked || (wanted && count <= MOST_UNFOLDED / 5))) toOpen.add(details);
    } else if (row.classList.contains("need")) {
      const [name, level] = row.children;
      const isRequired = /[1-9a-z]/i.test(level.value || level.placeholder);
      count = +((isFound || folded(name.textContent).includes(wanted)) && (isRequired || !onlyRequired.checked));
    } else continue;
    if (row.hidden === Boolean(count)) row.hidden = !count;
    left += count;
  }
  return left;
}

function filter() {
  const wanted = folded(search.value.trim());
  const all = [...tree.querySelectorAll("details")];
  let toOpen = new Set();
  const left = narrow(tree, wanted, !wanted, toOpen);
  if (wanted || onlyRequired.checked) {
    openBefore ??= new Set(all.filter((details) => details.open));
    if (left > MOST_UNFOLDED) toOpen.clear();
  } else {
    toOpen = openBefore ?? toOpen;
    openBefore = null;
  }
  for (const details of all) details.open = toOpen.has(details);
  document.getElementById("nothing").hidden = left > 0;
}

form.addEventListener("input", ({ target }) => {
  if (target === search || target === onlyRequired) return filter();
  clearTimeout(timer);
  timer = setTimeout(rank, PAUSE);
});

form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("input")) return;
  event.preventDefault();
  if (event.target.id === "name") document.getElementById("save")?.click();
  else if (event.target !== search) rank();
});

// A search narrows this page only, so it does not travel with the target.
form.addEventListener("formdata", ({ formData }) => formData.delete("find"));
form.addEventListener("submit", () => {
  clearTimeout(timer);
  request?.abort();
  remember(location.href);
});

document.getElementById("fold").addEventListener("click", () => {
  for (const details of tree.querySelectorAll("details[open]")) details.open = false;
});
document.getElementById("tools").hidden = false;
recall();
