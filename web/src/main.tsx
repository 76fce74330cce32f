// Starts the app.
import { render } from "preact";
import { startBridge } from "./android/bridge";
import { App } from "./App";
import { openGate } from "./state/gate";
import { startRouter } from "./state/router";
import { startTheme } from "./state/theme";
import { startWorker } from "./state/worker";
import "./styles/index.css";

// A static host sends no `frame-ancestors`, and a page can't set it for itself. In a frame, a tap could be stolen.
if (top !== self) throw new Error("Palfrey doesn't run inside another page.");

startBridge();
// The gate goes first, to take a link's secret out of the address before the router reads it.
openGate();
startRouter();
startTheme();
startWorker();
render(<App />, document.body);
