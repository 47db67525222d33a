// Sorts a table by the column whose heading is clicked. Its data holds every row, also where it shows only the first.
for (const table of document.querySelectorAll("table.sorts")) {
  const headings = [...table.tHead.rows[0].cells];
  let columns, order;
  headings.forEach((heading, column) => heading.addEventListener("click", () => {
    columns ??= JSON.parse(table.closest("details").querySelector("script").textContent);
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const { ranks } = columns[column];
    order ??= [...ranks.keys()];
    order.sort((a, b) => (ranks[a] === null) - (ranks[b] === null) || sign * (ranks[a] - ranks[b]));
    [...table.tBodies[0].rows].forEach((row, place) => columns.forEach((own, number) => {
      row.cells[number].textContent = own.texts[own.ranks[order[place]]] ?? "–";
    }));
  }));
}
