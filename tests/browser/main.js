/** All the browser tests, in one process so that they share a Chromium. See test_explorer.py. */
import "./home.js";
import "./navigation.js";
import "./search.js";
import "./type.js";
import "./compare.js";
import "./file.js";
import "./source.js";
import "./crash.js";
import "./deployment.js";
