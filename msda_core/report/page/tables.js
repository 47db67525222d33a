// Sorts a table by the column whose heading is clicked.
for (const table of document.querySelectorAll("table.sorts")) {
  const names = new Intl.Collator("en", { numeric: true });
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => heading.addEventListener("click", () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const rows = [...table.tBodies[0].rows].map((row) => {
      const text = row.cells[column].textContent;
      return { row, text, missing: text === "–", number: Number(text.replace("∞", "Infinity")) };
    });
    rows.sort((a, b) => a.missing - b.missing || sign * (a.number - b.number || names.compare(a.text, b.text)));
    table.tBodies[0].append(...rows.map(({ row }) => row));
  }));
}
