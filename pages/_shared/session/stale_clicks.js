// Keeps a click from reaching a control that the user did not mean, or that no longer works.
const LONGEST_REDRAW = 15000; // milliseconds

// By the second click of a double click, another button may stand in the first one's place.
let firstTarget;
function ignoreSecondClick(event) {
  const button = event.target.closest(".stButton button");
  if (event.detail <= 1) firstTarget = button;
  else if (button && button !== firstTarget) event.stopPropagation();
}

// After a restart, the controls on screen belong to the old server until the page is redrawn.
function holdUntilRedrawn(app) {
  let stage = "live";
  let timer;
  const hold = (held) => (app.querySelector(".stMain").inert = held);
  new MutationObserver(() => {
    const { testConnectionState: connection, testScriptState: script } = app.dataset;
    if (connection !== "CONNECTED") {
      stage = "away";
    } else if (stage === "away") {
      stage = "back";
      hold(true);
      clearTimeout(timer);
      timer = setTimeout(hold, LONGEST_REDRAW, false);
    } else if (stage === "back" && script === "notRunning") {
      stage = "live";
      hold(false);
    }
  }).observe(app, { attributeFilter: ["data-test-connection-state", "data-test-script-state"] });
}

export default function () {
  if (window.assessGuarded) return;
  window.assessGuarded = true;
  window.addEventListener("click", ignoreSecondClick, true);
  holdUntilRedrawn(document.querySelector("[data-test-connection-state]"));
}
