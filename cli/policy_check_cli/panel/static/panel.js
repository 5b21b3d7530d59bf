// Conveniences only: every page works without this.

// The next page is told which control has the focus, and gives it back.
for (const form of document.querySelectorAll("form.filters, form.choices")) {
  // After a Tab, the focus has moved on only once the change has been handled.
  form.addEventListener("change", () => setTimeout(() => form.requestSubmit()));
  form.addEventListener("submit", () => {
    form.elements.focus.value = document.activeElement.id || document.activeElement.name || "";
  });
}

for (const search of document.querySelectorAll("input[type=search][autofocus]")) {
  search.setSelectionRange(search.value.length, search.value.length);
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
