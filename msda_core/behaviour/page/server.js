// The JATOS server, if one serves this page.

// Everyone who opens one link of these kinds is the same worker.
const SHARED_WORKERS = ["PersonalMultiple", "Jatos"];

class Server {
  #upload = null;
  #sent = 0;

  // Resolves to null if this is not JATOS.
  static connect() {
    if (location.protocol === "file:") return null;
    return new Promise((resolve, reject) => {
      const unreachable = () => reject(new ExplainedError("no_server"));
      // jatos.js also reports that it has loaded when the server never told it the link's parameters.
      const ready = () => (jatos.urlQueryParameters ? resolve(new Server()) : unreachable());
      document.head.append(make("script", {
        src: "jatos.js",
        onload: () => (window.jatos ? jatos.onLoad(ready) : resolve(null)),
        onerror: () => (location.pathname.includes("/publix/") ? unreachable() : resolve(null)),
      }));
    });
  }

  get query() { return jatos.urlQueryParameters; }

  get workerName() {
    return `worker-${jatos.workerId}${SHARED_WORKERS.includes(jatos.workerType) ? `-run-${jatos.studyResultId}` : ""}`;
  }

  // Resolves to whether the server has every trial so far. An upload holds them all, and jatos.js queues and
  // retries each one, so trials that end during an upload wait for a single next one.
  send(sitting) {
    this.#upload ??= this.#catchUp(sitting).finally(() => { this.#upload = null; });
    return this.#upload;
  }

  async #catchUp(sitting) {
    let tried = this.#sent;
    while (tried < sitting.rows.length) {
      tried = sitting.rows.length;
      await jatos.submitResultData(asCsv(sitting)).then(() => { this.#sent = tried; }, console.warn);
    }
    return this.#sent === tried;
  }

  // JATOS then leads on to the study's return address, if it has one.
  end() { jatos.endStudy(); }
}
