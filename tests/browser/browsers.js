/** Starts Chromium or Firefox so that it can reach nothing but loopback. */
import { once } from "node:events";
import net from "node:net";
import { chromium, firefox } from "playwright-core";

/** It stands for 127.0.0.1, but browsers deny its pages what they deny to plain HTTP elsewhere. */
export const INSECURE_HOST = "relinfod.test";

/** @param {string} executablePath */
const launchChromium = (executablePath) =>
  chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      `--host-resolver-rules=MAP ${INSECURE_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
    ],
  });

/**
 * Debian's Firefox lacks Playwright's patches, and this channel drives it by WebDriver BiDi.
 * No setting stops all of its own requests, so they go to a proxy that hangs up.
 * @param {string} executablePath
 */
async function launchFirefox(executablePath) {
  const proxy = net.createServer((socket) => socket.destroy());
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = proxy.address();
  const firefoxUserPrefs = {
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.http_port": port,
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.ssl_port": port,
    "network.proxy.allow_bypass": false,
    "network.proxy.failover_direct": false,
    "network.proxy.no_proxies_on": INSECURE_HOST,
    "network.dns.forceResolve": "127.0.0.1",
    "network.dns.native_https_query": false,
    "network.trr.mode": 5,
  };
  return firefox.launch({ channel: "moz-firefox", executablePath, firefoxUserPrefs });
}

export const LAUNCHERS = { chromium: launchChromium, firefox: launchFirefox };
