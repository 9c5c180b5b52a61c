import { flow, follow, intercept, open, page, press, see, world } from "./harness.js";

/** Refuses the first request whose URL matches. */
function refuseOnce(pattern, refusal) {
  let isFirst = true;
  return intercept(pattern, (route) => {
    if (!isFirst) return route.continue();
    isFirst = false;
    return route.fulfill(refusal);
  });
}

flow("a part of a page that failed is tried again on its own", async () => {
  await refuseOnce("**/dwarf", { status: 500, json: { detail: "a worker died" } });
  await open(`/buildid/${world.old}`);
  await page.locator("h1").evaluate((heading) => heading.append(" as it was"));
  await see("[role=alert] p", ["a worker died"]);
  await press("Try again");
  await see("main", /widget as it was.*clang version/);
}, { refusal: /status of 500/ });

flow("an answer that was cut short can be tried again", async () => {
  await refuseOnce("**/api/v1/diff?*", { contentType: "application/json", body: '{"items": [' });
  await open(`/compare?from=${world.old}&to=${world.new}`);
  await see("[role=alert] p", /cut short/);
  await press("Try again");
  await see(".tally", /differing types/);
});

for (const status of [429, 503]) {
  flow(`Retry-After is counted down and obeyed, for a ${status}`, async () => {
    let delay = "3600";
    await intercept("**/api/v1/problems*", (route) => {
      if (!delay) return route.continue();
      const headers = { "Retry-After": delay };
      delay = delay === "1" ? null : "1";
      return route.fulfill({ status, headers, json: { detail: "not now" } });
    });
    await open("/problems");
    await see("[role=alert]", /not now Try again or by itself in 3\d\d\d s/);
    await press("Try again");
    await see("h1", ["Files that failed"]);
  }, { refusal: new RegExp(`status of ${status}`) });
}

flow("a file's overview says that it has no SFrame, and so does that tab", async () => {
  await open(`/buildid/${world.old}`);
  await see(".facts", /Has DWARF SFrame/);
  await open(`/buildid/${world.odd}/sframe`);
  await see(".state h2", ["odd has no SFrame data here"]);
  await follow("See what it has");
  await see(".facts", /Has DWARF no SFrame/);
}, { refusal: /status of 404/ });

flow("each page of a file without DWARF says what to serve", async () => {
  for (const part of ["", "/types", "/types/struct/queue", "/functions/queue_work"]) {
    await open(`/buildid/${world.stripped}${part}`);
    await see(".state", /^bare has no DWARF here .* its debug package/);
  }
}, { refusal: /status of 4(04|22)/ });
