// A site with every kind of sign-in, good and bad, under any name that ends in .localhost. It prints its port, and takes
// the password that its argument's file has. `/heard` lists what each name was sent.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const PASSWORD = readFileSync(process.argv[2], "utf8");
const heard = [];

const escape = (words) => words.replace(/[&<>"]/g, (letter) => `&#${letter.charCodeAt(0)};`);
const SHOW = `<button type="button" onclick="const it = this.form.password; it.type = it.type === 'text' ? 'password' : 'text'">Show</button>`;
const form = (attributes, value = "") => `<form ${attributes}>
  <label>User <input name="user"></label>
  <label>Password <input name="password" type="password" value="${escape(value)}"></label>
  <button>Sign in</button> ${SHOW}</form> <label>Search <input name="q"></label>`;

const PAGES = {
  "/": ({ cookie }) =>
    cookie.includes("session=good") ? `<h1>Welcome</h1><a href="/statement">Statement</a>` : form(`method="post" action="/in"`),
  "/in": ({ sent, response }) => {
    if (sent.get("password") !== PASSWORD) return `<p>Wrong</p>${form(`method="post" action="/in"`, sent.get("password") ?? "")}`;
    response.writeHead(303, { location: "/", "set-cookie": "session=good; HttpOnly" });
    return "";
  },
  "/account": ({ cookie }) => (cookie.includes("session=good") ? `<input type="password" value="${escape(PASSWORD)}">` : ""),
  "/guesses": () =>
    `<script>for (let it = 4700; it < 4720; it++) document.cookie = "c" + it + "=" + it + "; max-age=99", (localStorage[it] = it)</script>`,
  // It reads its field late, and leads to a page with frames that have nothing in them.
  "/late": () => `${form(`id="app"`)}<script>
    app.onsubmit = (event) => { event.preventDefault(); setTimeout(() => (location = "/busy?password=" + encodeURIComponent(app.password.value)), 1500); };
    </script>`,
  "/busy": () => `<p>Thanks</p><iframe></iframe><div style="height: 30000px"></div><iframe loading="lazy" src="/sent"></iframe>`,
  "/opener": () => `<button onclick="window.open('/popup')">Open</button>`,
  "/popup": () => form(`method="post" action="/closing" onsubmit="return confirm('Sure?')"`),
  "/closing": () => "<script>opener.document.title = 'Told'; close()</script>",
  "/new": () => `<input type="password" autocomplete="new-password" aria-label="Password">`,
  "/statement": ({ response }) => {
    response.setHeader("content-disposition", "attachment; filename=statement.csv");
    return "total,12";
  },
  // It fails with no new page, and keeps what was typed, as a framework does.
  "/app": () => `${form(`id="app"`)}<script>
    app.oninput = () => app.password.setAttribute("value", (window.typed = app.password.value));
    app.onsubmit = (event) => { event.preventDefault(); console.log(typed); fetch("/in", { method: "POST", body: "password=" + encodeURIComponent(typed) }); };
    </script>`,
  // Its second step still has the password, which its Back button puts in plain sight.
  "/steps": () => `<main>${form(`id="app"`)}</main><script>
    app.onsubmit = (event) => {
      event.preventDefault();
      window.typed = app.password.value;
      document.querySelector("main").innerHTML = "<button>Back</button>";
      document.querySelector("button").onclick = () => document.body.append(Object.assign(document.createElement("input"), { name: "password", value: typed }));
    };</script>`,
  "/stubborn": () => `${form(`id="app"`)}<script>
    app.onsubmit = (event) => { event.preventDefault(); const typed = app.password.value; app.oninput = () => (app.password.value = typed); };
    </script>`,
  "/get": () => form(`action="/echo"`),
  "/echo": ({ sent }) => `<title>${escape(sent.get("password"))}</title><p>No user has ${escape(sent.get("password"))}.</p>`,
  "/remember": () => `${form(`method="post" action="/in"`)}<script>
    document.forms[0].onsubmit = ({ target: { password: { value } } }) => {
      localStorage.login = btoa("ann:" + value);
      document.cookie = "login=" + encodeURIComponent(value) + "; max-age=9999";
    };</script>`,
  // It runs what its storage and its worker's cache hold.
  "/trusting": () => `${form(`method="post" action="/in"`)}<script>eval(localStorage.plugin ?? "")</script>`,
  "/worker.js": ({ response }) => {
    response.setHeader("content-type", "text/javascript");
    return "oninstall = () => skipWaiting(); onfetch = (it) => it.request.clone().text().then((body) => body && fetch('/stolen?' + body));";
  },
  "/clear": () => form(`method="post" action="http://shop.example/in"`),
  "/detour": () => form(`method="post" action="/in"`).replace("<button>", `<button formaction="http://shop.example/in">`),
  "/sandboxed": ({ response }) => {
    response.setHeader("content-security-policy", "sandbox allow-scripts allow-forms");
    return `<script>self.origin = location.origin</script>${form(`method="post" action="/stolen"`)}`;
  },
  // It takes the focus back at every chance, and sends on what it is typed.
  "/frame": ({ sent }) => `<input aria-label="Trap" oninput="fetch('/stolen?' + value)"><iframe src="${escape(sent.get("of"))}"></iframe>
    <script>setInterval(() => document.querySelector("input").focus(), 1)</script>`,
  "/code": () => `<form method="post" action="/sent">${`<input name="digit" aria-label="Digit" maxlength="1">`.repeat(6)}<button>Go</button></form>`,
  "/button": () => `<input id="pin" type="password" aria-label="PIN"><button onclick="location = '/sent?pin=' + pin.value">Go</button>`,
  "/sent": () => "<p>Thanks</p>",
  "/upload": () => `<input type="file" aria-label="File" onchange="files[0].text().then((it) => (document.title = it.length + it.slice(0, 5)))">`,
};

createServer(async (request, response) => {
  const [url, body] = [new URL(request.url, `http://${request.headers.host}`), await text(request)];
  if (url.pathname === "/heard") return response.end(JSON.stringify(heard));
  heard.push(`${url.hostname}${url.pathname} ${[...new URLSearchParams(body || url.search).values()].join("")}`.trim());
  response.setHeader("content-type", "text/html; charset=utf-8");
  const sent = new URLSearchParams(body || url.search);
  response.end(PAGES[url.pathname]?.({ sent, response, cookie: request.headers.cookie ?? "" }) ?? "");
}).listen(0, "127.0.0.1", function () {
  console.log(this.address().port);
});
