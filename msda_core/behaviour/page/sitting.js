// One participant's way through the experiment, from the start or from where they stopped.
(() => {
  const { settings, display } = DESIGN;
  const stage = document.getElementById("stage");
  const remembered = { participant: `msda-${DESIGN.id}`, calibration: "msda-calibration" };
  const keyOf = (participant) => `${DESIGN.id} ${participant.toLowerCase()}`;
  const tenths = (value) => Math.round(value * 10) / 10;
  const trials = JSON.parse(Array.from(atob(DESIGN.trials), (sign, i) =>
    String.fromCharCode(sign.charCodeAt(0) ^ DESIGN.id.charCodeAt(i % DESIGN.id.length))).join(""));
  const isFinished = (sitting) => sitting?.rows.length >= trials.practice.length + trials.test.length;
  let sitting;

  function newSitting(participant) {
    const id = `r${Array.from(crypto.getRandomValues(new Uint8Array(6)), (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
    return { key: keyOf(participant), participant, id, started: new Date().toISOString(), loads: 0, rows: [] };
  }

  async function participantName(store, server) {
    const query = server?.urlQueryParameters ?? Object.fromEntries(new URLSearchParams(location.search));
    const given = String(query.participant ?? query.PROLIFIC_PID ?? "").trim();
    const complain = async (name) => (isFinished(await store.get(keyOf(name))) ? say("taken") : "");
    return given || (server && `worker-${server.workerId}`)
      || sessionStorage.getItem(remembered.participant) || askParticipant(stage, complain);
  }

  // The same for one seed and ID, whenever and wherever it is made. `pause` names a screen to show first.
  function ordered(jsPsych) {
    const { setSeed, shuffle } = jsPsych.randomization;
    setSeed(`${settings.seed} ${sitting.participant.toLowerCase()}`);
    const names = [...new Set(trials.test.map((trial) => trial.columns.block))];
    names.sort(new Intl.Collator("en", { numeric: true }).compare);
    const test = (settings.shuffle_blocks ? shuffle(names) : names).flatMap((name) =>
      shuffle(trials.test.filter((trial) => trial.columns.block === name))
        .map((trial, i) => ({ ...trial, phase: "test", pause: i % settings.break_every ? null : "break" })));
    test[0].pause = "start";
    const practice = shuffle(trials.practice).map((trial, i) => ({ ...trial, phase: "practice", pause: i ? null : "practice" }));
    return [...practice, ...test];
  }

  function rowOf({ phase, columns }, { response, rt, onsets, interrupted, size }, calibration) {
    const onsetColumns = Object.entries(onsets).map(([name, time]) =>
      [`${name}_onset_ms`, tenths(performance.timeOrigin + time - Date.parse(sitting.started))]);
    return {
      format: DESIGN.format, task: DESIGN.task,
      participant: asPlainText(sitting.participant), sitting_id: sitting.id, started: sitting.started,
      phase, position: sitting.rows.length + 1, ...columns,
      response, key: DESIGN.keys[response], correct: Number(response === columns.answer), rt_ms: tenths(rt),
      ...Object.fromEntries(onsetColumns),
      interrupted: Number(interrupted), page_load: sitting.loads, distance_cm: calibration.distanceCm,
      pixels_per_cm: tenths(calibration.pixelsPerCm), image_width_px: tenths(size.width * devicePixelRatio),
      image_fits: Number(size.room >= 1),
    };
  }

  function timeline(jsPsych, store, server) {
    const all = ordered(jsPsych);
    const start = sitting.rows.length;
    const progress = (place) => ({
      participant: sitting.participant, done: Math.max(0, place - trials.practice.length), total: trials.test.length,
    });
    let calibration = JSON.parse(localStorage.getItem(remembered.calibration));
    const keep = (trial) => async (result) => {
      const row = rowOf(trial, result, calibration);
      sitting.rows.push(row);
      await store.put(sitting);
      sessionStorage.setItem(remembered.participant, sitting.participant); // so a reload need not ask again
      // Each message holds every trial so far, so the next makes up for one that fails.
      if (server) Promise.resolve(server.submitResultData(asCsv(sitting))).catch(() => {});
      return [trial.phase, "all"].includes(settings.feedback) ? say(row.correct ? "right" : "wrong") : null;
    };
    return [
      {
        type: jsPsychPreload,
        images: [...new Set(all.slice(start).flatMap((trial) => trial.images))],
        message: paragraph("loading").outerHTML,
      },
      {
        type: CalibrationPlugin,
        earlier: calibration,
        on_finish: (data) => {
          calibration = data.calibration;
          localStorage.setItem(remembered.calibration, JSON.stringify(calibration));
        },
      },
      textScreen("instructions", "instructions"),
      ...all.flatMap((trial, place) => {
        if (place < start) return [];
        const pause = place === start && start > 0 ? "resume" : trial.pause;
        const hooks = { calibration: () => calibration, keep: keep(trial) };
        return [...(pause ? [textScreen(pause, pause, progress(place))] : []), { type: TrialPlugin, images: trial.images, hooks }];
      }),
    ];
  }

  async function finish(store, server) {
    const show = (...parts) => stage.replaceChildren(screenOf("end", make("h1", {}, say("end")), ...parts));
    sessionStorage.removeItem(remembered.participant);
    if (document.fullscreenElement) await document.exitFullscreen();
    if (!server) {
      download(sitting);
      show(paragraph("saved", { file: fileName(sitting) }), button(say("save"), () => download(sitting)));
      return;
    }
    show(paragraph("sending"));
    try {
      await server.submitResultData(asCsv(sitting));
    } catch {
      show(paragraph("unsent"), button(say("save"), () => download(sitting)));
      return;
    }
    await store.delete(sitting.key); // the server has it now, and this may be a shared computer
    server.endStudy();
  }

  async function main() {
    const grey = display.background;
    document.title = say("title");
    document.documentElement.style = `background: rgb(${grey} ${grey} ${grey}); color: ${grey < 128 ? "#eee" : "#111"}`;
    window.onhashchange = () => location.reload();
    const store = await Store.open();
    if (location.hash === "#saved") return showSaved(stage, store);
    const server = await connectJatos();
    const participant = await participantName(store, server);
    sitting = (await store.get(keyOf(participant))) ?? newSitting(participant);
    sitting.loads += 1;
    if (!isFinished(sitting)) {
      stage.replaceChildren();
      const jsPsych = initJsPsych({ display_element: stage });
      await jsPsych.run(timeline(jsPsych, store, server));
    }
    return finish(store, server);
  }

  function fail(error) {
    const rescue = sitting?.rows.length ? [button(say("save"), () => download(sitting))] : [];
    stage.replaceChildren(screenOf("failure", make("p", {}, `The experiment stopped. ${error.message}`),
      make("p", {}, "Reload the page to go on after the last finished trial."), ...rescue));
  }

  // jsPsych does not pass on what fails inside a trial.
  window.addEventListener("unhandledrejection", (event) => fail(event.reason));
  main().catch(fail);
})();
