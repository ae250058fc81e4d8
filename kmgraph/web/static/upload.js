// While a large file is being checked or stored, show how far that is.
const form = document.getElementById("import");
const status = document.getElementById("progress");
const job = Math.random().toString(36).slice(2);
let timer;

form.addEventListener("formdata", (event) => event.formData.set("job", job));
form.addEventListener("submit", () => {
  clearInterval(timer);
  timer = setInterval(async () => {
    const response = await fetch(`${status.dataset.url}?job=${job}`).catch(() => null);
    if (!response?.ok) return;
    status.textContent = (await response.json()).step;
    status.hidden = false;
  }, 700);
});
addEventListener("pagehide", () => {
  clearInterval(timer);
  status.hidden = true;
});
