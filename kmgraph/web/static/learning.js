// Lets the family tree follow its slider.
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
