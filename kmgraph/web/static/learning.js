// Shows how far the work on the next page is, and lets the family tree follow its slider.
const { root } = document.currentScript.dataset;
const working = document.getElementById("progress");
let waiting;

function wait() {
  // A cookie names the work, so that the address of its result stays the same.
  const job = Math.random().toString(36).slice(2);
  document.cookie = `kmgraph-job=${job}; path=${root}; max-age=300; samesite=strict`;
  clearInterval(waiting);
  waiting = setInterval(async () => {
    const response = await fetch(`${working.dataset.url}?job=${job}`).catch(() => null);
    working.textContent = (response?.ok && (await response.json()).step) || "Working…";
    working.hidden = false;
  }, 700);
}

addEventListener("submit", wait);
addEventListener("click", (event) => {
  const link = event.target.closest("main a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const learns = /\/(hierarchy|rules|cases|estimate)(\/table)?$/.test(link.pathname);
  if (learns && !link.hash && !new URLSearchParams(link.search).has("format")) wait();
});
addEventListener("pagehide", () => clearInterval(waiting));

const cutter = document.getElementById("cutter");
if (cutter) {
  const slider = cutter.elements.cut;
  let timer, latest;
  cutter.querySelector("button").hidden = true;

  async function recut() {
    const cut = Number(slider.valueAsNumber.toFixed(3));
    const query = new URLSearchParams(new FormData(cutter));
    query.set("cut", cut);
    const url = (latest = `?${query}`);
    const text = await fetch(url).then((response) => response.ok && response.text(), () => false);
    if (url !== latest) return;
    if (!text) return location.assign(url);
    const page = new DOMParser().parseFromString(text, "text/html");
    for (const part of document.querySelectorAll("#tally, #drawing, #groups, .carried")) {
      part.replaceChildren(...page.getElementById(part.id).childNodes);
    }
    history.replaceState(null, "", url);
  }

  slider.addEventListener("input", () => {
    const x = `${(100 * (slider.value - slider.min)) / (1 - slider.min)}%`;
    for (const end of ["x1", "x2"]) document.getElementById("blade").setAttribute(end, x);
    clearTimeout(timer);
    timer = setTimeout(recut, 60);
  });
}
