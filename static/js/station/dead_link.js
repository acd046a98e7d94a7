// A link that no longer works still shows what the phone has not sent.
import { offerHandover, showStranded } from "./handover.js";
import { unsent } from "./store.js";

const draw = () => showStranded(unsent());
offerHandover(null, draw);
draw();
