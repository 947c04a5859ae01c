// Shows a lesson's sentence and pictures for the place where a slider is being held.
// The server draws these frames, the nearest first, and the page is put back when it is redrawn.
const RETRY_MS = 2000;
const state = (window.assessDrag ??= { frames: new Map(), undo: new Map() });

const stage = () => document.querySelector(".st-key-lesson-pictures");

function draw(chart, data, layout) {
  const { template, width, height } = chart.layout; // these are the page's
  window.Plotly.react(chart, data, { ...layout, template, width, height });
}

function show(frame) {
  if (frame === state.shown) return;
  state.shown = frame;
  const { answer, pictures } = JSON.parse(frame);
  const sentence = stage().querySelector(".assess-answer");
  const charts = stage().querySelectorAll(".js-plotly-plot");
  if (charts.length !== pictures.length) return;
  const remember = (element, undo) => state.undo.has(element) || state.undo.set(element, undo);
  const before = sentence.textContent;
  remember(sentence, () => (sentence.textContent = before));
  sentence.textContent = answer;
  charts.forEach((chart, place) => {
    const { data, layout } = chart;
    remember(chart, () => draw(chart, data, layout));
    draw(chart, pictures[place].data, pictures[place].layout);
  });
  document.body.classList.add("assess-dragging");
}

function putBack() {
  for (const [element, undo] of state.undo) if (element.isConnected) undo();
  state.undo.clear();
  state.shown = null;
  document.body.classList.remove("assess-dragging");
}

function follow() {
  const slider = state.sliders[state.held?.key];
  if (!slider) return;
  const at = Number(state.held.input.value);
  const known = state.frames.get(slider.name);
  const places = [...Array(slider.places).keys()];
  places.sort((a, b) => Math.abs(a - at) - Math.abs(b - at));
  const nearest = places.find((place) => place === slider.at || known.has(place));
  if (nearest === slider.at) putBack();
  else show(known.get(nearest));
  const missing = places.filter((place) => place !== slider.at && !known.has(place));
  if (missing.length && Date.now() > state.busyUntil) {
    state.busyUntil = Date.now() + RETRY_MS;
    state.ask({ key: state.held.key, places: missing });
  }
  state.next = requestAnimationFrame(follow);
}

function hold({ target }) {
  const box = (key) => target.closest(`[class*="st-key-lesson-${key}-"]`);
  const key = Object.keys(state.sliders).find(box);
  if (!key) return;
  state.held = { key, input: box(key).querySelector("input[type=range]") };
  cancelAnimationFrame(state.next);
  state.next = requestAnimationFrame(follow);
}

function release() {
  // A slider that ends where it began does not rerun the page.
  const slider = state.sliders[state.held?.key];
  if (slider && Number(state.held.input.value) === slider.at) putBack();
  state.held = null;
}

export default function ({ data, setTriggerValue }) {
  if (data.run !== state.run) putBack();
  const kept = ({ name }) => [name, state.frames.get(name) ?? new Map()];
  state.frames = new Map(Object.values(data.sliders).map(kept));
  for (const [name, place, frame] of data.frames) state.frames.get(name).set(place, frame);
  const ask = (wanted) => setTriggerValue("wanted", wanted);
  Object.assign(state, { run: data.run, sliders: data.sliders, busyUntil: 0, ask });

  state.listeners?.abort();
  const listeners = (state.listeners = new AbortController());
  const options = { capture: true, signal: listeners.signal };
  window.addEventListener("pointerdown", hold, options);
  window.addEventListener("pointerup", release, options);
  window.addEventListener("pointercancel", release, options);
  return () => listeners.abort();
}
