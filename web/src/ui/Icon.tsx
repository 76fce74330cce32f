// The app's icons, each one stroked path on a 24-unit grid, and its mark.

const RING = "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17z";
const BOX = "M7.5 4.5h9a3 3 0 0 1 3 3v9a3 3 0 0 1-3 3h-9a3 3 0 0 1-3-3v-9a3 3 0 0 1 3-3z";
const SHIELD = "M12 3.5 5 6v5.5c0 4.2 2.8 7.2 7 9 4.2-1.8 7-4.8 7-9V6z";

const PATHS = {
  inbox: "M3.5 13 6 5.5h12l2.5 7.5v4a2 2 0 0 1-2 2h-13a2 2 0 0 1-2-2zm0 0h5l1.2 2.5h4.6l1.2-2.5h5",
  tasks: "M4 7l1.7 1.7L9 5.2M4 16.5l1.7 1.7L9 14.7M12.5 7.5H20M12.5 17H20",
  clock: `${RING}M12 7.5V12l3 2`,
  sliders:
    "M4 8h8m5 0h3M4 16h3m5 0h8M14.5 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zm-5 8a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z",
  up: "M12 19V5.5M6 11l6-6 6 6",
  down: "M12 5v13.5M6 13l6 6 6-6",
  back: "m14.5 5.5-6.5 6.5 6.5 6.5",
  next: "m9.5 6.5 5.5 5.5-5.5 5.5",
  open: "m7 10 5 5 5-5",
  close: "m6.5 6.5 11 11m0-11-11 11",
  check: "m5.5 12.5 4.5 4.5 8.5-9.5",
  plus: "M12 5.5v13M5.5 12h13",
  play: "M8 5.5v13L18.5 12z",
  skip: "M6.5 6v12l8.5-6zM18 6v12",
  stop: "M8.5 6.5h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2z",
  pause: "M9 6.5v11m6-11v11",
  retry: "M5 12a7 7 0 1 0 2.2-5.1L5 9m0-4.5V9h4.5",
  spin: "M12 4.5a7.5 7.5 0 1 1-7.5 7.5",
  question: "M8.7 9.2a3.3 3.3 0 1 1 5 2.8c-1 .6-1.7 1.2-1.7 2.5M12 18.2v.1",
  alert: "M12 4.5 3.5 19h17zm0 5.7v3.8m0 2.5v.1",
  info: `${RING}M12 11.2v5M12 8v.1`,
  bell: "M5 17h14l-1.7-2.5v-4a5.3 5.3 0 0 0-10.6 0v4zm5.3 3h3.4",
  shield: SHIELD,
  unshielded: `${SHIELD}M4 4l16 16`,
  key: "M8 11a4 4 0 1 0 0 8 4 4 0 0 0 0-8zm3 1.2L19 4.5M16 7.5l2.5 2.5",
  agent: "M12 4c.7 4.8 3.2 7.3 8 8-4.8.7-7.3 3.2-8 8-.7-4.8-3.2-7.3-8-8 4.8-.7 7.3-3.2 8-8z",
  folder: "M3.5 7.5a2 2 0 0 1 2-2h3.8l2 2.5h7.2a2 2 0 0 1 2 2v6.5a2 2 0 0 1-2 2h-13a2 2 0 0 1-2-2z",
  file: "M13.5 3.5H8a2 2 0 0 0-2 2v13a2 2 0 0 0 2 2h8a2 2 0 0 0 2-2V8zm0 0V8H18M9.5 13h5m-5 3.2h3",
  image: `${BOX}M5 17l4.5-4.5 7 7M14.8 9.3v.1`,
  terminal: "m5 7.5 4.5 4.5L5 16.5M12.5 17H19",
  thought: "M5 8h14M5 12h14M5 16h8",
  search: "M10.8 4.5a6.3 6.3 0 1 0 0 12.6 6.3 6.3 0 0 0 0-12.6zm4.6 10.9L20 20",
  copy: "M11 9h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2zm4-3.5A1.8 1.8 0 0 0 13 4H6a2 2 0 0 0-2 2v7c0 1 .6 1.8 1.5 2",
  download: "M12 4.5V15m-4.5-4 4.5 4.5 4.5-4.5M5 19.5h14",
  edit: "M4.5 19.5l1-4.2L16 4.8a1.5 1.5 0 0 1 2 0L19.2 6a1.5 1.5 0 0 1 0 2L8.7 18.5z",
  trash: "M4.5 7h15M9.5 7V4.5h5V7m-8 0 .8 12.5h9.4L17.5 7",
  screen: "M6 5h12a2 2 0 0 1 2 2v7.5a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2zm3 15h6",
  branch:
    "M7 4a2.2 2.2 0 1 0 0 4.4A2.2 2.2 0 0 0 7 4zm0 11.6A2.2 2.2 0 1 0 7 20a2.2 2.2 0 0 0 0-4.4zM17 6a2.2 2.2 0 1 0 0 4.4A2.2 2.2 0 0 0 17 6zM7 8.4v7.2m10-5.2c0 4-6 2-9.5 5",
  diff: "M12 4.5v9M7.5 9h9m-9 9.5h9",
  barred: `${RING}M6 6l12 12`,
  bolt: "M13 3.5 5.5 13.5H11l-1 7 8.5-10.5H12.5z",
  gauge: "M5.6 18.5a8.5 8.5 0 1 1 12.8 0M12 13.5l3.5-4.5",
  calendar:
    "M7 6h10a2.5 2.5 0 0 1 2.5 2.5V17a2.5 2.5 0 0 1-2.5 2.5H7A2.5 2.5 0 0 1 4.5 17V8.5A2.5 2.5 0 0 1 7 6zm1.5-2v3.5m7-3.5v3.5m-11 3h15",
  phone: "M9 3.5h6a2 2 0 0 1 2 2v13a2 2 0 0 1-2 2H9a2 2 0 0 1-2-2v-13a2 2 0 0 1 2-2zm2 14h2",
  clip: "m18.5 11.5-6.3 6.3a4.2 4.2 0 0 1-6-6l7-7a2.8 2.8 0 0 1 4 4l-6.9 6.9a1.4 1.4 0 0 1-2-2l6-6",
  share:
    "M12 14V3.5M8.5 7 12 3.5 15.5 7M8.5 10H7a1.5 1.5 0 0 0-1.5 1.5V19A1.5 1.5 0 0 0 7 20.5h10a1.5 1.5 0 0 0 1.5-1.5v-7.5A1.5 1.5 0 0 0 17 10h-1.5",
  issue: `${RING}M12 10.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3z`,
  comment: "M6.5 5h11a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2H11l-4 3.5V16h-.5a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2z",
  onward: "M5 12h13.5M13 6l6 6-6 6",
  box: BOX,
  ticked: `${BOX}m1 7.7 2.5 2.5 4.5-5`,
};

export type IconName = keyof typeof PATHS;

/** Without a `label` it is decoration, and screen readers pass over it. */
export function Icon({ name, label }: { name: IconName; label?: string }) {
  const meaning = label ? ({ role: "img", "aria-label": label } as const) : { "aria-hidden": true };
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" {...meaning}>
      <path d={PATHS[name]} />
    </svg>
  );
}

export function Mark() {
  return <img class="mark" src="/icon.svg" alt="" width="32" height="32" />;
}
