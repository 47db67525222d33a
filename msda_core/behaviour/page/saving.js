// Where answers go: this browser's own store after each trial, and then a file or the JATOS server.

// IndexedDB, because localStorage reaches the disk only after a while, and a crash would lose that.
class Store {
  static async open() {
    const request = indexedDB.open("msda-sittings", 1);
    request.onupgradeneeded = () => request.result.createObjectStore("sittings", { keyPath: "key" });
    const store = new Store();
    store.database = await new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
    return store;
  }

  transact(mode, act) {
    const transaction = this.database.transaction("sittings", mode, { durability: "strict" });
    const request = act(transaction.objectStore("sittings"));
    return new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error ?? new Error("This sitting has gone on in another window."));
    });
  }

  all() { return this.transact("readonly", (sittings) => sittings.getAll()); }

  get(key) { return this.transact("readonly", (sittings) => sittings.get(key)); }

  delete(key) { return this.transact("readwrite", (sittings) => sittings.delete(key)); }

  // A window that has fallen behind another must not replace its trials.
  put(sitting) {
    return this.transact("readwrite", (sittings) => {
      const request = sittings.get(sitting.key);
      request.onsuccess = () =>
        (request.result?.rows.length >= sitting.rows.length ? sittings.transaction.abort() : sittings.put(sitting));
      return request;
    });
  }
}

function asCsv({ rows }) {
  const cell = (value) => {
    const text = String(value ?? "");
    return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const columns = [...new Set(rows.flatMap(Object.keys))]; // rows that an earlier version stored may lack some
  return [columns, ...rows.map((row) => columns.map((name) => row[name]))].map((row) => `${row.map(cell).join(",")}\r\n`).join("");
}

// A spreadsheet would run a cell that opens with one of these.
const asPlainText = (text) => text.replace(/^[=+\-@[(]/, "'$&");

const fileName = (sitting) => `responses_${sitting.participant.replace(/[^\p{L}\p{N}_-]/gu, "_").slice(0, 40)}_${sitting.id}.csv`;

function download(sitting) {
  const file = new Blob(["\ufeff", asCsv(sitting)], { type: "text/csv" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: fileName(sitting) }).click();
}

// Resolves to JATOS's own object if JATOS serves this page, and else to null.
function connectJatos() {
  if (location.protocol === "file:") return null;
  return new Promise((resolve, reject) => {
    document.head.append(Object.assign(document.createElement("script"), {
      src: "jatos.js",
      onload: () => (window.jatos ? jatos.onLoad(() => resolve(jatos)) : resolve(null)),
      onerror: () => (location.pathname.includes("/publix/") ? reject(new Error("JATOS did not answer.")) : resolve(null)),
    }));
  });
}
