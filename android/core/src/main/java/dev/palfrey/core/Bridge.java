package dev.palfrey.core;

import dev.palfrey.core.base.Json;
import dev.palfrey.core.base.Loop;
import dev.palfrey.core.base.Refusal;
import dev.palfrey.core.pairing.Exchange;
import dev.palfrey.core.pairing.Invite;
import dev.palfrey.core.pairing.Pairing;
import dev.palfrey.core.seal.Bytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import okhttp3.OkHttpClient;
import org.json.JSONObject;

/** The app's end of the JSON messages to and from the bundled page. Any thread can call it, and nothing blocks. */
public final class Bridge {
    private final Loop loop;
    private final Supplier<Hosts> loaded;
    private final Shell shell;
    private final PageLines lines = new PageLines(this::post);
    private final Runnable watcher = this::changed;
    /** Null until the page has sent its first message. */
    private Hosts hosts;
    private String heldHash;
    private boolean isClosed;

    Bridge(Loop loop, Supplier<Hosts> loaded, Shell shell) {
        this.loop = loop;
        this.loaded = loaded;
        this.shell = shell;
    }

    /** A message from the page. */
    public void receive(String message) {
        loop.post(() -> {
            JSONObject parsed = message == null ? null : Json.parse(message);
            if (isClosed || parsed == null) return;
            if (hosts == null) {
                hosts = loaded.get();
                hosts.watchers.add(watcher);
            }
            PageCall call = new PageCall(loop, parsed, this::post);
            call.answer(() -> dispatch(call));
            openHeld();
        });
    }

    /** Takes the page to a route. It is held until the page has sent its first message. */
    public void open(String hash) {
        loop.post(() -> {
            heldHash = hash;
            if (hosts != null) openHeld();
        });
    }

    /** Takes the page to the pairing that this link offers. Anything else is ignored. */
    public void openLink(String link) {
        try {
            if (link != null) open(Invite.fromLink(link).hash());
        } catch (Refusal refusal) {
            loop.post(() -> loop.platform.log("A link was ignored. " + refusal.getMessage(), null));
        }
    }

    /** Ends the page's sessions. */
    public void close() {
        loop.post(() -> {
            isClosed = true;
            lines.closeAll();
            if (hosts != null) hosts.watchers.remove(watcher);
        });
    }

    private void post(JSONObject message) {
        if (!isClosed) shell.post(message.toString());
    }

    private void openHeld() {
        if (heldHash != null) post(Json.object("event", "open", "hash", heldHash));
        heldHash = null;
    }

    private void changed() {
        lines.follow(hosts);
        post(Json.object("event", "changed"));
    }

    private Object dispatch(PageCall call) throws Refusal, IOException {
        switch (call.text("call")) {
            case "hosts":
                return describeHosts();
            case "pair":
                return pair(call);
            case "forget":
                return forget(call.text("host"));
            case "sign":
                return host(call).pairing.sign(call.text("text"));
            case "dial":
                lines.dial(host(call), call.number("line"));
                return null;
            case "send":
                lines.send(call.number("line"), call.text("text"));
                return null;
            case "close":
                lines.close(call.number("line"));
                return null;
            case "lending":
                return lending(host(call));
            case "lend":
                return lend(call);
            case "guide":
                return guide(call.text("step"));
            case "apps":
                return call.answerFromWorker(this::apps);
            case "save":
                return call.answerFromWorker(() -> save(call));
            default:
                throw new Refusal("not-found", "The app has no such call.");
        }
    }

    private Host host(PageCall call) throws Refusal {
        return hosts.get(call.text("host"));
    }

    private List<JSONObject> describeHosts() {
        List<JSONObject> described = new ArrayList<>();
        for (Host host : loaded.get().all()) described.add(host.describe());
        return described;
    }

    private Object pair(PageCall call) throws Refusal {
        Invite invite = new Invite(call.text("address"), call.text("code"));
        String label = call.text("label");
        OkHttpClient http = hosts.network.clientFor(invite.address);
        return call.answerFromWorker(() -> {
            Pairing pairing = Exchange.pair(http, invite, label);
            return call.answerFromLoop(() -> hosts.add(pairing).describe());
        });
    }

    /** The host may have revoked the pairing a moment before, at the page's own request. */
    private Object forget(String id) throws IOException {
        for (Host host : hosts.all()) {
            if (host.pairing.host.equals(id)) hosts.forget(host);
        }
        return null;
    }

    private JSONObject lending(Host host) {
        List<JSONObject> capabilities = new ArrayList<>(), steps = new ArrayList<>();
        for (Capability capability : Capability.values()) {
            capabilities.add(Json.object("capability", capability.wireName(), "on", host.lending.isOn(capability),
                    "granted", loop.platform.device().isGranted(capability)));
        }
        for (Map.Entry<String, Boolean> step : shell.steps().entrySet()) {
            steps.add(Json.object("step", step.getKey(), "done", step.getValue()));
        }
        return Json.object("capabilities", capabilities, "steps", steps);
    }

    private Object lend(PageCall call) throws Refusal, IOException {
        Capability capability = Capability.named(call.text("capability"));
        if (capability == null) throw new Refusal("invalid", "There is no such capability.");
        hosts.lend(call.text("host"), capability, call.flag("on"));
        if (!call.flag("on")) return lending(host(call));
        shell.requestPermission(capability, () -> call.answerFromLoop(() -> {
            hosts.permissionsChanged();
            return lending(host(call));
        }));
        return PageCall.LATER;
    }

    private Object guide(String step) throws Refusal {
        if (!shell.steps().containsKey(step)) throw new Refusal("invalid", "There is no such step.");
        shell.guide(step);
        return null;
    }

    private List<JSONObject> apps() {
        List<JSONObject> apps = new ArrayList<>();
        for (Map.Entry<String, String> app : shell.apps().entrySet()) {
            apps.add(Json.object("package", app.getKey(), "name", app.getValue()));
        }
        Collections.sort(apps, (one, other) -> one.optString("name").compareToIgnoreCase(other.optString("name")));
        return apps;
    }

    private Object save(PageCall call) throws Refusal, IOException {
        byte[] data;
        try {
            data = Bytes.fromBase64(call.text("data"));
        } catch (IllegalArgumentException malformed) {
            throw new Refusal("invalid", "`data` is not Base64.");
        }
        // An agent chose the name.
        String name = call.text("name").replaceAll("(?s).*[/\\\\]", "").replaceAll("\\p{Cntrl}|^\\.+", "");
        shell.save(name.isEmpty() ? "file" : name, call.text("type"), data);
        return null;
    }
}
