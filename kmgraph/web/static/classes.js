// While classes are being worked out, show how far that is, and load them once they are there.
async function follow() {
  const text = await fetch(location.href).then((response) => response.text()).catch(() => null);
  if (text !== null) {
    const step = new DOMParser().parseFromString(text, "text/html").getElementById("step");
    if (!step) return location.reload();
    document.getElementById("step").replaceWith(step);
  }
  setTimeout(follow, 1000);
}
setTimeout(follow, 1000);
