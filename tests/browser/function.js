import { flow, follow, open, page, see, world } from "./harness.js";

const { url, id } = world.names;
const show = (name) => open(`/buildid/${id}/functions${name}`, url);
const SOURCE = ".source [data-line]";

flow("a row of the list opens that one of its name, and leads to the others", async () => {
  await show("?q=start second.c");
  await follow("start");
  await see(".card h2", ["int start(int second_position)"]);
  await page.getByText("This file has 1 other function of this name").click();
  await page.locator("details a").click();
  await see(".card h2", ["int start(int first_position)"]);
});

flow("a function's source is whole, however long it is", async () => {
  await show("/lengthy");
  await see(SOURCE, /int lengthy\(int count\)[^]*return count;\n}$/);
});
