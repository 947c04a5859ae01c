// Tells the server whose work this tab continues. A tab may take over work only if the page that
// had it is gone, as after a refresh. A duplicate of an open tab inherits the id but gets a copy.
const OWN = "assess_tab";
const RELEASED = "assess_released_tabs";
const MOST_RELEASED = 20;

const released = () => (localStorage.getItem(RELEASED) ?? "").split(" ");
const save = (ids) => localStorage.setItem(RELEASED, ids.slice(-MOST_RELEASED).join(" "));

// After the work's own id may come that of the work which it is an unchanged copy of.
const first = (ids) => ids?.split(" ")[0];

function hold(ids) {
  const id = first(ids);
  const claim = () => save(released().filter((each) => each !== id));
  window.assessTab = ids;
  sessionStorage.setItem(OWN, ids);
  claim();
  window.onpageshow = claim;
  window.onpagehide = () => save([...released(), id]);
}

export default function ({ data, setStateValue }) {
  // A page that has only lost its connection still holds its own work.
  const report = { asked: data.asking, own: window.assessTab, free: [first(window.assessTab)] };
  try {
    if (data.tab) hold(data.tab);
    report.own ??= sessionStorage.getItem(OWN);
    report.free.push(...released());
  } finally {
    if (data.asking) setStateValue("report", report);
    return; // a browser that forbids storage gets a copy of its latest work
  }
}
