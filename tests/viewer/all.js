// One process runs all the viewer's tests, so that they share a browser.
import "./views.js";
import "./working.js";
import "./inputs.js";
import "./time_ranges.js";
