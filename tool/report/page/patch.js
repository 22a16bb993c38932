// The patch, and the ways to take it off the page with every byte intact.

const patchBytes = Uint8Array.from(atob(data.patch), character => character.charCodeAt(0));
const patchText = new TextDecoder().decode(patchBytes);
const patchLines = patchText.match(/[^\n]*\n/g) ?? [];

// A clipboard holds text, so other bytes would not come out of it.
const reencoded = new TextEncoder().encode(patchText);
const patchIsText = reencoded.length === patchBytes.length && reencoded.every((byte, index) => byte === patchBytes[index]);

/** It holds only letters and digits, which no terminal changes as it does tabs and carriage returns. */
const patchCommand = () => `base64 -d <<'END_OF_PATCH' | git apply\n${btoa(atob(data.patch)).replace(/.{1,76}/g, '$&\n')}END_OF_PATCH\n`;

/** A removed line may begin with "--- " too. */
const startsFile = index => ['--- ', '+++ ', '@@ '].every((start, offset) => patchLines[index + offset]?.startsWith(start));

function kindOfLine(text, index) {
  if (startsFile(index) || startsFile(index - 1)) return 'quiet';
  return {'+': 'passed', '-': 'failed', ' ': ''}[text[0]] ?? 'quiet';
}

/** A browser's own copy loses carriage returns and the last newline, without which git calls a patch corrupt. */
function copySelectedLines(event) {
  const selection = getSelection();
  if (selection.rangeCount === 0 || !byId('patch').contains(selection.getRangeAt(0).commonAncestorContainer)) return;
  const range = selection.getRangeAt(0);
  const nodes = byId('diff').querySelectorAll('.line');
  const lines = patchLines.filter((_, index) => range.intersectsNode(nodes[index]));
  if (lines.length < 2) return;
  event.clipboardData.setData('text/plain', lines.join(''));
  event.preventDefault();
}

function selectWholePatch(event) {
  if (event.key !== 'a' || !(event.ctrlKey || event.metaKey)) return;
  getSelection().selectAllChildren(byId('diff'));
  event.preventDefault();
}

function showPatch() {
  byId('patch').hidden = byId('patch-link').hidden = patchBytes.length === 0;
  if (!tuned) return;
  const kinds = patchLines.map(kindOfLine);
  const count = kind => kinds.filter(each => each === kind).length;
  fill('patch-size', `${counted(count('passed'), 'line')} added, ${count('failed').toLocaleString('en')} removed`);
  fill('patch-actions',
    html('a', {id: 'download', class: 'button', download: 'tuned.patch', href: URL.createObjectURL(new Blob([patchBytes]))}, 'Download'),
    patchIsText && copyButton('Copy', () => patchText), copyButton('Copy as a command', patchCommand));
  const path = patchText.match(/^\+\+\+ b\/([^\t\n/]+\/?).*\n@@ -[1-9]/m)?.[1]; // The start of the first that exists already.
  fill('patch-help',
    quiet('Save it in the folder ', path ? ['that holds ', html('code', {}, path)] : 'where its paths start', ', and run this there:'),
    snippet('git apply tuned.patch'),
    (!patchIsText || patchText.includes('\r')) && html('p', {class: 'warning'},
      patchIsText ? 'The patch has carriage returns, which an editor or a terminal may drop when you paste it. '
        : 'The patch has bytes that are not UTF-8, so a copy of its text would not apply. ',
      'Download it, or copy it as a command and paste that into a shell.'));
  fill('diff', lineBlocks(patchLines.map((text, index) => html('div', {class: `line ${kinds[index]}`}, text.replace(/\r?\n$/, '')))));
  document.addEventListener('copy', copySelectedLines);
  byId('diff').addEventListener('keydown', selectWholePatch);
}
