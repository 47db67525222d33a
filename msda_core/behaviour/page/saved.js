// For the experimenter, at index.html#saved: every sitting that this browser holds, under its experiment.

async function showSaved(stage, store) {
  const sittings = await store.all();
  const line = ({ key, participant, rows, started }) => {
    const save = async () => {
      const sitting = await store.get(key); // it may have gone on since this list was made
      if (sitting) download(sitting);
      await showSaved(stage, store);
    };
    const remove = async () => {
      if (confirm(`Delete the answers of ${participant} from this browser?`)) await store.delete(key);
      await showSaved(stage, store);
    };
    const done = rows.filter((row) => row.phase === "test").length;
    return make("p", {}, `${participant}: ${done} of ${rows[0].trial_count} trials, ${started.slice(0, 10)}  `,
      button("Save the file", save), " ", button("Delete", remove));
  };
  const idOf = (sitting) => keyParts(sitting).experimentId;
  const sections = [...new Set([DESIGN.id, ...sittings.map(idOf)])].flatMap((id) => {
    const own = sittings.filter((sitting) => idOf(sitting) === id);
    const { title, address } = own.find((sitting) => sitting.experiment)?.experiment ?? {}; // release 0.1.0 stored neither
    const [name, place] = id === DESIGN.id ? [say("title"), "The experiment of this page"] : [title ?? "Another experiment", address];
    const heading = [make("h2", {}, `${name} (${id})`), make("p", { className: "quiet" }, place ?? "")];
    return own.length ? [...heading, ...own.map(line)] : [];
  });
  stage.replaceChildren(screenOf("saved", make("h1", {}, `Sittings in this browser: ${sittings.length}`), ...sections));
}
