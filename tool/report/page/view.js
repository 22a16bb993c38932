// What the reader has picked and filtered. It lives in the browser's history and the controls are drawn from it, so
// Back, Forward and Reload cannot leave a control at odds with what it filters.

const PAGE_ROWS = 25;
const ALL_ROWS = {words: '', format: '', only: null, limit: PAGE_ROWS};

const view = {};
const watchers = [];

/** Calls `draw` whenever one of these keys of the view is set. */
const watch = (keys, draw) => watchers.push({keys, draw});

function change(changes) {
  Object.assign(view, changes);
  for (const {keys, draw} of watchers) if (keys.some(key => key in changes)) draw();
  history.replaceState(view, '');
}

/** Goes to a section, in a step that Back undoes. */
function go(section, changes) {
  history.pushState(view, '', `#${section}`);
  change(changes);
  byId(section).scrollIntoView();
  byId(section).focus({preventScroll: true});
}

function startView(first) {
  change({...first, ...history.state});
  // The links at the top make entries with no state, which take over the view as it is.
  addEventListener('popstate', () => change(history.state ?? {}));
}
