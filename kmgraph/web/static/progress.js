// While a large file is being checked or links are being sought, show how far that is.
"use strict";

(() => {
  const status = document.getElementById("progress");
  let timer;

  function follow(job, atFirst) {
    clearInterval(timer);
    timer = setInterval(async () => {
      const response = await fetch(`${status.dataset.url}?job=${job}`).catch(() => null);
      if (!response?.ok) return;
      status.textContent = (await response.json()).step || atFirst;
      status.hidden = false;
    }, 700);
  }

  const upload = document.getElementById("import");
  const job = Math.random().toString(36).slice(2);
  upload?.addEventListener("formdata", ({ formData }) => formData.set("job", job));
  upload?.addEventListener("submit", () => follow(job, "Sending the file…"));

  const leadsToReview = (address) => address && new URL(address, location).pathname === status.dataset.review;
  addEventListener("click", ({ target, ctrlKey, metaKey, shiftKey }) => {
    if (ctrlKey || metaKey || shiftKey || !leadsToReview(target.closest("a[href]:not([href^='#'])")?.href)) return;
    follow("links", "Looking for links…");
  });
  addEventListener("submit", ({ target }) => {
    if (leadsToReview(target.getAttribute("action") ?? location.href)) follow("links", "Looking for links…");
  });
  addEventListener("pagehide", () => {
    clearInterval(timer);
    status.hidden = true;
  });
})();
