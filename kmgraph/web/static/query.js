// Keys for the editor, and a query in the address bar wherever it fits there.
const form = document.getElementById("editor");
const editor = form.elements.query;
document.getElementById("shortcut").hidden = false;

editor.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  if (event.ctrlKey || event.metaKey) return form.requestSubmit();
  const line = editor.value.slice(0, editor.selectionStart).split("\n").at(-1);
  const indent = line.match(/^ */)[0] + (line.trimEnd().endsWith("{") ? "    " : "");
  // Unlike setting the value, this keeps the editor's undo history.
  document.execCommand("insertText", false, "\n" + indent);
});

form.addEventListener("submit", () => {
  form.method = encodeURIComponent(editor.value).length < 6000 ? "get" : "post";
});

// Put the cursor where a syntax error is.
const place = document.querySelector("[role=alert]")?.textContent.match(/error at (\d+):(\d+)/);
if (place) {
  const before = editor.value.split("\n").slice(0, place[1] - 1);
  const offset = before.reduce((sum, line) => sum + line.length + 1, place[2] - 1);
  editor.focus();
  editor.setSelectionRange(offset, offset);
}
