// Where answers go: this browser's own store after each trial, and a file at the end.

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
      transaction.onabort = () => reject(transaction.error ?? new ExplainedError("other_window"));
    });
  }

  all() { return this.transact("readonly", (sittings) => sittings.getAll()); }

  get(key) { return this.transact("readonly", (sittings) => sittings.get(key)); }

  delete(key) { return this.transact("readwrite", (sittings) => sittings.delete(key)); }

  // The person's sitting in this experiment, or else a new one. As in `analyze`, IDs that differ only in letter
  // case or leading zeros are one person. Release 0.1.0 kept the zeros in its keys, so an exact key comes first.
  async sittingOf(participant) {
    const prefix = `${DESIGN.id} `;
    const keyOf = (name) => prefix + name.toLowerCase().toUpperCase().toLowerCase().replace(/^0+/, ""); // so ß is ss
    const keys = (await this.transact("readonly", (sittings) => sittings.getAllKeys())).filter((key) => key.startsWith(prefix));
    const key = keys.find((own) => own === prefix + participant.toLowerCase())
      ?? keys.find((own) => keyOf(own.slice(prefix.length)) === keyOf(participant));
    if (key) return this.get(key);
    const id = `r${Array.from(crypto.getRandomValues(new Uint8Array(6)), (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
    const experiment = { title: say("title", { participant: "" }), address: location.href.replace(/[?#].*/, "") };
    return { key: keyOf(participant), participant, id, started: new Date().toISOString(), loads: 0, rows: [], experiment };
  }

  // The row joins the sitting only once it is stored, and only if no other window has continued or deleted that.
  // So all copies of a sitting agree, as far as each one goes.
  async append(sitting, row) {
    const rows = [...sitting.rows, row];
    await this.transact("readwrite", (sittings) => {
      const request = sittings.get(sitting.key);
      request.onsuccess = () => {
        const stored = request.result ?? { id: sitting.id, rows: [] };
        if (stored.id === sitting.id && stored.rows.length === sitting.rows.length) sittings.put({ ...sitting, rows });
        else sittings.transaction.abort();
      };
      return request;
    });
    sitting.rows = rows;
  }
}

// A sitting's key is the experiment's id, a space, and the participant's ID in its plain form.
function keyParts({ key }) {
  const space = key.indexOf(" ");
  return { experimentId: key.slice(0, space), person: key.slice(space + 1) };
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
