import { flow, follow, open, page, press, see, WIDGET, world } from "./harness.js";

flow("a comparison tells added, removed, changed and moved members apart", async () => {
  await open(WIDGET);
  await follow("Compare with…");
  await page.locator(".candidates .hit", { hasText: "2.0-new" }).click();
  await see(".pair.summary", /^80 bytes.*88 bytes \(\+8\)/);
  await see(".pair.same:has-text('tag')", ["0 1 char tag 0 1 char tag"]);
  await see(".pair.moved:has-text('mood')", ["72 4 enum mood mood ↕ moved 80 4 enum mood mood"]);
  await press("Without moved");
  await see(".pair:not(.summary)", [
    "+ added 16 8 long inserted",
    "16 4 int weight ≠ changed 24 8 long weight",
    "20 4 int legacy − removed",
  ]);
  await follow("Swap sides");
  await see(".pair.added", ["+ added 20 4 int legacy"]);
});

flow("the types that differ are listed, and lead to their comparison", async () => {
  await open(`/compare?from=${world.old}&to=${world.new}`);
  await see(".list-body .list-row:has-text('struct')", /^≠ changed struct widget .* 80 88 \+8$/);
  await page.locator(".list-body").getByRole("link", { name: "widget" }).click();
  await see("h1", ["Compare struct widget"]);
});

flow("a file does not differ from itself", async () => {
  await open(`/compare?from=${world.old}&to=${world.old}`);
  await see(".state", ["No type differs"]);
  await open(`/compare?from=${world.old}&to=${world.old}&type=struct/widget&show=differences`);
  await see(".state", ["No member differs in that way"]);
});
