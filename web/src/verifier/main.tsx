// Starts the browser verifier, a page of its own that shares no state with the app.
import { render } from "preact";
import { startDropping } from "./dropping";
import { Page } from "./Page";
import { startChecking } from "./state";
import "../styles/verifier.css";

startChecking();
startDropping();
render(<Page />, document.body);
