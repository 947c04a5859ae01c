// Tells the server whose work this tab continues. A tab may take over work only if the page that
// had it is gone, as after a refresh. A duplicate of an open tab inherits the id but gets a copy.
const OWN = "assess_tab";
const RELEASED = "assess_released_tabs";
const MOST_RELEASED = 20;

const released = () => (localStorage.getItem(RELEASED) ?? "").split(" ");
const save = (ids) => localStorage.setItem(RELEASED, ids.slice(-MOST_RELEASED).join(" "));

function hold(id) {
  const claim = () => save(released().filter((each) => each !== id));
  window.assessTab = id;
  sessionStorage.setItem(OWN, id);
  claim();
  window.onpageshow = claim;
  window.onpagehide = () => save([...released(), id]);
}

export default function ({ data, setStateValue }) {
  // A page that has only lost its connection still holds its own work.
  const report = { asked: data.asking, own: window.assessTab, free: [window.assessTab] };
  try {
    if (data.tab) hold(data.tab);
    report.own ??= sessionStorage.getItem(OWN);
    report.free.push(...released());
  } finally {
    if (data.asking) setStateValue("report", report);
    return; // a browser that forbids storage gets a copy of its latest work
  }
}
