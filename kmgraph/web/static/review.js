// Answer suggestions with single keys, while the focus is among them.
"use strict";

(() => {
  const form = document.getElementById("review");
  const rows = [...document.querySelectorAll("#review .candidate:has(input)")];
  if (!rows.length) return;
  const visit = (row) => {
    row?.querySelector(":checked").focus({ preventScroll: true });
    row?.scrollIntoView({ block: "nearest" });
  };
  const count = () => {
    const answered = form.querySelectorAll('[type=radio]:checked:not([value=""])').length;
    document.getElementById("unsaved").textContent = answered ? `${answered} not saved yet` : "";
  };

  form.addEventListener("change", count);
  form.addEventListener("keydown", (event) => {
    const row = event.target.closest(".candidate");
    if (!row || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    const place = rows.indexOf(row);
    const radio = [...row.querySelectorAll("[data-key]")].find((each) => each.dataset.key === key);
    if (radio) {
      radio.checked = true;
      count();
      // A function that has its exact partner needs no look at its other candidates.
      const isOpen = (other) => radio.value !== "exact" || other.parentNode !== row.parentNode;
      visit(rows.slice(place + 1).find(isOpen) ?? row);
    } else if (key === "j" || key === "k") {
      visit(rows[place + (key === "j" ? 1 : -1)]);
    } else if (key === "enter" && event.target.type === "radio") {
      form.requestSubmit();
    } else {
      return;
    }
    event.preventDefault();
  });
  window.addEventListener("pageshow", count);
  document.getElementById("keys").hidden = false;
  rows[0].querySelector(":checked").focus({ preventScroll: true });
})();
