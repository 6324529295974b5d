"use strict";

const words = new Intl.Collator(undefined, { numeric: true });

for (const table of document.querySelectorAll("table.sortable")) {
  const headers = [...table.tHead.rows[0].cells];
  for (const header of headers) {
    header.tabIndex = 0;
    header.addEventListener("keydown", (event) => event.key === "Enter" && header.click());
  }
  headers.forEach((header, column) => header.addEventListener("click", () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const text = (row) => row.cells[column].textContent;
    const number = (row) => parseFloat(text(row).replaceAll(",", ""));
    // Blanks go last either way.
    const byNumber = (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b)) || 0;
    const byText = (a, b) => sign * words.compare(text(a), text(b));
    table.tBodies[0].append(...[...table.tBodies[0].rows].sort(header.classList.contains("n") ? byNumber : byText));
  }));
}

const tabs = [...document.querySelectorAll(".tabs button")];

function showMetric(chosen) {
  tabs.forEach((tab, index) => tab.setAttribute("aria-pressed", index === chosen));
  for (const figure of document.querySelectorAll("figure[data-metric]")) {
    figure.classList.toggle("off", Number(figure.dataset.metric) !== chosen);
  }
}

tabs.forEach((tab, index) => tab.addEventListener("click", () => showMetric(index)));
if (tabs.length > 1) {
  tabs[0].parentElement.hidden = false;
  showMetric(0);
}
