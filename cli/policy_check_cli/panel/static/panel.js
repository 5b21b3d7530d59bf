// Conveniences only: every page works without this.

for (const filters of document.querySelectorAll("form.filters")) {
  filters.addEventListener("change", () => filters.requestSubmit());
}

// A second click would be refused, and its refusal would hide the result of the first.
for (const form of document.querySelectorAll("form[method=post]")) {
  const button = form.querySelector("button");
  form.addEventListener("submit", () => { button.disabled = true; });
  window.addEventListener("pageshow", () => { button.disabled = false; });
}

for (const time of document.querySelectorAll("time")) {
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
}
