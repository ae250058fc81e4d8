// Shows how far the work on the next page is, for the pages that can take long.
"use strict";

(() => {
  const status = document.getElementById("progress");
  const slow = /\/(import|links|hierarchy|rules|rate|cases|estimate)(\/table)?$/;
  let timer;

  function waitFor(address) {
    const url = new URL(address, location);
    if (url.origin !== location.origin || !slow.test(url.pathname)) return;
    // A download or a jump leaves this page open, so there is nothing to wait for.
    if (url.hash || url.searchParams.has("format")) return;
    // A cookie names the work, so that the address of its result stays the same.
    const job = Math.random().toString(36).slice(2);
    document.cookie = `kmgraph-job=${job}; path=${status.dataset.root}; max-age=300; samesite=strict`;
    clearInterval(timer);
    timer = setInterval(async () => {
      const response = await fetch(`${status.dataset.url}?job=${job}`).catch(() => null);
      status.textContent = (response?.ok && (await response.json()).step) || "Working…";
      status.hidden = false;
    }, 700);
  }

  addEventListener("submit", ({ target, submitter, defaultPrevented }) => {
    if (defaultPrevented || submitter?.name === "format") return;
    const action = submitter?.getAttribute("formaction") ?? target.getAttribute("action");
    waitFor(action ?? location.pathname);
  });
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (link && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) waitFor(link.href);
  });
  addEventListener("pagehide", () => {
    clearInterval(timer);
    status.hidden = true;
  });
})();
